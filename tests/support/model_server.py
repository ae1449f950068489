"""A scripted OpenAI-compatible chat server on loopback."""

import asyncio
import inspect
import json
import socket
import threading
from dataclasses import dataclass, field

from aiohttp import web

RESET = object()
"""Drop the connection without a response."""
HANG = object()
"""Never respond."""
BROKEN_JSON = object()
"""Respond with status 200 and half a body."""


@dataclass(frozen=True)
class Completion:
    message: dict
    finish_reason: str | None


@dataclass(frozen=True)
class Response:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


def completion(content, finish_reason="stop", **message_fields):
    return Completion({"role": "assistant", "content": content, **message_fields}, finish_reason)


def failure(status, body=None, headers=None):
    """Any response at all. A str or bytes body is sent as it is, and any other as JSON."""
    if body is None:
        body = {"error": {"message": f"scripted failure {status}"}}
    return Response(status, body, headers or {})


def prompt_of(body):
    return next(m["content"] for m in reversed(body["messages"]) if m["role"] == "user")


def tokens_in(text):
    """The server's count: one token for every four characters, rounded up."""
    return -(-len(text) // 4) if isinstance(text, str) else 0


def _chat_response(body, answer):
    read = sum(tokens_in(message["content"]) for message in body["messages"])
    written = tokens_in(answer.message["content"])
    choice = {"index": 0, "message": answer.message, "finish_reason": answer.finish_reason}
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    head = {"id": "scripted", "object": "chat.completion", "created": 0, "model": body["model"]}
    return Response(200, {**head, "choices": [choice], "usage": usage})


class ModelServer:
    """Answers each chat request with what `script(body)` returns or resolves to.

    An exception in the script gives a 418 response, and is raised again on leaving the block.
    """

    def __init__(self, script, tls=None):
        self.script = script
        self._tls = tls
        self.requests = []
        self.headers = []
        self.paths = []
        self.queries = []
        self.peak_in_flight = 0
        self._in_flight = 0
        self._script_errors = []

    def __enter__(self):
        listener = socket.create_server(("127.0.0.1", 0), backlog=4096)
        scheme = "https" if self._tls else "http"
        self.url = f"{scheme}://127.0.0.1:{listener.getsockname()[1]}/v1"
        self._ready = threading.Event()
        self._thread = threading.Thread(
            target=lambda: asyncio.run(self._serve(listener)), daemon=True
        )
        self._thread.start()
        assert self._ready.wait(30), "the model server did not start"
        return self

    def __exit__(self, *exception):
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()
        if self._script_errors:
            raise self._script_errors[0]

    async def _serve(self, listener):
        self._loop = asyncio.get_running_loop()
        self._closing = asyncio.Event()
        app = web.Application(client_max_size=2**28)
        app.router.add_route("*", "/{path:.*}", self._receive)
        runner = web.AppRunner(
            app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05
        )
        await runner.setup()
        await web.SockSite(runner, listener, backlog=4096, ssl_context=self._tls).start()
        self._ready.set()
        await self._closing.wait()
        await runner.cleanup()

    async def _receive(self, request):
        self.queries.append(dict(request.query))
        return await self._handle(request)

    async def _handle(self, request):
        self.paths.append(request.path)
        if (request.method, request.path) != ("POST", "/v1/chat/completions"):
            return web.Response(status=404, text="no such path")
        body = await request.json()
        self.requests.append(body)
        self.headers.append(request.headers.copy())
        self._in_flight += 1
        self.peak_in_flight = max(self.peak_in_flight, self._in_flight)
        try:
            return await self._respond(request, body, await self._run_script(body))
        finally:
            self._in_flight -= 1

    async def _run_script(self, body):
        try:
            answer = self.script(body)
            return await answer if inspect.isawaitable(answer) else answer
        except Exception as error:
            self._script_errors.append(error)
            return failure(418, repr(error))

    async def _respond(self, request, body, answer):
        if answer is HANG:
            await self._closing.wait()
        if answer is HANG or answer is RESET:
            if request.transport:
                request.transport.abort()
            return web.Response()
        if answer is BROKEN_JSON:
            answer = Response(200, '{"choices": [{"message": {"cont')
        if answer is None or isinstance(answer, str):
            answer = completion(answer)
        if isinstance(answer, Completion):
            answer = _chat_response(body, answer)
        payload = answer.body if isinstance(answer.body, str | bytes) else json.dumps(answer.body)
        return web.Response(
            status=answer.status,
            body=payload.encode() if isinstance(payload, str) else payload,
            headers={"Content-Type": "application/json", **answer.headers},
        )
