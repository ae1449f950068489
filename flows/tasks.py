"""Each stale stage as a Prefect task that materializes its tables as assets."""

import re
from typing import Any

from prefect import get_run_logger
from prefect.assets import materialize
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State

from proofmill.engine.engine import Produce
from proofmill.engine.fingerprints.staleness import Work
from proofmill.engine.graph import Stage
from proofmill.errors import UserError
from proofmill.extend.job import Produced
from proofmill.warehouse.manifest import StageId


class Tasks:
    def __init__(self, workspace_name: str) -> None:
        self._workspace_name = workspace_name
        self.count = 0

    async def execute(self, work: Work, produce: Produce) -> Produced:
        step = work.step
        if isinstance(step, Stage):
            gives = [self._asset(table.name, step.id) for table in step.outputs]
            takes = [self._asset(table.name, stage) for stage, table in step.inputs]
        else:
            gives = [self._asset(step.name, work.id)]
            takes = [self._asset(name, work.id) for name in step.reads]

        @materialize(
            *gives,
            asset_deps=list(takes),
            name=work.id.stage,
            # Prefect formats the name, and braces may come from the user's file names.
            task_run_name=str(work.id).replace("{", "{{").replace("}", "}}"),
            retries=1,
            retry_condition_fn=_may_pass,
            cache_policy=NO_CACHE,
            persist_result=False,
        )
        async def stage() -> Produced:
            logger = get_run_logger()
            logger.info("Stale: %s.", work.reason)
            produced = await produce()
            if produced.missing:
                logger.warning("Partial: %d items or requests are missing.", produced.missing)
            return produced

        self.count += 1
        return await stage()

    def _asset(self, table: str, stage: StageId) -> str:
        parts = (self._workspace_name, table, stage.experiment, stage.model, stage.method)
        return "proofmill://" + "/".join(re.sub(r"[^\w.+-]", "_", p)[:80] for p in parts if p)


async def _may_pass(task: object, task_run: object, state: State[Any]) -> bool:
    """A crashed worker is worth another try; bad input or a full disk is not."""
    return not isinstance(await state.aresult(raise_on_failure=False), UserError | OSError)
