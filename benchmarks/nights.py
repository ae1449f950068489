"""A warehouse of many nightly runs: how fast it answers, and what a night adds to it."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import mean
from unittest import mock

from benchmarks.arena import Arena
from benchmarks.contenders import workspace
from benchmarks.measuring import InvalidRunError, bytes_in, output_of
from benchmarks.script import MODEL
from benchmarks.targets import ABOUT, Row, ceiling_row
from proofmill.progress import Reporter
from proofmill.toolchain.prefect_server import prefect_server
from tests.support.project import COMMAND, Project

WEEK = 7
_MAX_ARGUMENTS = 1_420
_MODELS = ["drifting", "steady", "old"]
_NEXT_TO_NOTHING = 0.05
_NEW_ITEMS = 3
_HEADLINE = "select model, method, n, overall_accuracy, ci_low, ci_high from logic_accuracy"
_TREND = """
    select started_at, overall_accuracy from history.logic_accuracy join runs using (run_id)
    where model = 'drifting' order by started_at
"""
_ANSWERS = "select count(*) as n, avg(correct::int) from logic_answers where status = 'ok'"
_THROUGH_THE_FILE = """
import sys, duckdb
print(duckdb.connect("warehouse/proofmill.duckdb", read_only=True).sql(sys.argv[1]).fetchall())
"""


def nights(arena: Arena) -> Iterator[Row]:
    """Real runs of three models on 1,420 arguments, with one-word replies, made in one process.

    One model changes each week. Queries are timed as in `start_up.py`. An unchanged night may add
    up to 5% of the bytes of a changed one.
    """
    workload = arena.workload(min(arena.size, _MAX_ARGUMENTS), "naive")
    project = workspace(arena.new_folder(), workload, arena.endpoint.url, _MODELS)
    with _one_server(arena):
        added = []
        for night in range(arena.nights):
            project.config["models.drifting"]["model"] = f"drifting-{night // WEEK}"
            before = bytes_in(project.root / "warehouse")
            _run_night(project, night)
            added.append(bytes_in(project.root / "warehouse") - before)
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


def growing(arena: Arena) -> Iterator[Row]:
    """As `nights`, but with one model, and each night adds three arguments.

    `proofmill.duckdb` is opened by a new Python process, whose start is counted. The files that are
    counted are the Parquet files that `cache prune --keep-runs 1` leaves.
    """
    workload = arena.workload(min(arena.size, _MAX_ARGUMENTS), "naive")
    additions, folder = workload.additions(arena.nights - 1, _NEW_ITEMS), arena.new_folder()
    arena.endpoint.take_tally()
    with _one_server(arena):
        for night, new in enumerate([workload, *additions]):
            workload = workload + new if night else new
            _run_night(workspace(folder, workload, arena.endpoint.url, [MODEL]), night)
            new.check_requests(f"Night {night + 1}", arena.endpoint.take_tally())
    arena.proofmill.check_answers(folder, workload)

    name = f"{arena.nights} nights that add {_NEW_ITEMS} items"
    ways = {
        "`sql`": [COMMAND, "sql", "--format", "csv"],
        "`proofmill.duckdb`": [sys.executable, "-c", _THROUGH_THE_FILE],
    }
    for what, query in (("a headline query", _HEADLINE), ("a query of all answers", _ANSWERS)):
        for way, command in ways.items():
            wall = arena.wall_seconds([*command, query], folder)
            if not re.search(rf"(?<![\d.]){workload.size},", output_of(folder)):
                raise InvalidRunError(f"Through {way}, {what} gave:\n{output_of(folder)}")
            yield ceiling_row(f"{name}: {what}, through {way}", wall, 1, "s")
    afresh = arena.run(arena.proofmill, workload, arena.endpoint).folder
    grown, fresh = (_files_of_the_newest_run(arena, each) for each in (folder, afresh))
    measure = f"{name}: the newest run's files, against a run from nothing"
    yield Row(measure, f"{grown:,} against {fresh:,}", grown / fresh, "at most", ABOUT)


@contextmanager
def _one_server(arena: Arena) -> Iterator[None]:
    """The nights share this process and one Prefect server, which spares each its start."""
    with (
        mock.patch.dict(os.environ, PROOFMILL_HOME=str(arena.proofmill.home), PREFECT_API_URL=""),
        prefect_server(Reporter()) as server,
    ):
        os.environ["PREFECT_API_URL"] = server.api_url
        yield


def _run_night(project: Project, night: int) -> None:
    finished = project.call("run")
    if finished.status:
        raise InvalidRunError(f"Night {night + 1} failed:\n{finished.err}")
    if night % (4 * WEEK) == 0:
        print(f"Night {night + 1}", file=sys.stderr)


def _files_of_the_newest_run(arena: Arena, folder: Path) -> int:
    arena.offline(folder, "cache", "prune", "--keep-runs", "1", "--yes")
    return len(list(folder.glob("warehouse/**/*.parquet")))
