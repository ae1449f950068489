"""The one way to a reply: the cache, else an equal request in flight, else the model."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack, aclosing, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from proofmill.config.settings import Model
from proofmill.errors import UserError
from proofmill.llm.batch.waves import Batches
from proofmill.llm.cache.past_periods import PastPeriods
from proofmill.llm.cache.store import ReplyCache
from proofmill.llm.cell import Call, Cell, CellStopped
from proofmill.llm.costs.budget import Budget, OverBudget, Spending
from proofmill.llm.costs.estimates import exceeds_cap, tokens_written
from proofmill.llm.costs.usage import cost_of
from proofmill.llm.http.endpoints import Endpoints
from proofmill.llm.http.pacing import cap_field
from proofmill.llm.http.stops import ModelStopped, Rejected, Stops
from proofmill.llm.identity import ResolvedModel
from proofmill.llm.reply import Reply, RequestFailed, user
from proofmill.llm.request import Request
from proofmill.llm.responses.entry import Entry
from proofmill.llm.responses.prompt_cuts import evidently_cut
from proofmill.progress import Reporter

_NOT_CACHED = "no reply is in the cache, and the run is offline."
_CONTROL_PROMPT = "Reply with the word OK."


@dataclass
class _Flight:
    task: asyncio.Task[Entry]
    call: Call
    waiters: int = 0


class Gateway:
    """One per run, on one event loop. Nothing is opened or started before it is needed."""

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
        """`record` is given the spending whenever it may have changed."""
        self.offline = offline
        self.stopped: dict[str, str] = {}
        """Why each stopped model was stopped, by a fault or by the budget. It has been reported."""
        self._cache_dir = cache_dir
        self._models = models
        self._reporter = reporter
        self._flights: dict[str, _Flight] = {}
        self._budget = Budget(budget, record)
        self.spending = self._budget.spending
        self._stops = Stops()
        self._endpoints = Endpoints(root, cache_dir, models, self._budget, self._stops, reporter)
        self._batches = Batches(cache_dir, self._budget, self._stops, self._keep, reporter)
        self._warnings: dict[tuple[str, str], str] = {}
        self._arrived: list[Entry] = []
        self._write_fault: str | None = None
        self._resources = AsyncExitStack()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, kind: type[BaseException] | None, *exception: object) -> None:
        async with self._resources, aclosing(self._endpoints), aclosing(self._batches):
            tasks = [flight.task for flight in self._flights.values()]
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            if kind is None:
                await self._batches.collect_ended()

    @cached_property
    def cache(self) -> ReplyCache:
        cache = ReplyCache(self._cache_dir, self._reporter)
        self._resources.callback(cache.close)
        return cache

    def as_paid_for(self, request: Request) -> Request:
        """The equivalent of `request` that is stored or in a running batch, or else itself."""
        if len(equivalents := request.equivalents()) == 1:
            return request
        paid_for = (each for each in equivalents if self._is_paid_for(each))
        return next(paid_for, request)

    def stored(self, request: Request) -> Reply | None:
        entry = self.cache.get(request.key)
        return entry.reply(request) if entry else None

    async def fetch(self, call: Call) -> Reply:
        """Raises `RequestFailed`, or `UserError` if the cache cannot be used."""
        request = call.request
        if not self.offline:
            self._batches.pick_up(self._models)
        while flight := self._flights.get(request.key):
            if reply := await self._share(flight, call):
                return reply
        if reply := self._from_cache(call):
            return reply
        if self.offline:
            raise RequestFailed(_NOT_CACHED)
        flight = _Flight(asyncio.create_task(self._send_and_store(call)), call)
        self._flights[request.key] = flight
        return self._read(await self._join(flight), request)

    async def send_control(self, model: ResolvedModel, cell: Cell) -> None:
        """Ask something harmless, so that an answer can vouch for the cell's last refusals."""
        if model.settings.batch:
            return  # It would take another day.
        call = Call(Request(model, user(_CONTROL_PROMPT)), Cell(cell.meter), "", "control")
        with suppress(RequestFailed):
            if not (await self._endpoints.send(call)).turned_away:
                await self._keep(cell.vouch(call.sent_at))

    def _is_paid_for(self, request: Request) -> bool:
        return self.stored(request) is not None or request.key in self._batches.ordered_earlier

    def _from_cache(self, call: Call) -> Reply | None:
        entry = self.cache.get(call.request.key)
        if not (entry and (reply := entry.reply(call.request))):
            return None
        call.cell.found(entry)
        self._count_hit(call, entry)
        return reply

    def _count_hit(self, call: Call, entry: Entry) -> None:
        self._budget.estimates.learn(call, entry)
        self._look_over(call.request, entry)
        self.spending.cache_hits += 1
        call.cell.meter.cached += 1

    async def _share(self, flight: _Flight, call: Call) -> Reply | None:
        """The reply to an equal request. None if it failed for a cause that `call` may escape."""
        owner = flight.call
        try:
            entry = await self._join(flight)
        except RequestFailed as error:
            # Another entry for the same model may have a key that works.
            other_model = owner.request.model.name != call.request.model.name
            if other_model or (isinstance(error, CellStopped) and owner.cell is not call.cell):
                return None
            raise
        if owner.cell is not call.cell:
            call.sent_at = owner.sent_at
            await self._keep([each for each in call.cell.received(call, entry) if each.turned_away])
        self._count_hit(call, entry)
        return self._read(entry, call.request)

    async def _join(self, flight: _Flight) -> Entry:
        """Wait for a flight, which is called off only when nobody is left waiting."""
        flight.waiters += 1
        try:
            return await asyncio.shield(flight.task)
        finally:
            flight.waiters -= 1
            if flight.task.done() or not flight.waiters:
                flight.task.cancel()
                if self._flights.get(key := flight.call.request.key) is flight:
                    del self._flights[key]

    def _read(self, entry: Entry, request: Request) -> Reply:
        if reply := entry.reply(request):
            return reply
        raise RequestFailed("only another entry for this model declares the reply's finish reason.")

    async def _send_and_store(self, call: Call) -> Entry:
        request, model = call.request, call.request.model
        try:
            if entry := await self._batches.from_an_earlier_run(request):
                call.cell.found(entry)
                self._count_hit(call, entry)
                return entry
            entry = await (self._batches if model.settings.batch else self._endpoints).send(call)
        except (RequestFailed, UserError) as error:
            failure = self._failure_of(call, error)
            failure.tries = call.tries
            failure.cost_usd = cost_of(
                call.billed, model.settings.price, batch=model.settings.batch
            )
            raise failure from None
        call.cell.meter.sent += 1
        if not entry.turned_away:
            self._stops.answered(request)
        # A batch has stored its answers already, so as to lose none if the run ends.
        to_store = call.cell.received(call, entry)
        await self._keep(
            [each for each in to_store if each.turned_away or not model.settings.batch]
        )
        self._look_over(request, entry)
        if model.period:
            self._past_periods.add([(model.name, model.period)])
        return entry

    def _failure_of(self, call: Call, error: RequestFailed | UserError) -> RequestFailed:
        """Stop as much as `error` calls for, and give the error that the method is to see."""
        name = call.request.model.name
        if self._write_fault:
            raise UserError(self._write_fault) from None
        if isinstance(error, Rejected):
            error = self._stops.weigh(call, error)
        if isinstance(error, ModelStopped | UserError):
            self._stops.stop(name, str(error))
            self.stopped[name] = self._warn(name, "stop", f"Model '{name}' was stopped: {error}")
            return RequestFailed(self.stopped[name])
        if isinstance(error, OverBudget):
            self._warn("", "budget", f"{error} Run again to go on from here.")
            self.stopped.setdefault(name, str(error))
        elif isinstance(error, Rejected):
            call.cell.failed(call, str(error))
        return error

    def _look_over(self, request: Request, entry: Entry) -> None:
        name = request.model.name
        if exceeds_cap(request, entry):
            field = cap_field(request.params)
            message = (
                f"Model '{name}' wrote {tokens_written(entry):,} tokens under {field} = "
                f"{request.params[field]}, so that cap does not bound its cost. The server may "
                "want the cap under another name, or leave reasoning out of it."
            )
            self._warn(name, "cap", message)
        if evidently_cut(request, entry):
            message = (
                f"Model '{name}' read only {entry.usage.read:,} tokens of a longer prompt, so its "
                "server has evidently cut it, and such answers are unsound. Raise the server's "
                "context (for Ollama, OLLAMA_CONTEXT_LENGTH), and give the model a new `cache_as` "
                "to ask again."
            )
            self._warn(name, "cut", message)

    def _warn(self, name: str, topic: str, message: str) -> str:
        """Only the first warning on a topic is shown, and that one is returned."""
        if (name, topic) not in self._warnings:
            self._warnings[name, topic] = message
            self._reporter.warn(message)
        return self._warnings[name, topic]

    async def _keep(self, entries: list[Entry]) -> None:
        if not entries:
            return
        self._arrived += entries
        try:
            await asyncio.sleep(0)  # Replies that came together share a transaction.
        finally:
            self._store_arrived()  # Even if the run is being interrupted.
        if self._write_fault:
            raise UserError(self._write_fault)

    def _store_arrived(self) -> None:
        entries, self._arrived = self._arrived, []
        try:
            if entries:
                self.cache.put(*entries)
        except UserError as error:
            # Any further reply would be paid for and lost.
            self._write_fault = str(error)
            self._stops.stop_all(self._write_fault)

    @cached_property
    def _past_periods(self) -> PastPeriods:
        return PastPeriods(self._cache_dir)
