"""What one more item, repeat, model or Lean file costs, past the fixed cost of a run.

The fixed cost is the median CPU time of a cold run of the same config on four items, or on one
theorem. Its tries alternate with the measured ones, since the difference of the two would otherwise
follow the machine's load. A cost past it is a difference of two medians, so noise can take a small
one below 0.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.arena import Arena
from benchmarks.contenders import workspace
from benchmarks.lean_traces import run_traces
from benchmarks.measuring import InvalidRunError, Usage, bytes_in, median_usage
from benchmarks.script import MODEL
from benchmarks.sweeps import run_sweep
from benchmarks.targets import ABOUT, Row
from benchmarks.workload import Workload

_HANDFUL = 4
_ITEM_TRIES = 9
_PART_TRIES = 5
_HELD = 3  # repeats, models or files that are there before
_PARTS_IN_SIZE = 5
_THEOREMS_IN_SIZE = 40  # A theorem takes eight requests, so a file has as many as a repeat.

Run = Callable[[Path], Usage]


def item(arena: Arena) -> Iterator[Row]:
    """Nine runs after the cold run with 8 kB replies, each with one more argument.

    The warehouse's growth is the median of the bytes that they add.
    """
    held, handful = arena.workload(arena.size, "cot"), arena.workload(_HANDFUL, "cot")
    cold = arena.cold(arena.proofmill, held)
    fixed, more, sizes = [], [], []
    with arena.folder(arena.last_cold(arena.proofmill, held).folder) as folder:
        before = bytes_in(folder / "warehouse")
        for new in held.additions(_ITEM_TRIES, 1):
            fixed.append(arena.run(arena.proofmill, handful, arena.endpoint).usage)
            held, size = held + new, bytes_in(folder / "warehouse")
            more.append(_add(arena, folder, held, new))
            sizes.append(bytes_in(folder / "warehouse") - size)
    name = f"One more item on {arena.size:,}"
    measure = f"{name}: CPU past the fixed cost, against a cold run's"
    yield _past_fixed_cost(measure, median_usage(more), cold, median_usage(fixed), 0.1)
    growth = median(sizes)
    values = f"{growth / 1e6:.2f} MB on {before / 1e6:.1f} MB"
    yield Row(f"{name}: growth of the warehouse", values, growth / before, "at most", 0.05)


def parts(arena: Arena) -> Iterator[Row]:
    """A fourth repeat, and a fourth model, on 2,840 arguments, against a cold run of one.

    Replies have 8 kB. Each of five tries starts from a copy of the workspace with three. The models
    are a sweep over `seed`, at temperature 1.
    """
    workload = arena.workload(arena.size // _PARTS_IN_SIZE, "cot")
    run = partial(run_sweep, arena, workload=workload)
    fixed = partial(run, workload=arena.workload(_HANDFUL, "cot"))
    on = f"of {workload.size:,} items, on {_HELD}"
    changes = {
        f"repeat {on}": (partial(run, repeats=_HELD), partial(run, repeats=_HELD + 1, held=_HELD)),
        f"model {on}": (partial(run, models=_HELD), partial(run, models=_HELD + 1, held=_HELD)),
    }
    yield from _against_the_part_alone(arena, fixed, run, changes)


def lean(arena: Arena) -> Iterator[Row]:
    """A fourth Lean file of 355 theorems, measured as in `parts`.

    With `stepwise` and a judge, it takes 2,840 requests. The files are generated LeanDojo traces,
    so Lean's own time is not included. Each reply is 8 kB of reasoning and then a short answer. A
    run must send the right number of requests, and have a verdict on every step.
    """
    theorems = arena.size // _THEOREMS_IN_SIZE
    run = partial(run_traces, arena, theorems=theorems)
    fixed, alone = partial(run, files=[_HELD], theorems=1), partial(run, files=[_HELD])
    change = partial(run, files=range(_HELD)), partial(run, files=[_HELD], held=_HELD)
    changes = {f"Lean file of {theorems:,} theorems, on {_HELD}": change}
    yield from _against_the_part_alone(arena, fixed, alone, changes)


def _add(arena: Arena, folder: Path, whole: Workload, new: Workload) -> Usage:
    usage, tally = arena.run_project(workspace(folder, whole, arena.endpoint.url, [MODEL]))
    new.check_requests(arena.proofmill.name, tally)
    arena.proofmill.check_answers(folder, whole)
    return usage


def _against_the_part_alone(
    arena: Arena, fixed: Run, alone: Run, changes: Mapping[str, tuple[Run, Run]]
) -> Iterator[Row]:
    """A change is the run that fills a workspace, and the one that adds the part to a copy."""
    with arena.folder() as filled:
        runs: list[tuple[Run, Path | None]] = [(fixed, None), (alone, None)]
        for number, (fill, add) in enumerate(changes.values()):
            fill(filled / str(number))
            runs.append((add, filled / str(number)))
        rounds = [[_try(arena, *run) for run in runs] for _ in range(_PART_TRIES)]
    fixed_cost, part, *added = map(median_usage, zip(*rounds, strict=True))
    for name, usage in zip(changes, added, strict=True):
        measure = f"One more {name}: CPU past the fixed cost, against that part's alone"
        yield _past_fixed_cost(measure, usage, part, fixed_cost, ABOUT)


def _try(arena: Arena, run: Run, copy_of: Path | None) -> Usage:
    with arena.folder(copy_of) as folder:
        return run(folder)


def _past_fixed_cost(measure: str, ours: Usage, base: Usage, fixed: Usage, target: float) -> Row:
    extra, whole = ours.cpu - fixed.cpu, base.cpu - fixed.cpu
    if whole <= 0:
        raise InvalidRunError("A whole run took no more CPU than a handful of items. Raise --size.")
    values = f"{extra:.2f} s against {whole:.1f} s, past {fixed.cpu:.1f} s"
    return Row(measure, values, extra / whole, "at most", target)
