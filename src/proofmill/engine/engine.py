"""Carries out stale steps, each as soon as its inputs are there.

A partial result stays stale, so the next run tries to complete it. If a stage fails outright, its
whole experiment keeps the tables of the last run, so that they always agree with each other.

`run --offline` needs no API key and starts no model. If replies are missing, it says how many each
stage lacks, publishes the rest as partial, and exits with 1. If a cell had results before and now
has no reply at all, as after a change of prompt, its experiment keeps its last tables instead.
"""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager, nullcontext
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TypeVar

from proofmill.engine.fingerprints.staleness import Step, Work, id_of
from proofmill.engine.graph import Graph, Stage
from proofmill.engine.last_calls import lone_failures, lost_replies, note_reused
from proofmill.engine.ledger import INPUT_FAILED, Ledger
from proofmill.engine.pieces import Part, joined
from proofmill.engine.tasks import MAX_LISTED, Execute, Tasks, is_small, kinds
from proofmill.engine.workers.cluster import open_cluster, suits_a_cluster
from proofmill.engine.workers.local import LocalWorkers, Workers
from proofmill.errors import UserError, plural
from proofmill.extend.job import Job, Produced
from proofmill.extend.stage import AskStage, ComputeStage, models_of
from proofmill.llm.asking import Asker
from proofmill.llm.gateway import HOW_TO_IMPORT, Gateway
from proofmill.llm.prompts import Prompts
from proofmill.llm.reply import together
from proofmill.llm.tables import LLM_CALLS
from proofmill.progress import Meter
from proofmill.training.stage import train
from proofmill.training.tuning import Session, TrainStage, folder_of
from proofmill.warehouse.manifest import StageId, StageRun
from proofmill.warehouse.schema import Table
from proofmill.warehouse.sql.builder import SelectBuilder
from proofmill.warehouse.sql.selects import Select
from proofmill.workspace import Workspace

T = TypeVar("T")


class _NothingCached(UserError):
    """Offline, a cell has no reply at all. That fails the run, but no input is bad."""


def failure_message(stage: StageId, error: Exception) -> str:
    return str(error) if isinstance(error, UserError) else f"{stage} failed: {error!r}"


async def _in_thread(function: Callable[[], T], *, unless: bool) -> T:
    """Long work must not hold up the requests. For brief work, a thread is too costly."""
    return function() if unless else await asyncio.to_thread(function)


async def ask_part(stage: AskStage, part: Part, asker: Asker) -> Produced:
    """Ask a piece, or a whole stage, and store its rows with those of its requests."""
    job = part.job
    async with asker.for_piece(part.rows) if job.piece else nullcontext(asker) as own:
        tables = await stage.function(job, own)
        job.missing += len(own.errors)
        store = partial(job.store, {**tables, LLM_CALLS: own.calls})
        return await _in_thread(store, unless=job.piece is not None)


class Engine:
    """Runs the graph's stale steps, and records each outcome in the ledger."""

    def __init__(
        self, workspace: Workspace, graph: Graph, ledger: Ledger, gateway: Gateway, tasks: Tasks
    ) -> None:
        self._tasks = tasks
        self._workspace = workspace
        self._store = workspace.store
        self._reporter = workspace.reporter
        self._graph = graph
        self._ledger = ledger
        self._gateway = gateway
        self._selects = SelectBuilder(workspace.store, graph.selects)
        self._local = LocalWorkers(workspace.reporter)
        self._cluster: Workers | None = None
        self.bad_input = False
        self.unanswered: set[object] = set()

    async def bring_up_to_date(self) -> None:
        await self.run_stages(self._graph.stages)
        async with self._tasks.shared("marts") as shared:
            for select in self._ledger.unsettled_selects():
                await self._settle(select, shared)
        self._selects.close()

    async def run_stages(self, stages: Sequence[Stage]) -> None:
        settled = {stage.id: asyncio.Event() for stage in stages}

        async def in_turn(stage: Stage, shared: Execute | None) -> None:
            for earlier in (*self._graph.needs(stage), *self._rivals_for_the_cpu(stage)):
                await settled[earlier].wait()
            await self._settle(stage, shared)
            settled[stage.id].set()

        async def run_kind(name: str, experiment: str | None, alike: Sequence[Stage]) -> None:
            many = len(alike) > MAX_LISTED
            async with self._tasks.shared(name, experiment) if many else nullcontext() as shared:
                await together(in_turn(stage, shared) for stage in alike)

        try:
            await together(run_kind(*kind, alike) for kind, alike in kinds(stages).items())
        finally:
            await self._local.close()
            if self._cluster:
                await self._cluster.close()

    def _rivals_for_the_cpu(self, stage: Stage) -> list[StageId]:
        """Trainings go one by one, and before local models: sharing cores slows both many times."""
        trainings = [each.id for each in self._graph.trainings.values()]
        if isinstance(stage, TrainStage):
            return trainings[: trainings.index(stage.id)]
        models = self._graph.config.models
        return trainings if any(models[name].local for name in models_of(stage)) else []

    async def _settle(self, step: Step, shared: Execute | None) -> None:
        ledger, stage_id = self._ledger, id_of(step)
        if stage_id in ledger.runs:
            return
        if not ledger.is_ready(step):
            ledger.record_failure(StageRun(id=stage_id, reused=False, reason=INPUT_FAILED))
            return
        if (work := ledger.assess(step)) is None:
            return
        started = time.monotonic()
        try:
            async with self._turn_of(step):
                started = time.monotonic()
                execute = shared if shared and self._is_small(work) else self._tasks.alone
                produced = await execute(work, partial(self._produce, work))
            ledger.record(work, produced, round(time.monotonic() - started, 3))
        except OSError:
            raise  # Such as a full disk, which no other stage would escape.
        except Exception as error:
            self.bad_input |= isinstance(error, UserError) and not isinstance(error, _NothingCached)
            message = failure_message(stage_id, error)
            seconds = time.monotonic() - started
            ledger.record_failure(
                StageRun(
                    id=stage_id, reused=False, reason=work.reason, seconds=seconds, error=message
                )
            )

    def _is_small(self, work: Work) -> bool:
        if not isinstance(work.step, Stage):
            return True
        sources = (file.path for file in work.step.files)
        return is_small(chain(sources, *self._input_paths(work).values()))

    def _input_paths(self, work: Work) -> dict[Table, list[Path]]:
        return {
            table: [self._store.path(table.name, content) for content in contents]
            for table, contents in work.inputs.items()
        }

    def _turn_of(self, step: Step) -> AbstractAsyncContextManager[None]:
        """A stage waits for its worker before it becomes a task, since there may be thousands."""
        if not isinstance(step, ComputeStage) or step.piecewise:
            return nullcontext()
        return self._workers_for(step).room.taken(step.memory)

    async def _produce(self, work: Work) -> Produced:
        step, store, inputs = work.step, self._store, self._input_paths(work)
        if isinstance(step, Select):
            built = await asyncio.to_thread(self._selects.build, step, inputs)
            return Produced({table: (content,) for table, content in built.items()})

        job = Job(step.id, store.folder, inputs, step.outputs, step.files, Prompts(step.prompts))
        workers = self._workers_for(step)
        await workers.prepare(step)
        if isinstance(step, TrainStage):
            with self._metered(work) as meter:
                return await self._train(step, work, job, meter)
        if isinstance(step, ComputeStage) and not step.piecewise:
            with self._metered(work):
                [produced] = await workers.compute(step, [job], work.ingredients)
            return produced
        split = partial(self._ledger.pieces.split, step, work, job)
        parts = await _in_thread(split, unless=self._is_small(work))
        with self._metered(work) as meter:
            if isinstance(step, AskStage):
                await self._generate(step, work, parts, meter)
            else:
                await self._compute_pieces(step, work, parts, meter)
        return joined(step.outputs, parts)

    def _workers_for(self, stage: Stage) -> Workers:
        cluster = self._graph.config.nightly.cluster
        if not (cluster and suits_a_cluster(stage)):
            return self._local
        self._cluster = self._cluster or open_cluster(cluster.scheduler, self._reporter)
        return self._cluster

    def _metered(self, work: Work) -> AbstractContextManager[Meter]:
        return self._reporter.metering(str(work.id), work.reason)

    async def _compute_pieces(
        self, stage: ComputeStage, work: Work, parts: Sequence[Part], meter: Meter
    ) -> None:
        workers, to_do = self._workers_for(stage), [part for part in parts if not part.reused]
        meter.unit, meter.total = "pieces", len(parts) if len(parts) > 1 else 0
        meter.cached = meter.done = len(parts) - len(to_do)

        async def compute(batch: Sequence[Part]) -> None:
            async with workers.room.taken(stage.memory):
                jobs = [part.job for part in batch]
                results = await workers.compute(stage, jobs, work.ingredients)
            for part, produced in zip(batch, results, strict=True):
                self._ledger.pieces.record(stage, part, produced)
            meter.sent += len(batch)
            meter.done += len(batch)

        size = workers.jobs_at_once
        await together(compute(to_do[at : at + size]) for at in range(0, len(to_do), size))

    async def _train(self, stage: TrainStage, work: Work, job: Job, meter: Meter) -> Produced:
        [tuned], workspace = work.models, self._workspace
        session = Session(
            base=self._graph.config.models[tuned.name],
            folder=folder_of(tuned),
            root=workspace.root,
            cache_dir=workspace.cache_dir,
            offline=self._gateway.offline,
            meter=meter,
            reporter=self._reporter,
        )
        return job.store(await train(job, session, stage.recipe))

    async def _generate(
        self, stage: AskStage, work: Work, parts: Sequence[Part], meter: Meter
    ) -> None:
        if not self._gateway.offline:
            self._ledger.periods.hold(stage.id, work.models)
            self._graph.item_periods.hold([stage.id.experiment])
        last_failures = lone_failures(self._store, self._ledger.previous.get(stage.id))
        asker = Asker(self._gateway, work.models, meter, last_failures)
        note_reused(self._store, parts, asker)
        to_do = [part for part in parts if not part.reused]
        meter.total += sum(part.rows for part in to_do)
        meter.reused = sum(part.rows for part in parts if part.reused)

        async def ask(part: Part) -> None:
            self._ledger.pieces.record(stage, part, await ask_part(stage, part, asker))

        await together(map(ask, to_do))
        self.unanswered |= asker.unanswered
        if not (meter.cached or meter.sent):
            self._spare_last_result(work, parts, len(asker.errors))
        if asker.errors and not any(name in self._gateway.stopped for name in stage.models):
            self._reporter.warn(f"{stage.id}: {asker.failure_summary()}")

    def _spare_last_result(self, work: Work, parts: Sequence[Part], missing: int) -> None:
        """An offline cell with no cached replies must not replace the last good result."""
        no_address = any(model.settings.is_offline for model in work.models)
        last = self._ledger.previous.get(work.id)
        if not ((no_address or self._gateway.offline) and last and last.missing < missing):
            return
        if not any(part.reused for part in parts) or lost_replies(self._store, last, parts):
            advice = HOW_TO_IMPORT if no_address else "Run without --offline to send them."
            raise _NothingCached(
                f"{work.id}: the cache has no reply to its {plural(missing, 'request')}, so the "
                f"experiment keeps its last tables. {advice}"
            )
