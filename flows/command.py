"""The flow of `proofmill run`, on a server that may last no longer than the run."""

import time
from contextlib import ExitStack
from typing import Any

from prefect import State, flow, get_client
from prefect.client.schemas.filters import FlowRunFilter, TaskRunFilter
from prefect.client.schemas.objects import TERMINAL_STATES
from prefect.context import SyncClientContext
from prefect.events.worker import EventsWorker
from prefect.exceptions import TerminationSignal
from prefect.logging.handlers import APILogHandler
from prefect.settings import PREFECT_API_URL, temporary_settings

from proofmill.engine.run import Run
from proofmill.errors import UserError
from proofmill.flows.outcome import conclude, interrupted
from proofmill.flows.tasks import StageTasks
from proofmill.toolchain.prefect_server import PrefectServer

_RECORDING_POLLS = 50
_POLL_SECONDS = 0.2


def run_as_flow(run: Run, server: PrefectServer) -> None:
    """Bring the run up to date and publish it, in a new flow run on this server."""
    tasks = StageTasks()

    @flow(name="proofmill", flow_run_name=run.manifest.run_id, persist_result=False)
    def command() -> State[Any]:
        try:
            tasks.bring_up_to_date(run)
        except (KeyboardInterrupt, TerminationSignal):
            return interrupted()
        return conclude(run.summary)

    with temporary_settings({PREFECT_API_URL: server.api_url}), ExitStack() as stack:
        if not server.private:
            check_reachable()
        stack.enter_context(SyncClientContext())  # Otherwise each call opens a client of its own.
        state = command(return_state=True)
        # Prefect has no public way to flush these before the process ends, and by then a
        # private server is gone.
        APILogHandler().flush()
        EventsWorker.drain_all()
        if state.is_cancelled():
            raise KeyboardInterrupt
        if server.private and tasks.count:
            _wait_until_recorded(state, tasks.count)
        if run.manifest.finished_at is None:
            state.result()  # This raises the error that ended the flow.


def check_reachable() -> None:
    with get_client(sync_client=True) as client:
        if client.api_healthcheck() is not None:
            raise UserError(
                "The Prefect server at PREFECT_API_URL does not answer. Start it, or unset the "
                "variable to have a private one started."
            )


def _wait_until_recorded(state: State[Any], expected: int) -> None:
    """Task runs reach the database in the background, and stopping the server would lose them."""
    this_run = FlowRunFilter.model_validate({"id": {"any_": [state.state_details.flow_run_id]}})
    ended = TaskRunFilter.model_validate({"state": {"type": {"any_": list(TERMINAL_STATES)}}})
    with get_client(sync_client=True) as client:
        for _ in range(_RECORDING_POLLS):
            if client.read_task_runs(
                flow_run_filter=this_run, task_run_filter=ended, offset=expected - 1, limit=1
            ):
                return
            time.sleep(_POLL_SECONDS)
