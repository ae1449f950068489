"""Tries a workspace's stages without sending anything or taking the lock."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from proofmill.engine.engine import Engine, ask_part
from proofmill.engine.fingerprints.staleness import Work
from proofmill.engine.graph import Graph, Stage
from proofmill.engine.ledger import Ledger
from proofmill.engine.pieces import Part, joined
from proofmill.engine.tasks import Tasks
from proofmill.extend.job import Job, compute
from proofmill.extend.stage import AskStage, ComputeStage
from proofmill.llm.asking import Asker
from proofmill.llm.batch.journal import Journal
from proofmill.llm.gateway import Gateway
from proofmill.llm.prompts import Prompts
from proofmill.llm.reply import together
from proofmill.warehouse.manifest import StageId
from proofmill.warehouse.store import Store
from proofmill.workspace import Workspace

T = TypeVar("T")


class ScratchRun:
    """A run in which stages that ask models, and those after them, write to a scratch folder."""

    def __init__(self, workspace: Workspace, graph: Graph, gateway: Gateway, scratch: Store):
        self.workspace = workspace
        self.graph = graph
        self.gateway = gateway
        self.ledger = Ledger(workspace, graph, planning=True)
        self.leading_to_models = _leading_to_models(graph.stages)
        """The stages that ask a model, and all that they are made from."""
        orders = Journal(workspace.cache_dir).orders()
        self.in_batches = {key for order in orders for key in order.requests}
        """The keys of the requests in running batches, which the next run only collects."""
        self._scratch = scratch

    async def read_sources(self, stages: Sequence[Stage]) -> None:
        """Really run those that come before any reply, and store them for the run to reuse."""
        engine = Engine(self.workspace, self.graph, self.ledger, self.gateway, Tasks())
        await engine.run_stages(_before_any_reply(stages))

    def compute(self, stage: ComputeStage, work: Work) -> None:
        parts = self._parts(stage, work)
        for part in parts:
            part.produced = part.produced or compute(stage.function, part.job)
        self.ledger.assume(work, joined(stage.outputs, parts).files)

    async def ask(self, stage: AskStage, work: Work, asker: Asker) -> None:
        async def ask(part: Part) -> None:
            part.produced = part.produced or await ask_part(stage, part, asker)

        await together(map(ask, parts := self._parts(stage, work)))
        self.ledger.assume(work, joined(stage.outputs, parts).files)

    def _parts(self, stage: AskStage | ComputeStage, work: Work) -> list[Part]:
        """Pieces that the warehouse has are reused, as they would be in a run."""
        inputs = {
            table: [self._path(table.name, content) for content in contents]
            for table, contents in work.inputs.items()
        }
        folder, prompts = self._scratch.folder, Prompts(stage.prompts)
        job = Job(stage.id, folder, inputs, stage.outputs, stage.files, prompts)
        return self.ledger.pieces.split(stage, work, job)

    def _path(self, table: str, content: str) -> Path:
        scratch = self._scratch.path(table, content)
        return scratch if scratch.exists() else self.workspace.store.path(table, content)


def in_scratch(workspace: Workspace, graph: Graph, use: Callable[[ScratchRun], Awaitable[T]]) -> T:
    """Return what `use` makes of a new scratch run, whose folder is then removed."""
    workspace.store.prepare()

    async def with_gateway(scratch: Store) -> T:
        async with Gateway(
            workspace.root, workspace.cache_dir, graph.config.models, workspace.reporter
        ) as gateway:
            return await use(ScratchRun(workspace, graph, gateway, scratch))

    with TemporaryDirectory(prefix="proofmill-plan-") as folder:
        return asyncio.run(with_gateway(Store(Path(folder))))


def _before_any_reply(stages: Sequence[Stage]) -> list[Stage]:
    """A file of replies is read like any source, but scoring it is left to the run."""
    found: dict[StageId, Stage] = {}
    for stage in stages:
        earlier = (each.stage for each in stage.inputs)
        if isinstance(stage, ComputeStage) and all(e in found and not e.model for e in earlier):
            found[stage.id] = stage
    return list(found.values())


def _leading_to_models(stages: Sequence[Stage]) -> set[StageId]:
    found = {stage.id for stage in stages if isinstance(stage, AskStage)}
    for stage in reversed(stages):
        if stage.id in found:
            found.update(output.stage for output in stage.inputs)
    return found
