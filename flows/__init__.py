"""Prefect flows and tasks. `run_workspace` is public; see docs/how-to/nightly.md."""

from pathlib import Path
from typing import Any

from prefect import State, flow, get_run_logger

from proofmill.engine.run import Options, Summary
from proofmill.flows.outcome import state_of
from proofmill.flows.tasks import StageTasks
from proofmill.notify.runs import run_and_notify
from proofmill.progress import Reporter

__all__ = ["run_workspace"]


# A deployment stores the name of its flow's module, so this is defined where it is public.
@flow(name="proofmill", persist_result=False)
def run_workspace(
    path: str | Path,
    only: str | list[str] | None = None,
    budget: float | None = None,
    offline: bool = False,
) -> State[Any]:
    """Run what is stale in a workspace, and return the run's id. It fails if `proofmill run` would.

    Args:
        path: The folder with proofmill.toml.
        only: The experiments or studies to run. By default, all of them.
        budget: The most that the run may spend, in USD. By default, the config's budget.
        offline: Whether to answer from the cache alone.
    """
    names = [only] if isinstance(only, str) else only or []
    options = Options(names, budget=budget, offline=offline)

    def run_once() -> Summary:
        root = Path(path).expanduser()
        return run_and_notify(root, _FlowRunReporter(), options, StageTasks().bring_up_to_date)

    return state_of(run_once)


class _FlowRunReporter(Reporter):
    """A reporter that writes to the log of the current flow run."""

    def __init__(self) -> None:
        self._logger = get_run_logger()

    def note(self, message: str) -> None:
        self._logger.info("%s", message)

    def warn(self, message: str) -> None:
        self._logger.warning("%s", message)
