"""Sends one model's requests under its limits, trying again for as long as that can help."""

import asyncio
import time
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass

from proofmill.config.settings import Model
from proofmill.errors import plural
from proofmill.llm.api_key import ApiKey
from proofmill.llm.budget import Budget
from proofmill.llm.completion import read_reply
from proofmill.llm.failures import Failure, Response, classify
from proofmill.llm.pacing import Pacer, backoff, estimate_tokens
from proofmill.llm.reply import Reply, RequestFailed
from proofmill.llm.request import Request

RATE_LIMIT_SECONDS = 10 * 60
TRIES_TO_CONNECT = 4
MOST_FAILURES_IN_A_ROW = 16


class ModelStopped(RequestFailed):
    """No request to this model can succeed in this run."""


@dataclass(frozen=True)
class Answer:
    reply: Reply
    body: str | None = None
    """The response to store. None if the server turned the prompt away unanswered."""
    context: int | None = None
    """The context size that the embedded server ran with."""


@dataclass
class _Tries:
    """What one request has used of its allowances."""

    replies_before: int
    errors: int = 0
    rate_limits: int = 0
    seconds_limited: float = 0


class Endpoint:
    def __init__(
        self, settings: Model, base_url: str, served_name: str, context: int | None = None
    ) -> None:
        # Importing the SDK is slow, and a run that finds every reply cached has no use for it.
        from proofmill.llm.connection import Connection

        self._context = context
        self.requests_sent = 0
        self._settings = settings
        self._served_name = served_name
        self._key = ApiKey(settings.api_key_env)
        self._connection = Connection(base_url, self._key.value, settings.slots, settings.timeout)
        self._slots = asyncio.Semaphore(settings.slots)
        self._pacer = Pacer(settings.requests_per_minute, settings.tokens_per_minute)
        self._pacing_queue = asyncio.Lock()
        self._stopped = asyncio.Event()
        self._stop_reason = ""
        self._ever_connected = False
        self._replies = 0
        self._failures_in_a_row = 0

    async def send(self, request: Request, budget: Budget, step: Hashable) -> Answer:
        """Raises `RequestFailed`, or `ModelStopped` if the other requests are lost too."""
        # The slot is held between tries, so that a struggling server gets fewer requests.
        async with self._slots:
            hold = await budget.reserve(request, step)
            try:
                answer = await self._exchange(request)
                budget.settle(hold, answer.reply if answer.body else None)
                return answer
            finally:
                budget.settle(hold)

    def stop(self, reason: str) -> ModelStopped:
        """End every request that is waiting. Those on the wire are paid for, and may finish."""
        self._stop_reason = self._stop_reason or reason
        self._stopped.set()
        return ModelStopped(self._stop_reason)

    async def aclose(self) -> None:
        await self._connection.aclose()

    async def _exchange(self, request: Request) -> Answer:
        messages = list(request.messages)
        payload = {"model": self._served_name, "messages": messages, **request.params}
        tokens = estimate_tokens(messages, request.params)
        tries = _Tries(self._replies)
        await self._wait_for_turn(tokens)
        self.requests_sent += 1
        while True:
            started = time.perf_counter()
            response = await self._connection.chat(payload)
            self._ever_connected |= response.connected
            if answer := self._answer_in(response, time.perf_counter() - started, tokens):
                return answer
            self._pacer.correct(tokens, 0)
            failure = classify(response, request.params)
            if reply := turned_away(failure, self._key.safe_message(failure)):
                return Answer(reply)
            await self._sleep(self._wait_or_give_up(failure, tries))
            await self._wait_for_turn(tokens)

    def _answer_in(self, response: Response, seconds: float, booked: int) -> Answer | None:
        if response.status is None or response.status >= 300:
            return None
        body = self._key.removed_from(response.body)
        reply = read_reply(body, seconds, self._context)
        if reply is None:
            return None
        self._replies += 1
        self._failures_in_a_row = 0
        if reply.input_tokens is not None and reply.output_tokens is not None:
            self._pacer.correct(booked, reply.input_tokens + reply.output_tokens)
        return Answer(reply, body, self._context)

    def _wait_or_give_up(self, failure: Failure, tries: _Tries) -> float:
        message = self._key.safe_message(failure)
        if failure.action == "stop":
            raise self.stop(message)
        if failure.action == "skip":
            raise RequestFailed(message)

        retries = self._settings.retries
        if failure.action == "rate_limit" and retries:
            if tries.seconds_limited < RATE_LIMIT_SECONDS:
                tries.rate_limits += 1
                wait = backoff(tries.rate_limits, failure.wait)
                # Counting a second at least bounds the tries, however short the waits.
                tries.seconds_limited += max(wait, 1)
                return wait
            if self._replies == tries.replies_before:
                raise self.stop(f"{message} The rate limit did not lift; run again later.")
        else:
            tries.errors += 1
            if not self._ever_connected and tries.errors >= min(TRIES_TO_CONNECT, retries + 1):
                raise self.stop(f"{message} Check base_url, and that the server is running.")
            if tries.errors <= retries:
                return backoff(tries.errors, failure.wait)

        self._failures_in_a_row += 1
        if self._failures_in_a_row >= MOST_FAILURES_IN_A_ROW:
            streak = plural(self._failures_in_a_row, "request")
            raise self.stop(f"{message} {streak} in a row failed; check the server.")
        raise RequestFailed(message)

    async def _wait_for_turn(self, tokens: int) -> None:
        async with self._pacing_queue:
            while not self._stopped.is_set():
                wait = self._pacer.take(tokens, time.monotonic())
                if not wait:
                    return
                # A reply may hand back tokens meanwhile, so look again soon.
                await self._sleep(min(wait, 0.25))
        raise ModelStopped(self._stop_reason)

    async def _sleep(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._stopped.wait()


def turned_away(failure: Failure, message: str) -> Reply | None:
    """The reply that stands for a prompt which the server would not read."""
    if failure.action == "too_long":
        return Reply("", "too_long")
    return Reply(message, "refused") if failure.action == "refused" else None
