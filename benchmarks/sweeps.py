"""Workspaces of several cells or repeats, and the row for a sweep of hundreds."""

import math
from collections.abc import Iterator
from pathlib import Path

from benchmarks.arena import Arena
from benchmarks.contenders import workspace
from benchmarks.measuring import Usage, median_usage, output_of, tries_for
from benchmarks.script import MODEL
from benchmarks.targets import Row, cpu_row
from benchmarks.workload import CONCURRENCY, Workload
from tests.support.project import Project

_LARGEST_SWEEP = 256
_ITEMS_A_CELL = 2


def cells(arena: Arena) -> Iterator[Row]:
    """A sweep of 500 seeds (`--cells`) on two arguments, against one cell on 1,000.

    Replies have 8 kB. Lines are counted on both streams, with no terminal.
    """
    requests = _ITEMS_A_CELL * arena.cells
    few, every = arena.workload(_ITEMS_A_CELL, "cot"), arena.workload(requests, "cot")
    with arena.folder() as folder:
        _sweep(folder, few, arena.endpoint.url, arena.cells, 1).save()
        arena.offline(folder, "plan")
        planned = output_of(folder).count("\n")
    many, one = [], []
    while not many or len(many) < tries_for(many[0]):
        with arena.folder() as folder:
            many.append(run_sweep(arena, folder, few, models=arena.cells))
            printed = output_of(folder).count("\n")
        with arena.folder() as folder:
            one.append(run_sweep(arena, folder, every))
    measure = f"{arena.cells:,} cells with {requests:,} requests in all, CPU, against one cell"
    lines = f"`plan` prints {planned:,} lines and `run` {printed:,}"
    yield cpu_row(measure, median_usage(many), median_usage(one), "at most", 2, lines)


def run_sweep(
    arena: Arena,
    folder: Path,
    workload: Workload,
    *,
    models: int = 1,
    repeats: int = 1,
    held: int = 0,
) -> Usage:
    """A checked run, in a folder that already has `held` answers to each item."""
    usage, tally = arena.run_project(_sweep(folder, workload, arena.endpoint.url, models, repeats))
    workload.check_requests(arena.proofmill.name, tally, models * repeats - held)
    arena.proofmill.check_answers(folder, workload, cells=models, repeats=repeats)
    return usage


def _sweep(folder: Path, workload: Workload, url: str, models: int, repeats: int) -> Project:
    """The models differ in their seed. They sample, so no two replies are the same."""
    names = [f"swept{number}" for number in range(math.ceil(models / _LARGEST_SWEEP))]
    project = workspace(folder, workload, url, names)
    for number, name in enumerate(names):
        project.config[f"models.{name}"] |= {
            "model": MODEL,
            "concurrency": CONCURRENCY // len(names),
            "params": {"temperature": 1},
            "sweep": {"seed": list(range(number, models, len(names)))},
        }
    project.config["logic.bench"]["repeats"] = repeats
    return project
