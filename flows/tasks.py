"""Runs each stale stage as a Prefect task that materializes its tables as assets."""

import re
from functools import partial
from typing import TYPE_CHECKING, Any

from prefect import State, get_run_logger
from prefect.assets import materialize
from prefect.cache_policies import NO_CACHE
from prefect.context import AsyncClientContext

from proofmill.engine.fingerprints.staleness import Work
from proofmill.engine.graph import Stage
from proofmill.engine.run import Run
from proofmill.errors import UserError
from proofmill.extend.job import Produced
from proofmill.toolchain.interrupts import run_interruptibly
from proofmill.warehouse.manifest import StageId

if TYPE_CHECKING:  # These load Polars, which a run with nothing to do never needs.
    from proofmill.engine.engine import Produce
    from proofmill.extend.job import Produced


class StageTasks:
    """The tasks of one run, which belong to the current flow run. `count` says how many began."""

    def __init__(self) -> None:
        self.count = 0

    def bring_up_to_date(self, run: Run) -> None:
        """Run the stale stages, and publish the run."""

        async def run_stages() -> None:
            async with AsyncClientContext():  # Otherwise each task opens a client of its own.
                await run.bring_up_to_date(partial(self._execute, run.workspace.root.name))

        run_interruptibly(run_stages())
        run.publish()

    async def _execute(self, workspace_name: str, work: Work, produce: "Produce") -> "Produced":
        asset = partial(_asset_key, workspace_name)
        step = work.step
        if isinstance(step, Stage):
            gives = [asset(table.name, step.id) for table in step.outputs]
            takes = [asset(table.name, stage) for stage, table in step.inputs]
        else:
            gives = [asset(step.name, work.id)]
            takes = [asset(name, work.id) for name in step.reads]

        @materialize(
            *gives,
            asset_deps=list(takes),
            name=work.id.stage,
            # Prefect formats the name, and braces may come from the user's file names.
            task_run_name=str(work.id).replace("{", "{{").replace("}", "}}"),
            retries=1,
            retry_condition_fn=_is_worth_retrying,
            cache_policy=NO_CACHE,
            persist_result=False,
        )
        async def stage() -> "Produced":
            logger = get_run_logger()
            logger.info("Stale: %s.", work.reason)
            produced = await produce()
            if produced.missing:
                logger.warning("Partial: %d items or requests are missing.", produced.missing)
            return produced

        self.count += 1
        return await stage()


def _asset_key(workspace_name: str, table: str, stage: StageId) -> str:
    parts = (workspace_name, table, stage.experiment, stage.model, stage.method)
    return "proofmill://" + "/".join(re.sub(r"[^\w.+-]", "_", p)[:80] for p in parts if p)


async def _is_worth_retrying(task: object, task_run: object, state: State[Any]) -> bool:
    """A crashed worker is worth another try; bad input or a full disk is not."""
    return not isinstance(await state.aresult(raise_on_failure=False), UserError | OSError)
