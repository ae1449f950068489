"""Sends each request to its model's endpoint, or to the embedded server."""

import json
import time
from functools import cached_property
from typing import TYPE_CHECKING

from proofmill.config.sweeps import section_of
from proofmill.llm.cell import Call
from proofmill.llm.context import RunContext
from proofmill.llm.http.endpoint import Endpoint
from proofmill.llm.identity import ResolvedModel
from proofmill.llm.responses.entry import CacheEntry

if TYPE_CHECKING:
    from proofmill.llm.local.server import LocalServer


class Endpoints:
    """A run's endpoints, one for each model. Each is opened when it is first needed."""

    def __init__(self, run: RunContext) -> None:
        self._run = run
        self._open: dict[str, Endpoint] = {}

    async def send(self, call: Call) -> CacheEntry:
        request, model = call.request, call.request.model
        self._run.stops.check(request)
        if model.settings.base_url and model.settings.model:
            endpoint = self._endpoint(model, model.settings.base_url, model.settings.model)
            return await endpoint.send(call)
        served = await self._local_server.serve(model.settings)
        if not await self._local_server.fits(served, request.messages):
            call.sent_at = time.monotonic()
            error = f"the prompt exceeds the context of {served.context:,} tokens"
            body, identity = json.dumps({"error": error}), model.identity
            return CacheEntry(
                key=request.key, body=body, seconds=None, identity=identity, verdict="too_long"
            )
        entry = await self._endpoint(model, served.base_url, served.name).send(call)
        entry.context = served.context
        return entry

    def _endpoint(self, model: ResolvedModel, base_url: str, served_name: str) -> Endpoint:
        section = section_of(model.name, model.settings)  # A sweep's models share their limits.
        if section not in self._open:
            self._open[section] = Endpoint(model, base_url, served_name, self._run)
        return self._open[section]

    @cached_property
    def _local_server(self) -> "LocalServer":
        from proofmill.llm.local.server import LocalServer

        run = self._run
        server = LocalServer(run.root, run.cache_dir, run.models.values(), run.reporter)
        run.resources.push_async_callback(server.aclose)
        return server
