"""Sends one model's requests under its limits, trying again for as long as that can help."""

import asyncio
import time

from proofmill.llm.cell import Call
from proofmill.llm.context import RunContext
from proofmill.llm.costs.usage import Usage
from proofmill.llm.http.credentials import Credentials
from proofmill.llm.http.pacing import Pacer
from proofmill.llm.http.retries import PATIENCE_SECONDS, RetryPolicy
from proofmill.llm.http.stops import Rejected
from proofmill.llm.identity import ResolvedModel
from proofmill.llm.responses.entry import CacheEntry
from proofmill.llm.responses.failures import LONG_SECONDS, FailedTry
from proofmill.llm.responses.judging import TryResult, judge
from proofmill.llm.tokens import guess_input_tokens, guess_output_tokens

# How many requests may wait for another try without holding a slot.
_MAX_WAITING_WITHOUT_SLOT = 64
_SECONDS_BEFORE_NOTE = 10
_RATE_LIMITS_IN_ONE_SLOT = 3
_INTERRUPTED = TryResult(FailedTry("lost"), Usage())


class Endpoint:
    """One model's server, with the limits on concurrency, rate and retries that apply to it."""

    def __init__(self, model: ResolvedModel, base_url: str, name: str, run: RunContext) -> None:
        """`name` is what the server calls the model."""
        # Importing the SDK is slow, and a run that finds every reply cached has no use for it.
        from proofmill.llm.http.connection import Connection

        settings = model.settings
        self._served_name = name
        self._run = run
        self._credentials = Credentials(settings)
        self._connection = Connection(base_url, self._credentials, settings.slots, settings.timeout)
        run.resources.push_async_callback(self._connection.aclose)
        self._slots = asyncio.Semaphore(settings.slots)
        self._admitted = asyncio.Semaphore(settings.slots + _MAX_WAITING_WITHOUT_SLOT)
        self._pacer = Pacer(settings.requests_per_minute, settings.tokens_per_minute)
        self._pacing_queue = asyncio.Lock()
        self._retries = RetryPolicy(settings.retries)
        self._wait_noted = False

    async def send(self, call: Call) -> CacheEntry:
        """Return the model's answer, or raise `RequestFailed` once no further try can help."""
        async with self._admitted:
            while True:
                async with self._slots:
                    outcome = await self._try_while_in_slot(call)
                if isinstance(outcome, CacheEntry):
                    return outcome
                await self._run.stops.sleep(call.request, outcome)

    async def _try_while_in_slot(self, call: Call) -> CacheEntry | float:
        """Return the answer, or the seconds to wait without a slot.

        After a server error, or a few rate limits, the slot goes to another prompt. That shows
        whether the server or this prompt is at fault. Otherwise the slot is kept, so that the
        server gets fewer requests.
        """
        while isinstance(outcome := await self._try(call), FailedTry):
            wait = self._wait_or_give_up(call, outcome)
            limited = outcome.kind == "rate_limit" and call.tries > _RATE_LIMITS_IN_ONE_SLOT
            if limited or outcome.kind in ("unavailable", "server_error"):
                return wait
            await self._run.stops.sleep(call.request, wait)
        return outcome

    async def _try(self, call: Call) -> CacheEntry | FailedTry:
        request = call.request
        await self._wait_for_turn(call)
        hold = await self._run.budget.reserve(call)
        try:
            booked = guess_input_tokens(request.messages) + guess_output_tokens(request.params)
            await self._wait_for_pace(call, booked)
            await self._wait_for_turn(call)  # Much may have happened meanwhile.
            self._retries.begin(call)
            self._run.budget.dispatch(call, hold)
            started = time.monotonic()
            call.sent_at = call.sent_at if call.tries else started
            call.tries += 1
            result = _INTERRUPTED
            try:
                result = await self._exchange(call)
            finally:
                outcome, usage = result
                timed_out = isinstance(outcome, FailedTry) and outcome.kind == "timeout"
                long = timed_out or time.monotonic() - started > LONG_SECONDS
                self._run.budget.charge(hold, result, long=long)
        finally:
            self._run.budget.release(hold)
        if usage is None:
            self._pacer.correct(booked, 0)
        elif usage.read is not None and usage.written is not None:
            self._pacer.correct(booked, usage.read + usage.written)
        if isinstance(outcome, CacheEntry):
            self._retries.answered(started)
        return outcome

    async def _exchange(self, call: Call) -> TryResult:
        request = call.request
        payload = {"model": self._served_name, "messages": list(request.messages), **request.params}
        of_model = self._run.stops.traffic[request.model.name]
        with call.cell.traffic.counting(), of_model.counting():
            response = await self._connection.chat(payload)
        self._retries.ever_connected |= response.connected
        return judge(response, request.model, request.key, request.params, self._credentials)

    def _wait_or_give_up(self, call: Call, failure: FailedTry) -> float:
        error = Rejected(failure, self._credentials)
        wait = self._retries.wait_after(call, error)
        waited = time.monotonic() - call.waiting_since
        if not self._wait_noted and waited + wait > _SECONDS_BEFORE_NOTE:
            self._wait_noted = True
            name, minutes = call.request.model.name, PATIENCE_SECONDS // 60
            self._run.reporter.note(f"Waiting up to {minutes} minutes for '{name}': {error}")
        return wait

    async def _wait_for_turn(self, call: Call) -> None:
        await self._run.stops.wait_for_turn(call.request)
        await call.cell.wait_for_turn()

    async def _wait_for_pace(self, call: Call, tokens: int) -> None:
        async with self._pacing_queue:
            while wait := self._pacer.take(tokens, time.monotonic()):
                # A reply may hand back tokens meanwhile, so look again soon.
                await self._run.stops.sleep(call.request, min(wait, 0.25))
