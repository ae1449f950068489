"""The one way to a reply: the cache, else an equal request in flight, else the model."""

import asyncio
from collections.abc import Hashable, Mapping
from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Self

from proofmill.config.settings import Model
from proofmill.errors import UserError
from proofmill.llm.batches import Batches
from proofmill.llm.budget import Budget, OverBudget
from proofmill.llm.cache import Entry, ReplyCache
from proofmill.llm.endpoint import Answer, ModelStopped
from proofmill.llm.endpoints import Endpoints
from proofmill.llm.identity import ResolvedModel
from proofmill.llm.reply import Reply, RequestFailed
from proofmill.llm.request import Request
from proofmill.progress import Meter, Reporter

_NOT_CACHED = "no reply is in the cache, and the run is offline."


@dataclass
class _Flight:
    task: asyncio.Task[Reply]
    model_name: str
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
    ) -> None:
        self.offline = offline
        self.cache_hits = 0
        self.cost_usd = 0.0
        """The price of the replies that this run was sent."""
        self.unpriced: set[str] = set()
        """Endpoints whose replies `cost_usd` leaves out, for want of a price or of usage."""
        self.stopped: dict[str, str] = {}
        """Why each stopped model was stopped, by a fault or by the budget. It has been reported."""
        self._cache_dir = cache_dir
        self._models = models
        self._reporter = reporter
        self._flights: dict[str, _Flight] = {}
        self._budget = Budget(budget)
        self._endpoints = Endpoints(root, cache_dir, models, reporter)
        self._batches = Batches(cache_dir, self._budget, self._keep, reporter)
        self._faults: dict[str, str] = {}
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

    @property
    def requests_sent(self) -> int:
        """Requests that were tried, answered or not. Further tries are not counted."""
        return self._endpoints.requests_sent + self._batches.requests_sent

    async def fetch(self, request: Request, meter: Meter, purpose: str = "answer") -> Reply:
        """Raises `RequestFailed`, or `UserError` if the cache cannot be used."""
        if not self.offline:
            self._batches.pick_up(self._models)
        step = (request.model.name, meter.label, purpose)
        try:
            if reply := await self._known(request):
                return self._count_hit(request, reply, meter, step)
            if self.offline:
                raise RequestFailed(_NOT_CACHED)
            task = asyncio.create_task(self._send_and_store(request, meter, step))
            self._flights[request.key] = flight = _Flight(task, request.model.name)
            return await self._join(request.key, flight)
        except RequestFailed:
            meter.failed += 1
            raise

    def stored(self, request: Request) -> Reply | None:
        return self._cache.get(request.key)

    def _count_hit(self, request: Request, reply: Reply, meter: Meter, step: Hashable) -> Reply:
        self._budget.learn(request, step, reply)
        self.cache_hits += 1
        meter.cached += 1
        return reply

    async def _known(self, request: Request) -> Reply | None:
        """The reply if it is stored or on its way. None means that no flight has its key."""
        while flight := self._flights.get(request.key):
            try:
                return await self._join(request.key, flight)
            except RequestFailed:
                # Another entry for the same model may have a key that works.
                if flight.model_name == request.model.name:
                    raise
        return self.stored(request)

    async def _join(self, key: str, flight: _Flight) -> Reply:
        """Wait for a flight, which is called off only when nobody is left waiting."""
        flight.waiters += 1
        try:
            return await asyncio.shield(flight.task)
        finally:
            flight.waiters -= 1
            if flight.task.done() or not flight.waiters:
                flight.task.cancel()
                if self._flights.get(key) is flight:
                    del self._flights[key]

    async def _send_and_store(self, request: Request, meter: Meter, step: Hashable) -> Reply:
        name = request.model.name
        try:
            if await self._batches.awaited_earlier(request) and (reply := self.stored(request)):
                return self._count_hit(request, reply, meter, step)
            reply = await self._send(request, step)
        except OverBudget as error:
            if str(error) not in self.stopped.values():
                self._reporter.warn(f"{error} Run again to go on from here.")
            self.stopped.setdefault(name, str(error))
            raise
        except (ModelStopped, UserError) as error:
            if self._write_fault:
                raise UserError(self._write_fault) from None
            raise self._stop(name, str(error)) from None
        meter.sent += 1
        return reply

    async def _send(self, request: Request, step: Hashable) -> Reply:
        if request.model.settings.batch:
            hold = await self._budget.reserve(request, step)
            try:
                self._endpoints.check(request.model)
            except ModelStopped:
                self._budget.settle(hold)
                raise
            return await self._batches.send(request, hold)
        answer = await self._endpoints.send(request, self._budget, step)
        await self._keep(request.model, request.key, answer)
        return answer.reply

    async def _keep(self, model: ResolvedModel, key: str, answer: Answer) -> None:
        if answer.body is None:
            return
        self._charge(model, answer.reply)
        entry = Entry(
            key=key,
            body=answer.body,
            seconds=answer.reply.seconds,
            time=datetime.now(UTC).isoformat(timespec="seconds"),
            identity=model.identity,
            context=answer.context,
        )
        self._arrived.append(entry)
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
                self._cache.put(*entries)
        except UserError as error:
            # Any further reply would be paid for and lost.
            self._write_fault = str(error)
            self._endpoints.stop_all(self._write_fault)

    def _charge(self, model: ResolvedModel, reply: Reply) -> None:
        price = model.settings.price
        self.cost_usd += model.settings.cost(reply.input_tokens or 0, reply.output_tokens or 0)
        counted = reply.input_tokens is not None and reply.output_tokens is not None
        if not model.settings.local and not (price and counted):
            self.unpriced.add(model.name)

    def _stop(self, name: str, reason: str) -> RequestFailed:
        if name not in self._faults:
            self._faults[name] = self.stopped[name] = f"Model '{name}' was stopped: {reason}"
            self._reporter.warn(self._faults[name])
            self._endpoints.stop(name, reason)
        return RequestFailed(self._faults[name])

    @cached_property
    def _cache(self) -> ReplyCache:
        cache = ReplyCache(self._cache_dir, self._reporter)
        self._resources.callback(cache.close)
        return cache
