"""The flow that brings a workspace up to date."""

import asyncio
import re
from typing import Any

from prefect import flow, get_client, get_run_logger
from prefect.artifacts import acreate_table_artifact
from prefect.client.schemas.filters import FlowRunFilter, FlowRunFilterId
from prefect.client.schemas.objects import State
from prefect.context import FlowRunContext
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogHandler
from prefect.settings import PREFECT_API_URL, temporary_settings
from prefect.states import Cancelled, Completed, Failed

from proofmill.engine.run import Run, Summary
from proofmill.errors import UserError, plural
from proofmill.toolchain.interrupts import finishes
from proofmill.toolchain.prefect_server import PrefectServer

from .tasks import Tasks

INTERRUPTED = "Interrupted; every reply received is kept."
_RECORDING_POLLS = 50


def run_flow(run: Run, server: PrefectServer) -> None:
    with temporary_settings({PREFECT_API_URL: server.api_url}):
        scheduled = FlowRunContext.get() is not None
        asyncio.run(_join_flow(run) if scheduled else _run_flow(run, server))


async def _run_flow(run: Run, server: PrefectServer) -> None:
    await check_reachable()
    tasks = Tasks(run.workspace.root.name)

    @flow(name="proofmill", flow_run_name=run.manifest.run_id, persist_result=False)
    async def pipeline() -> State[Any]:
        if not await finishes(run.bring_up_to_date(tasks.execute)):
            return Cancelled(message=INTERRUPTED)
        run.publish()
        return await conclude(run.summary)

    state = await pipeline(return_state=True)
    await _flush()
    if state.is_cancelled():
        raise KeyboardInterrupt
    if server.private:
        await _wait_until_recorded(state, tasks.count)
    if run.manifest.finished_at is None:
        await state.aresult()  # Raises what ended the flow.


async def _join_flow(run: Run) -> None:
    """A schedule has begun the flow run, and will conclude it. The tasks go straight into it."""
    finished = await finishes(run.bring_up_to_date(Tasks(run.workspace.root.name).execute))
    await _flush()
    if not finished:
        raise KeyboardInterrupt
    run.publish()


async def conclude(summary: Summary) -> State[Any]:
    """Attach the headline tables to the flow run. It fails when `proofmill run` would."""
    for title, answer in summary.headlines.items():
        key = re.sub(r"[^a-z0-9]+", "-", title.partition(":")[0].lower())
        rows = [{name: _plain(value) for name, value in row.items()} for row in answer.records()]
        await acreate_table_artifact(rows, key=key, description=title)
    if summary.exit_status == 0:
        return Completed()
    problems = [str(problem) for problem in summary.problems if not problem.warning]
    reasons = [*summary.errors, *problems[:1]]
    if summary.regressions:
        found = plural(len(summary.regressions), "significant regression")
        reasons.append(f"The gate found {found}; see `proofmill compare`.")
    for reason in reasons:
        get_run_logger().error("%s", reason)
    return Failed(message=" ".join([f"The run is {summary.manifest.status}.", *reasons[:1]]))


async def _flush() -> None:
    await APILogHandler.aflush()
    await EventsWorker.drain_all()  # type: ignore[misc]


def _plain(value: object) -> object:
    return value if isinstance(value, int | float | str | None) else str(value)


async def check_reachable() -> None:
    async with get_client() as client:
        if await client.api_healthcheck() is not None:
            raise UserError(
                "The Prefect server at PREFECT_API_URL does not answer. Start it, or unset the "
                "variable to have a private one started."
            )


async def _wait_until_recorded(state: State[Any], expected: int) -> None:
    """Task runs reach the database in the background, and stopping the server would lose them."""
    flow_run_id = state.state_details.flow_run_id
    this_run = FlowRunFilter(id=FlowRunFilterId(any_=[flow_run_id] if flow_run_id else []))
    async with get_client() as client:
        for _ in range(_RECORDING_POLLS):
            recorded = await client.read_task_runs(flow_run_filter=this_run)
            ended = [each for each in recorded if each.state and each.state.is_final()]
            if len(ended) >= min(expected, 200):  # One page of results holds 200.
                return
            await asyncio.sleep(0.1)
