"""A scripted chat endpoint in a process of its own, which keeps a tally of what it is sent."""

import asyncio
import hashlib
import json
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from time import perf_counter

import httpx
from aiohttp import web

MODEL = "scripted"


def fingerprint(model: str, messages: list[dict[str, str]]) -> int:
    """A number for one request. A sum of these does not depend on the order."""
    text = json.dumps([model, [(each["role"], each["content"]) for each in messages]])
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])


def reply_to(request_fingerprint: int) -> str:
    return "True" if request_fingerprint % 2 else "False"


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
        message = {"role": "assistant", "content": reply_to(number)}
        return web.json_response(
            {
                "id": f"chatcmpl-{number:x}",
                "object": "chat.completion",
                "created": 0,
                "model": body["model"],
                "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                "usage": {"prompt_tokens": 100, "completion_tokens": 1, "total_tokens": 101},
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
        command = [sys.executable, "-P", __file__, str(listener.fileno()), str(latency)]
        with subprocess.Popen(command, pass_fds=[listener.fileno()]) as process:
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
