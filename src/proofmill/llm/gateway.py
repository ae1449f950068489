"""The one way to a reply: the cache, else an equal request in flight, else the model."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from proofmill.config.settings import Model
from proofmill.errors import UserError
from proofmill.llm.cache import Entry, ReplyCache
from proofmill.llm.endpoint import Answer, Endpoint, ModelStopped
from proofmill.llm.identity import ResolvedModel
from proofmill.llm.reply import Reply, RequestFailed
from proofmill.llm.request import Request
from proofmill.progress import Meter, Reporter

if TYPE_CHECKING:
    from proofmill.llm.local import LocalServer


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
        """Why each stopped model was stopped."""
        self._root = root
        self._cache_dir = cache_dir
        self._models = models
        self._reporter = reporter
        self._flights: dict[str, _Flight] = {}
        self._endpoints: dict[str, Endpoint] = {}
        self._write_fault: str | None = None
        self._resources = AsyncExitStack()
        self._starting: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        async with self._resources:
            tasks = [flight.task for flight in self._flights.values()]
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    @property
    def requests_sent(self) -> int:
        """Requests that were tried, answered or not. Further tries are not counted."""
        return sum(endpoint.requests_sent for endpoint in self._endpoints.values())

    async def fetch(self, request: Request, meter: Meter) -> Reply:
        """Raises `RequestFailed`, or `UserError` if the cache cannot be used."""
        try:
            if reply := await self._known(request):
                self.cache_hits += 1
                meter.cached += 1
                return reply
            task = asyncio.create_task(self._send_and_store(request, meter))
            self._flights[request.key] = flight = _Flight(task, request.model.name)
            return await self._join(request.key, flight)
        except RequestFailed:
            meter.failed += 1
            raise

    def stored(self, request: Request) -> Reply | None:
        return self._cache.get(request.key)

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

    async def _send_and_store(self, request: Request, meter: Meter) -> Reply:
        model = request.model
        try:
            endpoint = await self._endpoint(model)
            if model.settings.local and not await self._fits(request):
                return Reply("", "too_long")
            answer = await endpoint.send(request)
        except (ModelStopped, UserError) as error:
            if self._write_fault:
                raise UserError(self._write_fault) from None
            raise self._stop(model.name, str(error)) from None
        meter.sent += 1
        self._keep(request, answer, endpoint.context)
        return answer.reply

    def _keep(self, request: Request, answer: Answer, context: int | None) -> None:
        if answer.body is None:
            return
        self._charge(request.model, answer.reply)
        entry = Entry(
            key=request.key,
            body=answer.body,
            seconds=answer.reply.seconds,
            time=datetime.now(UTC).isoformat(timespec="seconds"),
            identity=request.model.identity,
            context=context,
        )
        try:
            self._cache.put(entry)
        except UserError as error:
            # Any further reply would be paid for and lost.
            self._write_fault = str(error)
            for endpoint in self._endpoints.values():
                endpoint.stop(self._write_fault)
            raise

    def _charge(self, model: ResolvedModel, reply: Reply) -> None:
        price = model.settings.price
        self.cost_usd += model.settings.cost(reply.input_tokens or 0, reply.output_tokens or 0)
        counted = reply.input_tokens is not None and reply.output_tokens is not None
        if not model.settings.local and not (price and counted):
            self.unpriced.add(model.name)

    def _stop(self, name: str, reason: str) -> RequestFailed:
        if name not in self.stopped:
            self.stopped[name] = f"Model '{name}' was stopped: {reason}"
            self._reporter.warn(self.stopped[name])
            if endpoint := self._endpoints.get(name):
                endpoint.stop(reason)
        return RequestFailed(self.stopped[name])

    async def _endpoint(self, model: ResolvedModel) -> Endpoint:
        async with self._starting[model.name]:
            if reason := self._write_fault or self.stopped.get(model.name) or model.fault:
                raise ModelStopped(reason)
            if model.name not in self._endpoints:
                self._endpoints[model.name] = endpoint = await self._connect(model.settings)
                self._resources.push_async_callback(endpoint.aclose)
            return self._endpoints[model.name]

    async def _connect(self, settings: Model) -> Endpoint:
        if settings.base_url and settings.model:
            return Endpoint(settings, settings.base_url, settings.model)
        served = await self._local_server.serve(settings)
        return Endpoint(settings, served.base_url, served.name, served.context)

    async def _fits(self, request: Request) -> bool:
        served = await self._local_server.serve(request.model.settings)
        return await self._local_server.fits(served, request.messages)

    @cached_property
    def _cache(self) -> ReplyCache:
        cache = ReplyCache(self._cache_dir, self._reporter)
        self._resources.callback(cache.close)
        return cache

    @cached_property
    def _local_server(self) -> "LocalServer":
        from proofmill.llm.local import LocalServer

        local_models = [model for model in self._models.values() if model.local]
        server = LocalServer(self._root, self._cache_dir, local_models, self._reporter)
        self._resources.push_async_callback(server.aclose)
        return server
