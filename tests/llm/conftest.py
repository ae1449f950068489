import asyncio

import pytest

from proofmill.config.settings import Model
from proofmill.llm.cell import Call, CellMonitor
from proofmill.llm.gateway import Gateway
from proofmill.llm.http import pacing
from proofmill.llm.identity import resolve
from proofmill.llm.reply import RequestFailed, user
from proofmill.llm.request import Request
from proofmill.progress import Meter, Reporter
from tests.support.model_server import ModelServer, prompt_of


class Bench(Reporter):
    """A scripted server and a cache. Each `run` has a gateway and a meter of its own."""

    def __init__(self, folder, server):
        self.folder = folder
        self.server = server
        self.warnings = []
        self.models = {}
        self.options = {}

    def warn(self, message):
        self.warnings.append(message)

    def request(self, prompt="hi", *, name="m", repeat=1, **settings):
        model = Model(**{"base_url": self.server.url, "model": name, **settings})
        self.models[name] = model
        resolved = resolve(name, model, self.folder, self.folder, None)
        return Request(resolved, user(prompt), {}, repeat, 0)

    def script(self, *answers):
        """Give these answers in turn, and the last one from then on."""
        left = list(answers)
        self.server.script = lambda body: left.pop(0) if len(left) > 1 else left[0]

    def play(self, scenario):
        async def within_gateway():
            self.meter = Meter("test")
            self.cell, self.failed = CellMonitor(self.meter), 0
            self.gateway = Gateway(self.folder, self.folder, self.models, self, **self.options)
            self.spending = self.gateway.spending
            async with asyncio.timeout(120), self.gateway:
                return await scenario()

        return asyncio.run(within_gateway())

    async def fetch(self, request):
        try:
            return await self.gateway.fetch(Call(request, self.cell, prompt_of(vars(request))))
        except RequestFailed as error:
            self.failed += 1
            return error

    def run(self, *requests):
        return self.play(lambda: asyncio.gather(*map(self.fetch, requests)))

    def ask(self, prompt="hi", **settings):
        return self.run(self.request(prompt, **settings))[0]


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.setattr(pacing, "FIRST_BACKOFF", 0.001)
    with ModelServer(lambda body: f"re: {prompt_of(body)}") as server:
        yield Bench(tmp_path, server)
