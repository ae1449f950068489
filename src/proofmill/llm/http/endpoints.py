"""A run's endpoints, each opened when first needed, with the embedded server behind some."""

import asyncio
import json
import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import AsyncExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from proofmill.config.settings import Model
from proofmill.llm.cell import Call
from proofmill.llm.costs.budget import Budget
from proofmill.llm.http.endpoint import Endpoint
from proofmill.llm.http.stops import Stops
from proofmill.llm.identity import ResolvedModel
from proofmill.llm.request import Request
from proofmill.llm.responses.entry import Entry
from proofmill.progress import Reporter

if TYPE_CHECKING:
    from proofmill.llm.local.server import LocalServer


class Endpoints:
    def __init__(
        self,
        root: Path,
        cache_dir: Path,
        models: Mapping[str, Model],
        budget: Budget,
        stops: Stops,
        reporter: Reporter,
    ) -> None:
        self._root = root
        self._cache_dir = cache_dir
        self._models = models
        self._budget = budget
        self._stops = stops
        self._reporter = reporter
        self._open: dict[str, Endpoint] = {}
        self._resources = AsyncExitStack()
        self._starting: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def send(self, call: Call) -> Entry:
        request = call.request
        endpoint = await self._endpoint(request)
        if not request.model.settings.local:
            return await endpoint.send(call)
        served = await self._local_server.serve(request.model.settings)
        if not await self._local_server.fits(served, request.messages):
            call.sent_at = time.monotonic()
            return _too_long(request, served.context)
        entry = await endpoint.send(call)
        entry.context = served.context
        return entry

    async def aclose(self) -> None:
        await self._resources.aclose()

    async def _endpoint(self, request: Request) -> Endpoint:
        model = request.model
        async with self._starting[model.name]:
            self._stops.check(request)
            if model.name not in self._open:
                self._open[model.name] = endpoint = await self._connect(model)
                self._resources.push_async_callback(endpoint.aclose)
            return self._open[model.name]

    async def _connect(self, model: ResolvedModel) -> Endpoint:
        base_url, name = model.settings.base_url, model.settings.model
        if not (base_url and name):
            served = await self._local_server.serve(model.settings)
            base_url, name = served.base_url, served.name
        return Endpoint(model, base_url, name, self._budget, self._stops, self._reporter)

    @cached_property
    def _local_server(self) -> "LocalServer":
        from proofmill.llm.local.server import LocalServer

        local_models = [model for model in self._models.values() if model.local]
        server = LocalServer(self._root, self._cache_dir, local_models, self._reporter)
        self._resources.push_async_callback(server.aclose)
        return server


def _too_long(request: Request, context: int) -> Entry:
    body = json.dumps({"error": f"the prompt exceeds the context of {context:,} tokens"})
    identity = request.model.identity
    return Entry(key=request.key, body=body, seconds=None, identity=identity, verdict="too_long")
