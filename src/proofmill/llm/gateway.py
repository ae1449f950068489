"""Gets a reply from the cache, from an equal request in flight, or else from the model."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from proofmill.config.settings import Model
from proofmill.errors import UserError
from proofmill.llm.batch.waves import Batches
from proofmill.llm.cache.past_periods import PastPeriods
from proofmill.llm.cache.store import ReplyCache
from proofmill.llm.cell import Call, CellMonitor, CellStopped
from proofmill.llm.context import RunContext
from proofmill.llm.costs.budget import Budget, OverBudget, Spending
from proofmill.llm.http.endpoints import Endpoints
from proofmill.llm.http.stops import ModelStopped, Rejected
from proofmill.llm.identity import ResolvedModel
from proofmill.llm.lane import Lane
from proofmill.llm.reply import Reply, RequestFailed, user
from proofmill.llm.request import Request
from proofmill.llm.responses.entry import CacheEntry
from proofmill.llm.responses.server_limits import warnings_about
from proofmill.progress import Reporter

HOW_TO_IMPORT = (
    "Write the requests with `proofmill requests export FILE`, have them answered, and store the "
    "output with `proofmill requests import FILE`."
)
_NOT_CACHED = "no reply is in the cache, and the run is offline."
_CONTROL_PROMPT = "Reply with the word OK."


@dataclass
class _SharedRequest:
    """A request in flight, and the number of callers that wait for it."""

    task: asyncio.Task[CacheEntry]
    call: Call
    waiters: int = 0


class Gateway:
    """The object through which all of a run's requests pass, so that none is paid for twice.

    It looks in the cache, joins equal requests, keeps to the budget, and stores each new reply
    before the caller sees it. Use it as an async context manager, on one event loop. Nothing is
    opened or started before it is needed.
    """

    def __init__(
        self,
        root: Path,
        cache_dir: Path,
        models: Mapping[str, Model],
        reporter: Reporter,
        *,
        budget: float | None = None,
        offline: bool = False,
        record: Callable[[Spending], object] = lambda _: None,
    ) -> None:
        """`budget` is in USD. `record` is called with the spending whenever it may have changed."""
        self.offline = offline
        self.stopped: dict[str, str] = {}
        """Why each stopped model was stopped, by a fault or by the budget. It has been reported."""
        self._run = RunContext(root, cache_dir, models, reporter, Budget(budget, record))
        self.spending = self._run.budget.spending
        self._endpoints = Endpoints(self._run)
        self._batches = Batches(self._run, self._store)
        self._in_flight: dict[str, _SharedRequest] = {}
        self._warnings: dict[tuple[str, str], str] = {}
        self._arrived: list[CacheEntry] = []
        self._lanes: dict[tuple[str, ...], Lane] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, kind: type[BaseException] | None, *exception: object) -> None:
        async with self._run.resources, aclosing(self._batches):
            tasks = [shared.task for shared in self._in_flight.values()]
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            if kind is None:
                await self._batches.collect_ended()

    @cached_property
    def cache(self) -> ReplyCache:
        cache = ReplyCache(self._run.cache_dir, self._run.reporter)
        self._run.resources.callback(cache.close)
        return cache

    def lane_of(self, models: Sequence[ResolvedModel]) -> Lane:
        """Return the lane of the stages that ask just these models."""
        names = tuple(model.name for model in models)
        if names not in self._lanes:
            self._lanes[names] = Lane([model.settings for model in models])
        return self._lanes[names]

    def as_paid_for(self, request: Request) -> Request:
        """Return the equivalent of `request` that is stored or in a running batch, or else
        `request`.
        """
        if len(equivalents := request.equivalents()) == 1:
            return request
        for each in equivalents:
            if self.stored(each) or each.key in self._batches.ordered_earlier:
                return each
        return request

    def stored(self, request: Request) -> Reply | None:
        """Return the cached reply to `request`, if there is one."""
        entry = self.cache.get(request.key)
        return entry.reply(request) if entry else None

    async def fetch(self, call: Call) -> Reply:
        """Return the reply. Raise `RequestFailed`, or `UserError` if the cache cannot be used."""
        request = call.request
        if not self.offline:
            self._batches.pick_up()
        while shared := self._in_flight.get(request.key):
            if reply := await self._share(shared, call):
                return reply
        if (entry := self.cache.get(request.key)) and (reply := entry.reply(request)):
            call.cell.note_cache_hit(entry)
            self._count_hit(call, entry)
            return reply
        if request.model.settings.is_offline:
            raise self._not_imported(request.model.name)
        if self.offline:
            raise RequestFailed(_NOT_CACHED)
        shared = _SharedRequest(asyncio.create_task(self._send_and_store(call)), call)
        self._in_flight[request.key] = shared
        return self._read(await self._join(shared), request)

    async def send_control(self, model: ResolvedModel, cell: CellMonitor) -> None:
        """Ask something harmless. An answer shows that the cell's last refusals were genuine."""
        cell.had_a_control = True
        if model.settings.batch:
            return  # It would take another day.
        call = Call(Request(model, user(_CONTROL_PROMPT)), CellMonitor(cell.meter), "", "control")
        with suppress(RequestFailed):
            if not (await self._endpoints.send(call)).turned_away:
                await self._store(cell.note_answer(call.sent_at))

    def _not_imported(self, name: str) -> RequestFailed:
        message = f"Model '{name}' has no base_url, and the cache lacks replies. {HOW_TO_IMPORT}"
        self.stopped[name] = self._warn(name, "stop", message)
        return RequestFailed("no reply has been imported, and the model has no base_url.")

    def _count_hit(self, call: Call, entry: CacheEntry) -> None:
        self._run.budget.estimates.learn(call, entry)
        self._warn_about(call.request, entry)
        self.spending.cache_hits += 1
        call.cell.meter.cached += 1

    async def _share(self, shared: _SharedRequest, call: Call) -> Reply | None:
        """Wait for an equal request's reply. Return None if it failed where `call` may not."""
        owner = shared.call
        try:
            entry = await self._join(shared)
        except RequestFailed as error:
            # Another entry for the same model may have a key that works.
            other_model = owner.request.model.name != call.request.model.name
            if other_model or (isinstance(error, CellStopped) and owner.cell is not call.cell):
                return None
            raise
        if owner.cell is not call.cell:
            call.sent_at = owner.sent_at
            to_store = call.cell.received(call, entry)
            await self._store([each for each in to_store if each.turned_away])
        self._count_hit(call, entry)
        return self._read(entry, call.request)

    async def _join(self, shared: _SharedRequest) -> CacheEntry:
        """Wait for a shared request. It is cancelled only when nobody is left waiting."""
        shared.waiters += 1
        try:
            return await asyncio.shield(shared.task)
        finally:
            shared.waiters -= 1
            if shared.task.done() or not shared.waiters:
                shared.task.cancel()
                if self._in_flight.get(key := shared.call.request.key) is shared:
                    del self._in_flight[key]

    def _read(self, entry: CacheEntry, request: Request) -> Reply:
        if reply := entry.reply(request):
            return reply
        raise RequestFailed(
            "the reply has an unknown finish reason. Another [models] entry for this model "
            "declares it, so copy that entry's `finish_reasons` to this one."
        )

    async def _send_and_store(self, call: Call) -> CacheEntry:
        request, model = call.request, call.request.model
        try:
            if entry := await self._batches.from_an_earlier_run(request):
                call.cell.note_cache_hit(entry)
                self._count_hit(call, entry)
                return entry
            entry = await (self._batches if model.settings.batch else self._endpoints).send(call)
        except (RequestFailed, UserError) as error:
            failure = self._failure_of(call, error)
            failure.tries = call.tries
            failure.cost_usd = model.cost_of(*call.billed)
            raise failure from None
        call.cell.meter.sent += 1
        if not entry.turned_away:
            self._run.stops.answered(request)
        # A batch has stored its answers already, so as to lose none if the run ends.
        to_store = call.cell.received(call, entry)
        await self._store(
            [each for each in to_store if each.turned_away or not model.settings.batch]
        )
        self._warn_about(request, entry)
        if model.period:
            self._past_periods.add([(model.name, model.period)])
        return entry

    def _failure_of(self, call: Call, error: RequestFailed | UserError) -> RequestFailed:
        """Stop as much as `error` calls for, and return the error that the method will see."""
        name = call.request.model.name
        if self._run.stops.reason_for_all:
            raise UserError(self._run.stops.reason_for_all) from None
        if isinstance(error, Rejected):
            error = self._run.stops.escalate(call, error)
        if isinstance(error, ModelStopped | UserError):
            self._run.stops.stop(name, str(error))
            self.stopped[name] = self._warn(name, "stop", f"Model '{name}' was stopped: {error}")
            return RequestFailed(self.stopped[name])
        if isinstance(error, OverBudget):
            self._warn("", "budget", f"{error} Run again to go on from here.")
            self.stopped.setdefault(name, str(error))
        elif isinstance(error, Rejected):
            call.cell.failed(call, str(error))
        return error

    def _warn_about(self, request: Request, entry: CacheEntry) -> None:
        for topic, message in warnings_about(request, entry):
            self._warn(request.model.name, topic, message)

    def _warn(self, name: str, topic: str, message: str) -> str:
        """Show `message` if it is the model's first on this topic, and return that first one."""
        if (name, topic) not in self._warnings:
            self._warnings[name, topic] = message
            self._run.reporter.warn(message)
        return self._warnings[name, topic]

    async def _store(self, entries: list[CacheEntry]) -> None:
        if not entries:
            return
        self._arrived += entries
        try:
            await asyncio.sleep(0)  # Replies that came together share a transaction.
        finally:
            self._store_arrived()  # Even if the run is being interrupted.
        if self._run.stops.reason_for_all:
            raise UserError(self._run.stops.reason_for_all)

    def _store_arrived(self) -> None:
        entries, self._arrived = self._arrived, []
        try:
            if entries:
                self.cache.put(*entries)
        except UserError as error:
            # Any further reply would be paid for and lost.
            self._run.stops.stop_all(str(error))

    @cached_property
    def _past_periods(self) -> PastPeriods:
        return PastPeriods(self._run.cache_dir)
