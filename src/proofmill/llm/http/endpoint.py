"""Sends one model's requests under its limits, trying again for as long as that can help."""

import asyncio
import time

from proofmill.llm.cell import Call
from proofmill.llm.costs.budget import Budget
from proofmill.llm.costs.usage import Usage
from proofmill.llm.http.credentials import Credentials
from proofmill.llm.http.pacing import Pacer, estimate_tokens
from proofmill.llm.http.retries import PATIENCE_SECONDS, GiveUp, Retries, Tries
from proofmill.llm.http.stops import ModelStopped, Rejected, Stops
from proofmill.llm.identity import ResolvedModel
from proofmill.llm.responses.entry import Entry
from proofmill.llm.responses.failures import LONG_SECONDS, Failure
from proofmill.llm.responses.judging import Judged, judge
from proofmill.progress import Reporter

# How many requests may wait for another try without holding a slot.
_SIDELINED = 64
_SECONDS_BEFORE_NOTE = 10
_RATE_LIMITS_IN_ONE_SLOT = 3
_INTERRUPTED = Judged(Failure("lost"), Usage())


class Endpoint:
    def __init__(
        self,
        model: ResolvedModel,
        base_url: str,
        served_name: str,
        budget: Budget,
        stops: Stops,
        reporter: Reporter,
    ) -> None:
        # Importing the SDK is slow, and a run that finds every reply cached has no use for it.
        from proofmill.llm.http.connection import Connection

        settings = model.settings
        self._name = model.name
        self._served_name = served_name
        self._budget = budget
        self._stops = stops
        self._reporter = reporter
        self._credentials = Credentials(settings)
        self._connection = Connection(base_url, self._credentials, settings.slots, settings.timeout)
        self._slots = asyncio.Semaphore(settings.slots)
        self._admitted = asyncio.Semaphore(settings.slots + _SIDELINED)
        self._pacer = Pacer(settings.requests_per_minute, settings.tokens_per_minute)
        self._pacing_queue = asyncio.Lock()
        self._retries = Retries(settings.retries)
        self._wait_noted = False

    async def send(self, call: Call) -> Entry:
        """Raises `RequestFailed`."""
        tries = Tries(fails_alone=call.failed_before)
        async with self._admitted:
            while True:
                async with self._slots:
                    outcome = await self._try_while_in_slot(call, tries)
                if isinstance(outcome, Entry):
                    return outcome
                await self._stops.sleep(call.request, outcome)

    async def aclose(self) -> None:
        await self._connection.aclose()

    async def _try_while_in_slot(self, call: Call, tries: Tries) -> Entry | float:
        """The answer, or the seconds to wait without a slot.

        After a server error, or a few rate limits, the slot goes to another prompt. That shows
        whether the server or this prompt is at fault. Otherwise the slot is kept, so that the
        server gets fewer requests.
        """
        while isinstance(outcome := await self._try(call, tries), Failure):
            wait = self._wait_or_give_up(call, tries, outcome)
            limited = outcome.kind == "rate_limit" and call.tries > _RATE_LIMITS_IN_ONE_SLOT
            if limited or outcome.kind in ("unavailable", "server_error"):
                return wait
            await self._stops.sleep(call.request, wait)
        return outcome

    async def _try(self, call: Call, tries: Tries) -> Entry | Failure:
        request = call.request
        await self._wait_for_turn(call)
        hold = await self._budget.reserve(call)
        try:
            booked = estimate_tokens(request.messages, request.params)
            await self._wait_for_pace(call, booked)
            await self._wait_for_turn(call)  # Much may have happened meanwhile.
            self._retries.begin(call, tries)
            self._budget.dispatch(call, hold)
            started = time.monotonic()
            call.sent_at = call.sent_at if call.tries else started
            call.tries += 1
            judged = _INTERRUPTED
            try:
                judged = await self._exchange(call)
            finally:
                timed_out = isinstance(judged.outcome, Failure) and judged.outcome.kind == "timeout"
                long = timed_out or time.monotonic() - started > LONG_SECONDS
                self._budget.charge(hold, judged, long=long)
        finally:
            self._budget.release(hold)
        outcome, usage = judged
        if usage is None:
            self._pacer.correct(booked, 0)
        elif usage.read is not None and usage.written is not None:
            self._pacer.correct(booked, usage.read + usage.written)
        if isinstance(outcome, Entry):
            self._retries.answered(started)
        return outcome

    async def _exchange(self, call: Call) -> Judged:
        request = call.request
        payload = {"model": self._served_name, "messages": list(request.messages), **request.params}
        with call.cell.traffic.one_more(), self._stops.traffic[self._name].one_more():
            response = await self._connection.chat(payload)
        self._retries.ever_connected |= response.connected
        return judge(response, request.model, request.key, request.params, self._credentials)

    def _wait_or_give_up(self, call: Call, tries: Tries, failure: Failure) -> float:
        message = self._credentials.safe_message(failure)
        if not failure.may_pass:
            raise Rejected(message, failure)
        try:
            wait = self._retries.wait_after(call, tries, failure)
        except GiveUp as ending:
            if ending.mend:
                raise ModelStopped(f"{message} {ending.mend}") from None
            raise Rejected(message, failure) from None
        waited = time.monotonic() - tries.waiting_since
        if not self._wait_noted and waited + wait > _SECONDS_BEFORE_NOTE:
            self._wait_noted = True
            minutes = PATIENCE_SECONDS // 60
            self._reporter.note(f"Waiting up to {minutes} minutes for '{self._name}': {message}")
        return wait

    async def _wait_for_turn(self, call: Call) -> None:
        await self._stops.wait_for_turn(call.request)
        await call.cell.wait_for_turn()

    async def _wait_for_pace(self, call: Call, tokens: int) -> None:
        async with self._pacing_queue:
            while wait := self._pacer.take(tokens, time.monotonic()):
                # A reply may hand back tokens meanwhile, so look again soon.
                await self._stops.sleep(call.request, min(wait, 0.25))
