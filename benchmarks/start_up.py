"""The wall time of commands that should answer at once."""

import sys
from collections.abc import Iterator

from benchmarks.arena import Arena
from benchmarks.targets import Row, ceiling_row
from tests.support.project import COMMAND


def commands(arena: Arena) -> Iterator[Row]:
    """Wall time, as the median of nine. The query reads `logic_accuracy` after the cold run."""
    folder = arena.last_cold(arena.proofmill, arena.workload(arena.size, "naive")).folder
    bare = arena.wall_seconds([sys.executable, "-c", "pass"], folder)
    for measure, arguments, ceiling in (
        ("`--help`", ["--help"], 0.3),
        ("A small `sql` query", ["sql", "select model, overall_accuracy from logic_accuracy"], 0.7),
    ):
        wall = arena.wall_seconds([COMMAND, *arguments], folder)
        yield ceiling_row(measure, wall, ceiling, "s", f"`python -c pass` takes {bare:.3f} s")
