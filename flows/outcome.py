"""How the outcome of a run becomes the final state of its flow run."""

import re
from collections.abc import Callable
from typing import Any
from uuid import UUID

from prefect import State, get_client, get_run_logger
from prefect.artifacts import create_table_artifact
from prefect.runtime import flow_run
from prefect.states import Cancelled, Completed, Failed

from proofmill.engine.run import Summary
from proofmill.errors import UserError, plural


def state_of(run_once: Callable[[], Summary]) -> State[Any]:
    """Call `run_once`, and name the current flow run after it. Bad input gets no traceback."""
    try:
        summary = run_once()
    except (UserError, OSError) as error:
        get_run_logger().error("%s", error)
        return Failed(message=str(error))
    with get_client(sync_client=True) as client:
        client.set_flow_run_name(UUID(flow_run.id), summary.manifest.run_id)
    return conclude(summary)


def conclude(summary: Summary) -> State[Any]:
    """Attach the headline tables to the flow run, which fails when `proofmill run` would."""
    for title, answer in summary.headlines.items():
        key = re.sub(r"[^a-z0-9]+", "-", title.partition(":")[0].lower())
        rows = [{name: _plain(value) for name, value in row.items()} for row in answer.records()]
        create_table_artifact(rows, key=key, description=title)
    logger = get_run_logger()
    for warning in (*(each for each in summary.problems if each.warning), *summary.warnings):
        logger.warning("%s", warning)
    if summary.exit_status == 0:
        return Completed(data=summary.manifest.run_id)
    problems = [str(problem) for problem in summary.problems if not problem.warning]
    reasons = [*summary.errors, *problems[:1]]
    if summary.regressions:
        found = plural(len(summary.regressions), "significant regression")
        reasons.append(f"The gate found {found}; see `proofmill compare`.")
    for reason in reasons:
        logger.error("%s", reason)
    return Failed(message=" ".join([f"The run is {summary.manifest.status}.", *reasons[:1]]))


def interrupted() -> State[Any]:
    return Cancelled(message="Interrupted; every reply received is kept.")


def _plain(value: object) -> object:
    return value if isinstance(value, int | float | str | None) else str(value)
