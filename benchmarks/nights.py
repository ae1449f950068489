"""A warehouse of many nightly runs: how fast it answers, and what a night adds to it."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from unittest import mock

from benchmarks.arena import Arena
from benchmarks.contenders import workspace
from benchmarks.measuring import InvalidRunError
from benchmarks.targets import Row, ceiling_row
from proofmill.progress import Reporter
from proofmill.toolchain.prefect_server import prefect_server
from tests.support.project import COMMAND, Project

WEEK = 7
_MAX_ARGUMENTS = 1_420
_MODELS = ["drifting", "steady", "old"]
_NEXT_TO_NOTHING = 0.05
_HEADLINE = "select model, method, n, overall_accuracy, ci_low, ci_high from logic_accuracy"
_TREND = """
    select started_at, overall_accuracy from history.logic_accuracy join runs using (run_id)
    where model = 'drifting' order by started_at
"""


def nights(arena: Arena) -> Iterator[Row]:
    workload = arena.workload(min(arena.size, _MAX_ARGUMENTS))
    project = workspace(arena.new_folder(), workload, arena.endpoint.url, _MODELS)
    # The nights share this process and one Prefect server, which spares each its start.
    with mock.patch.dict(os.environ, PROOFMILL_HOME=str(arena.proofmill.home), PREFECT_API_URL=""):
        with prefect_server(Reporter()) as server:
            os.environ["PREFECT_API_URL"] = server.api_url
            added = [_run_night(project, night) for night in range(arena.nights)]
        if (points := len(project.sql(_TREND))) != arena.nights:
            raise InvalidRunError(f"The trend has {points} points for {arena.nights} nights.")

    for name, query in (("a headline query", _HEADLINE), ("a trend over `history`", _TREND)):
        wall = arena.wall_seconds([COMMAND, "sql", query], project.root)
        yield ceiling_row(f"{arena.nights} nights: {name}", wall, 1, "s")
    changed = mean(added[WEEK::WEEK])
    unchanged = mean(size for night, size in enumerate(added) if night % WEEK)
    measure = f"{arena.nights} nights: what an unchanged one adds, against a changed one"
    values = f"{unchanged / 1e3:.1f} kB against {changed / 1e3:.0f} kB"
    yield Row(measure, values, unchanged / changed, "at most", _NEXT_TO_NOTHING)


def _run_night(project: Project, night: int) -> int:
    """The bytes that it adds to the warehouse. One model has a new version each week."""
    project.config["models.drifting"]["model"] = f"drifting-{night // WEEK}"
    before = _bytes_in(project.root / "warehouse")
    finished = project.call("run")
    if finished.status:
        raise InvalidRunError(f"Night {night + 1} failed:\n{finished.err}")
    if night % (4 * WEEK) == 0:
        print(f"Night {night + 1}", file=sys.stderr)
    return _bytes_in(project.root / "warehouse") - before


def _bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
