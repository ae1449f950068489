"""Runs stale stages as Prefect tasks that materialize their tables as assets."""

import asyncio
import re
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any

from prefect import State, get_run_logger
from prefect.assets import materialize
from prefect.cache_policies import NO_CACHE
from prefect.context import AsyncClientContext

from proofmill.engine.fingerprints.staleness import Work
from proofmill.engine.graph import Stage
from proofmill.engine.run import Run
from proofmill.engine.tasks import Execute, Produce, Tasks
from proofmill.errors import UserError, plural
from proofmill.extend.job import Produced
from proofmill.toolchain.interrupts import run_interruptibly
from proofmill.warehouse.manifest import StageId

# A crashed worker is worth another try; bad input or a full disk is not.
_HOPELESS = (UserError, OSError)
_MAX_REASONS = 20


class StageTasks(Tasks):
    """The tasks of one run, which belong to the current flow run. `count` says how many began."""

    def __init__(self) -> None:
        self.count = 0
        self._workspace_name = ""

    def bring_up_to_date(self, run: Run) -> None:
        """Run the stale stages, and publish the run."""

        async def run_stages() -> None:
            async with AsyncClientContext():  # Otherwise each task opens a client of its own.
                await run.bring_up_to_date(self)

        self._workspace_name = run.workspace.root.name
        run_interruptibly(run_stages())
        run.publish()

    async def alone(self, work: Work, produce: Produce) -> Produced:
        async def stage() -> Produced:
            logger = get_run_logger()
            logger.info("Stale: %s.", work.reason)
            produced = await produce()
            if produced.missing:
                logger.warning("Partial: %d items or requests are missing.", produced.missing)
            return produced

        task = self._task(
            stage,
            work.id.stage,
            str(work.id),
            *self._assets(work, whole_experiment=False),
            retries=1,
            retry_condition_fn=_is_worth_retrying,
        )
        produced: Produced = await task()
        return produced

    @asynccontextmanager
    async def shared(self, name: str, experiment: str | None = None) -> AsyncIterator[Execute]:
        steps = _SharedSteps()
        running: list[asyncio.Task[Any]] = []

        def execute(work: Work, produce: Produce) -> Awaitable[Produced]:
            if not running:  # There is no task unless some step is stale.
                title = " ".join(filter(None, (name, experiment)))
                assets = self._assets(work, whole_experiment=True)
                task = self._task(steps.wait_and_report, name, title, *assets)
                running.append(asyncio.create_task(task(return_state=True)))
            return steps.carry_out(work, produce)

        try:
            yield execute
        except BaseException:
            for task in running:
                task.cancel()
            raise
        finally:
            steps.ended.set()
            await asyncio.gather(*running, return_exceptions=True)

    def _task(
        self,
        function: Callable[[], Awaitable[object]],
        name: str,
        title: str,
        gives: Sequence[str],
        takes: Sequence[str],
        **options: Any,
    ) -> Any:
        self.count += 1
        return materialize(
            *gives,
            asset_deps=[*takes],
            name=name,
            # Prefect formats the title, and braces may come from the user's file names.
            task_run_name=title.replace("{", "{{").replace("}", "}}"),
            cache_policy=NO_CACHE,
            persist_result=False,
            **options,
        )(function)

    def _assets(self, work: Work, *, whole_experiment: bool) -> tuple[list[str], list[str]]:
        """The keys of the tables that the step gives, and of those that it takes."""

        def key(table: str, stage: StageId) -> str:
            cell = () if whole_experiment else (stage.model, stage.method)
            return _asset_key(self._workspace_name, table, stage.experiment, *cell)

        if not isinstance(step := work.step, Stage):
            return [_asset_key(self._workspace_name, "marts")], []
        gives = [key(table.name, step.id) for table in step.outputs]
        return gives, [*dict.fromkeys(key(table.name, stage) for stage, table in step.inputs)]


class _SharedSteps:
    """The steps of one task. Each has its own second try, and one failure stops no other."""

    def __init__(self) -> None:
        self.ended = asyncio.Event()
        self._reasons: Counter[str] = Counter()
        self._errors: list[str] = []
        self._missing = 0

    async def carry_out(self, work: Work, produce: Produce) -> Produced:
        self._reasons[work.reason] += 1
        try:
            produced = await _tried_twice(produce)
        except Exception as error:
            self._errors.append(f"{work.id}: {error}")
            raise
        self._missing += produced.missing
        return produced

    async def wait_and_report(self) -> None:
        await self.ended.wait()
        logger = get_run_logger()
        for reason, count in self._reasons.most_common(_MAX_REASONS):
            logger.info("Stale (%s): %s.", plural(count, "stage"), reason)
        if self._missing:
            logger.warning("Partial: %d items or requests are missing.", self._missing)
        if self._errors:
            failed = plural(len(self._errors), "stage")
            raise UserError(f"{failed} failed; stage_runs lists them. First: {self._errors[0]}")


async def _tried_twice(produce: Produce) -> Produced:
    try:
        return await produce()
    except _HOPELESS:
        raise
    except Exception:
        return await produce()


def _asset_key(*parts: str | None) -> str:
    return "proofmill://" + "/".join(re.sub(r"[^\w.+-]", "_", p)[:80] for p in parts if p)


async def _is_worth_retrying(task: object, task_run: object, state: State[Any]) -> bool:
    return not isinstance(await state.aresult(raise_on_failure=False), _HOPELESS)
