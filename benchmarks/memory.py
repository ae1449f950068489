"""The peak memory of `run`, `plan` and `report`, where replies are long."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.arena import STEP, Arena
from benchmarks.measuring import InvalidRunError, output_of
from benchmarks.script import MODEL
from benchmarks.targets import Row, ceiling_row
from benchmarks.workload import Workload

_CEILING_GB = 0.8


def memory(arena: Arena) -> Iterator[Row]:
    """Peak memory at 14,200 and at 142,000 requests, with replies of 8 kB.

    `report` is tried once. `plan` is tried once with nothing cached, and once with every reply
    cached but no warehouse, since it has most to do in those states. The larger figure counts.
    """
    usual = arena.workload(arena.size, "cot")
    with arena.folder(arena.last_cold(arena.proofmill, usual).folder) as copy:  # Rows share it.
        yield from _peaks(arena, usual, copy)
    large = arena.workload(arena.size * STEP, "cot")
    folder = arena.last_cold(arena.proofmill, large).folder
    try:
        yield from _peaks(arena, large, folder)
    finally:
        shutil.rmtree(folder)


def _peaks(arena: Arena, workload: Workload, folder: Path) -> Iterator[Row]:
    """`folder` holds a whole run, and loses its warehouse."""

    def row(command: str, peak: float, beside: str = "") -> Row:
        measure = f"{workload.size:,} replies of 8 kB: peak memory of `{command}`"
        return ceiling_row(measure, peak / 1e9, _CEILING_GB, "GB", beside)

    yield row("run", arena.cold(arena.proofmill, workload).peak_bytes)
    yield row("report", arena.offline(folder, "report").peak_bytes)
    if MODEL not in (folder / "report.html").read_text("utf-8"):
        raise InvalidRunError("The report does not name the model.")
    shutil.rmtree(folder / "warehouse")
    cached = _plan(arena, folder, to_send=0, cached=workload.size)
    with arena.folder() as empty:
        arena.proofmill.prepare(empty, workload, arena.endpoint.url)
        cold = _plan(arena, empty, to_send=workload.size, cached=0)
    both = f"{cold / 1e9:.3g} GB with no reply cached, {cached / 1e9:.3g} GB with all"
    yield row("plan", max(cold, cached), both)


def _plan(arena: Arena, folder: Path, *, to_send: int, cached: int) -> float:
    usage = arena.offline(folder, "plan", "--format", "json")
    output = f"\n{output_of(folder)}"
    plan, _ = json.JSONDecoder().raw_decode(output, output.index("\n{") + 1)  # After its progress
    found = plan["requests"], sum(stage["cache_hits"] for stage in plan["stages"])
    if found != (to_send, cached):
        raise InvalidRunError(f"The plan counts {found[0]} requests and {found[1]} cached replies.")
    return usage.peak_bytes
