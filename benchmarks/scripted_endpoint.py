"""A scripted chat endpoint in a process of its own, which keeps a tally of what it is sent."""

import asyncio
import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path
from time import perf_counter

import httpx
from aiohttp import web

from benchmarks.script import fingerprint, reply_to


@dataclass
class Tally:
    requests: int = 0
    digest: int = 0
    most_in_flight: int = 0
    seconds_in_flight: float = 0
    first_request: float = 0
    last_reply: float = 0

    def busy_share(self, slots: int) -> float:
        return self.seconds_in_flight / (slots * (self.last_reply - self.first_request))


class _Script:
    def __init__(self, latency: float) -> None:
        self._latency = latency
        self._tally = Tally()
        self._in_flight = 0
        self._draws = count(1)

    async def chat(self, request: web.Request) -> web.Response:
        try:
            body = await request.json()
        except ConnectionResetError:  # A peer was stopped at its time limit.
            raise web.HTTPBadRequest from None
        tally, arrived = self._tally, perf_counter()
        number = fingerprint(body["model"], body["messages"])
        tally.first_request = tally.first_request or arrived
        tally.requests += 1
        tally.digest += number
        self._in_flight += 1
        tally.most_in_flight = max(tally.most_in_flight, self._in_flight)
        if self._latency:
            await asyncio.sleep(self._latency)
        self._in_flight -= 1
        tally.last_reply = perf_counter()
        tally.seconds_in_flight += tally.last_reply - arrived
        draw = next(self._draws) if body.get("temperature") else 0
        reply = reply_to(body["messages"][-1]["content"], number, draw)
        message, tokens = {"role": "assistant", "content": reply}, len(reply) // 4
        usage = {"prompt_tokens": 100, "completion_tokens": tokens, "total_tokens": 100 + tokens}
        return web.json_response(
            {
                "id": f"chatcmpl-{number:x}",
                "object": "chat.completion",
                "created": 0,
                "model": body["model"],
                "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                "usage": usage,
            }
        )

    async def take_tally(self, _: web.Request) -> web.Response:
        tally, self._tally = self._tally, Tally()
        return web.json_response(asdict(tally))


@dataclass(frozen=True)
class Endpoint:
    url: str

    def take_tally(self) -> Tally:
        """What has arrived since the last call."""
        return Tally(**httpx.post(f"{self.url}/tally", timeout=60, trust_env=False).json())


@contextmanager
def scripted_endpoint(latency: float = 0) -> Iterator[Endpoint]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-m", __name__, str(listener.fileno()), str(latency)]
        env = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
        with subprocess.Popen(command, env=env, pass_fds=[listener.fileno()]) as process:
            try:
                endpoint = Endpoint(f"http://127.0.0.1:{listener.getsockname()[1]}/v1")
                endpoint.take_tally()  # Returns once it is up.
                yield endpoint
            finally:
                process.kill()


def _serve(listener: socket.socket, latency: float) -> None:
    script, app = _Script(latency), web.Application()
    app.router.add_post("/v1/chat/completions", script.chat)
    app.router.add_post("/v1/tally", script.take_tally)
    web.run_app(app, sock=listener, access_log=None, print=None)


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])), float(sys.argv[2]))
