"""Sends single tries over HTTP, and turns every way of failing into a `Response`.

Chat requests go straight through the openai SDK's HTTP client, which takes a third of the CPU time
of the SDK's own `post`. The Batch API uses the SDK's typed calls. Both run on the session from
`transport.py`, since the SDK's own has neither TCP keep-alive nor SOCKS.
"""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

import aiohttp
import aiohttp_socks
import httpx2
import openai

from proofmill.llm.http.credentials import Credentials
from proofmill.llm.http.transport import open_client
from proofmill.llm.responses.failures import Response

T = TypeVar("T")

_PLAIN_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length"}
_JSON = {
    "accept": "application/json",
    "accept-encoding": "gzip, deflate",
    "content-type": "application/json",
}
_NEVER_CONNECTED = (
    aiohttp.ClientConnectorError,
    aiohttp.ConnectionTimeoutError,
    aiohttp.ClientHttpProxyError,
    aiohttp_socks.ProxyConnectionError,
    aiohttp_socks.ProxyError,
    aiohttp_socks.ProxyTimeoutError,
)


class Connection:
    """A pool of connections to one server, with the credentials and the timeout for it."""

    def __init__(self, base_url: str, credentials: Credentials, slots: int, timeout: float) -> None:
        self._base_url = base_url
        self._query = credentials.query
        self._chat_url = httpx2.URL(f"{base_url}/chat/completions", params=self._query or None)
        self._timeout = timeout
        self._headers = {"user-agent": "proofmill"} | credentials.headers
        self._chat_headers = httpx2.Headers(_JSON | self._headers)
        self._http = open_client(base_url, slots)

    async def chat(self, payload: Mapping[str, object]) -> Response:
        """Send one chat request through the SDK's HTTP client.

        The SDK's own `post` would take three times the CPU.
        """
        # Given as a stream, the body spares httpx2 the headers that aiohttp works out anyway.
        body = httpx2.ByteStream(json.dumps(payload).encode("ascii"))
        request = httpx2.Request("POST", self._chat_url, headers=self._chat_headers, stream=body)
        request.read()
        started = time.perf_counter()
        outcome = await self._outcome_of(self._send(request))
        response = outcome if isinstance(outcome, Response) else _read(outcome)
        return replace(response, seconds=time.perf_counter() - started)

    async def attempt(self, call: Callable[[openai.AsyncOpenAI], Awaitable[T]]) -> T | Response:
        """Return what `call` gets from the SDK, or else a `Response` that says how it failed."""
        return await self._outcome_of(call(self._sdk))

    async def aclose(self) -> None:
        await self._http.aclose()

    async def _send(self, request: httpx2.Request) -> httpx2.Response:
        try:
            return await self._http.send(request)
        except Exception as error:  # As in the SDK: an odd response may raise anything.
            raise openai.APIConnectionError(request=request) from error

    async def _outcome_of(self, exchange: Awaitable[T]) -> T | Response:
        try:
            async with asyncio.timeout(self._timeout):
                return await exchange
        except openai.APIStatusError as error:
            return _read(error.response)
        except TimeoutError:
            what = f"no reply within the timeout of {self._timeout:g} s"
            return Response(None, what, timed_out=True)
        except (openai.APIConnectionError, httpx2.HTTPError, aiohttp.ClientError, OSError) as error:
            causes = list(_causes(error))
            connected = not any(isinstance(cause, _NEVER_CONNECTED) for cause in causes)
            what = "lost the connection to" if connected else "cannot connect to"
            why = str(causes[-1]) or type(causes[-1]).__name__
            return Response(None, f"{what} {self._base_url} ({why})", connected=connected)

    @cached_property
    def _sdk(self) -> openai.AsyncOpenAI:
        self._http.event_hooks = {"request": [self._set_headers]}
        return openai.AsyncOpenAI(
            base_url=self._base_url,
            api_key="replaced before sending",
            default_query=self._query,
            max_retries=0,
            timeout=self._http.timeout,
            http_client=self._http,
        )

    async def _set_headers(self, request: httpx2.Request) -> None:
        # The SDK adds headers from OPENAI_* variables, which are not meant for other servers.
        for name in set(request.headers) - _PLAIN_HEADERS:
            del request.headers[name]
        request.headers.update(self._headers)


def _read(response: httpx2.Response) -> Response:
    body = response.content.decode("utf-8-sig", errors="replace")
    return Response(response.status_code, body, response.headers)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__
