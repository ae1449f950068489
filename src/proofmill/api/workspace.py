"""A workspace, as a notebook or a script sees it."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from proofmill import workspace
from proofmill.api.child import call_in_child
from proofmill.api.results import Plan, Run
from proofmill.engine.run import Options
from proofmill.running import run_workspace
from proofmill.terminal.live import LogReporter, showing_progress
from proofmill.terminal.render import say_problems
from proofmill.warehouse.notices import warn_if_stale

if TYPE_CHECKING:
    import polars as pl

    from proofmill.report.parts import Chart


class Workspace:
    """A workspace to plan, run and query.

    Each call reads the config and the tables anew. Bad config or SQL raises `UserError`.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        folder = Path(path).expanduser()
        if folder.name == workspace.CONFIG_NAME:
            folder = folder.parent
        self._inner = workspace.Workspace(folder, LogReporter())

    def __repr__(self) -> str:
        return f"proofmill.open({str(self._inner.root)!r})"

    def plan(self, only: str | Sequence[str] = ()) -> Plan:
        """Work out what a run of these experiments or studies would send. The default is all."""
        return call_in_child(partial(_plan, self._inner.root, _names(only)))

    def run(
        self, only: str | Sequence[str] = (), *, budget: float | None = None, offline: bool = False
    ) -> Run:
        """Run what is stale, spending at most `budget` USD, or `offline` from the cache alone."""
        options = Options(_names(only), budget=budget, offline=offline)
        return call_in_child(partial(_run, self._inner.root, options))

    def sql(self, query: str, params: Sequence[object] = ()) -> "pl.DataFrame":
        """Return the rows of a DuckDB query. Each `?` in it takes one of `params`."""
        from proofmill.api.frames import query_frame  # Only a query needs Polars.

        snapshot = self._inner.snapshot()
        frame = query_frame(snapshot, query, params)
        warn_if_stale(snapshot, query)
        return frame

    def compare(self, *names: str, only: str | Sequence[str] = ()) -> "pl.DataFrame":
        """Return the rows of `proofmill compare --format json` for these names."""
        from proofmill.api.frames import nested_frame
        from proofmill.cli.commands.compare import compared

        return nested_frame(compared(self._inner, names, _names(only)))

    def figures(self) -> "dict[str, Chart]":
        """Return the Altair charts that `proofmill export figures` writes, by their names."""
        from proofmill.report.figures import figures  # Altair is slow to import.

        snapshot = self._inner.snapshot()
        warn_if_stale(snapshot)
        return figures(snapshot)


def _names(only: str | Sequence[str] | None) -> list[str]:
    return [only] if isinstance(only, str) else list(only or ())


def _plan(root: Path, only: Sequence[str]) -> Plan:
    from proofmill.engine.planner import make_plan  # Only the child process needs Polars.

    with showing_progress() as reporter:
        plan = make_plan(workspace.Workspace(root, reporter), only)
    say_problems([each for each in plan.problems if each.warning])
    return Plan._of(plan)


def _run(root: Path, options: Options) -> Run:
    with showing_progress() as reporter:
        summary = run_workspace(workspace.Workspace(root, reporter), options)
        for warning in summary.warnings:
            reporter.warn(warning)
    say_problems([each for each in summary.problems if each.warning])
    return Run._of(summary)
