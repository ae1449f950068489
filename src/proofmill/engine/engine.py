"""Carries out stale steps, each as soon as its inputs are there."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager, nullcontext
from functools import partial

from proofmill.engine.fingerprints.last_calls import lone_failures
from proofmill.engine.fingerprints.staleness import Step, Work, id_of
from proofmill.engine.graph import Graph, Stage
from proofmill.engine.ledger import INPUT_FAILED, Ledger
from proofmill.engine.workers import shards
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
from proofmill.warehouse.sql.selects import Select
from proofmill.workspace import Workspace

Produce = Callable[[], Awaitable[Produced]]
Execute = Callable[[Work, Produce], Awaitable[Produced]]
"""Wraps the making of one step's output; the flow makes a Prefect task of it."""


class _NothingCached(UserError):
    """Offline, a cell has no reply at all. That fails the run, but no input is bad."""


def failure_message(stage: StageId, error: Exception) -> str:
    return str(error) if isinstance(error, UserError) else f"{stage} failed: {error!r}"


def directly(work: Work, produce: Produce) -> Awaitable[Produced]:
    return produce()


class Engine:
    """Runs the graph's stale steps, and records each outcome in the ledger."""

    def __init__(
        self, workspace: Workspace, graph: Graph, ledger: Ledger, gateway: Gateway
    ) -> None:
        self._workspace = workspace
        self._store = workspace.store
        self._reporter = workspace.reporter
        self._graph = graph
        self._ledger = ledger
        self._gateway = gateway
        self._local = LocalWorkers(workspace.reporter)
        self._cluster: Workers | None = None
        self.bad_input = False
        self.requests_missing = 0

    async def bring_up_to_date(self, execute: Execute) -> None:
        await self.run_stages(self._graph.stages, execute)
        for select in self._ledger.unsettled_selects():
            await self._settle(select, execute)

    async def run_stages(self, stages: Sequence[Stage], execute: Execute) -> None:
        settled = {stage.id: asyncio.Event() for stage in stages}

        async def in_turn(stage: Stage) -> None:
            for earlier in (*self._graph.needs(stage), *self._rivals_for_the_cpu(stage)):
                await settled[earlier].wait()
            await self._settle(stage, execute)
            settled[stage.id].set()

        try:
            await together(in_turn(stage) for stage in stages)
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

    async def _settle(self, step: Step, execute: Execute) -> None:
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
                files, missing = await execute(work, partial(self._produce, work))
            ledger.record(work, files, missing, round(time.monotonic() - started, 3))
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

    def _turn_of(self, step: Step) -> AbstractAsyncContextManager[None]:
        """A stage waits for its worker before it becomes a task, since there may be thousands."""
        if not isinstance(step, ComputeStage) or step.split_by:
            return nullcontext()
        return self._workers_for(step).room.taken(step.memory)

    async def _produce(self, work: Work) -> Produced:
        step, store = work.step, self._store
        inputs = {
            table: [store.path(table.name, content) for content in contents]
            for table, contents in work.inputs.items()
        }
        if isinstance(step, Select):
            return Produced(await asyncio.to_thread(step.build, store, inputs))

        job = Job(step.id, store.folder, inputs, step.outputs, step.files, Prompts(step.prompts))
        workers = self._workers_for(step)
        await workers.prepare(step)
        if isinstance(step, TrainStage):
            with self._metered(work) as meter:
                return await self._train(step, work, job, meter)
        if isinstance(step, AskStage):
            with self._metered(work) as meter:
                return await self._generate(step, work, job, meter)
        if step.split_by:
            return await self._compute_in_shards(step, step.split_by, work, job)
        with self._metered(work):
            return await workers.compute(step, job, work.ingredients)

    def _workers_for(self, stage: Stage) -> Workers:
        cluster = self._graph.config.nightly.cluster
        if not (cluster and suits_a_cluster(stage)):
            return self._local
        self._cluster = self._cluster or open_cluster(cluster.scheduler, self._reporter)
        return self._cluster

    def _metered(self, work: Work) -> AbstractContextManager[Meter]:
        return self._reporter.metering(str(work.id), work.reason)

    async def _compute_in_shards(
        self, stage: ComputeStage, column: str, work: Work, job: Job
    ) -> Produced:
        workers = self._workers_for(stage)
        if shards.count(job) == 1:
            async with workers.room.taken(stage.memory):
                with self._metered(work):
                    return await workers.compute(stage, job, work.ingredients)

        async def compute(shard: Job) -> Produced:
            async with workers.room.taken(stage.memory):
                produced = await workers.compute(stage, shard, work.ingredients)
            meter.sent = meter.done = meter.done + 1
            return produced

        with self._metered(work) as meter, shards.scratch_folder(job.warehouse) as folder:
            jobs = await asyncio.to_thread(shards.split, job, column, folder)
            meter.unit, meter.total = "shards", len(jobs)
            parts = await together(map(compute, jobs))
            return await asyncio.to_thread(shards.join, job, parts, folder)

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

    async def _generate(self, stage: AskStage, work: Work, job: Job, meter: Meter) -> Produced:
        if not self._gateway.offline:
            self._ledger.periods.hold(stage.id, work.models)
        last_failures = lone_failures(self._store, self._ledger.previous.get(stage.id))
        asker = Asker(self._gateway, work.models, meter, last_failures)
        tables = await stage.function(job, asker)
        self.requests_missing += len(asker.errors)
        if not (meter.cached or meter.sent):
            self._spare_last_result(work, len(asker.errors))
        if asker.errors and not any(name in self._gateway.stopped for name in stage.models):
            self._reporter.warn(f"{stage.id}: {asker.failure_summary()}")
        job.missing += len(asker.errors)
        return await asyncio.to_thread(job.store, {**tables, LLM_CALLS: asker.calls})

    def _spare_last_result(self, work: Work, missing: int) -> None:
        """An offline cell with no cached replies must not replace the last good result."""
        no_address = any(model.settings.is_offline for model in work.models)
        last = self._ledger.previous.get(work.id)
        if (no_address or self._gateway.offline) and last and last.missing < missing:
            advice = HOW_TO_IMPORT if no_address else "Run without --offline to send them."
            raise _NothingCached(
                f"{work.id}: the cache has no reply to its {plural(missing, 'request')}, so the "
                f"experiment keeps its last tables. {advice}"
            )
