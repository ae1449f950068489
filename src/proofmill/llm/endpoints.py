"""A run's endpoints, each opened when first needed, with the embedded server behind some."""

import asyncio
from collections import defaultdict
from collections.abc import Hashable, Mapping
from contextlib import AsyncExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from proofmill.config.settings import Model
from proofmill.llm.budget import Budget
from proofmill.llm.endpoint import Answer, Endpoint, ModelStopped
from proofmill.llm.identity import ResolvedModel
from proofmill.llm.reply import Reply
from proofmill.llm.request import Request
from proofmill.progress import Reporter

if TYPE_CHECKING:
    from proofmill.llm.local import LocalServer


class Endpoints:
    def __init__(
        self, root: Path, cache_dir: Path, models: Mapping[str, Model], reporter: Reporter
    ) -> None:
        self._root = root
        self._cache_dir = cache_dir
        self._models = models
        self._reporter = reporter
        self._open: dict[str, Endpoint] = {}
        self._stop_reasons: dict[str, str] = {}
        self._reason_for_all: str | None = None
        self._resources = AsyncExitStack()
        self._starting: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    @property
    def requests_sent(self) -> int:
        return sum(endpoint.requests_sent for endpoint in self._open.values())

    async def send(self, request: Request, budget: Budget, step: Hashable) -> Answer:
        endpoint = await self._endpoint(request.model)
        if request.model.settings.local and not await self._fits(request):
            return Answer(Reply("", "too_long"))
        return await endpoint.send(request, budget, step)

    def check(self, model: ResolvedModel) -> None:
        """Raise `ModelStopped` if nothing more may be sent to `model`."""
        if reason := self._reason_for_all or self._stop_reasons.get(model.name) or model.fault:
            raise ModelStopped(reason)

    def stop(self, name: str, reason: str) -> None:
        self._stop_reasons[name] = reason
        if endpoint := self._open.get(name):
            endpoint.stop(reason)

    def stop_all(self, reason: str) -> None:
        self._reason_for_all = reason
        for endpoint in self._open.values():
            endpoint.stop(reason)

    async def aclose(self) -> None:
        await self._resources.aclose()

    async def _endpoint(self, model: ResolvedModel) -> Endpoint:
        async with self._starting[model.name]:
            self.check(model)
            if model.name not in self._open:
                self._open[model.name] = endpoint = await self._connect(model.settings)
                self._resources.push_async_callback(endpoint.aclose)
            return self._open[model.name]

    async def _connect(self, settings: Model) -> Endpoint:
        if settings.base_url and settings.model:
            return Endpoint(settings, settings.base_url, settings.model)
        served = await self._local_server.serve(settings)
        return Endpoint(settings, served.base_url, served.name, served.context)

    async def _fits(self, request: Request) -> bool:
        served = await self._local_server.serve(request.model.settings)
        return await self._local_server.fits(served, request.messages)

    @cached_property
    def _local_server(self) -> "LocalServer":
        from proofmill.llm.local import LocalServer

        local_models = [model for model in self._models.values() if model.local]
        server = LocalServer(self._root, self._cache_dir, local_models, self._reporter)
        self._resources.push_async_callback(server.aclose)
        return server
