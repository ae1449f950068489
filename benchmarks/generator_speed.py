"""How long `generate` takes."""

from collections.abc import Iterator
from time import process_time

from benchmarks.arena import Arena
from benchmarks.targets import Row, ceiling_row
from proofmill.studies.logic.datasets.chains.generator import generate
from proofmill.studies.logic.settings import Generate


def speed(arena: Arena) -> Iterator[Row]:
    started = process_time()
    made = list(generate(Generate(depths=[12], per_depth=1_000), "0"))
    measure = f"Making and certifying {len(made):,} problems of depth 12, CPU"
    yield ceiling_row(measure, process_time() - started, 30, "s")
