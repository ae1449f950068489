"""Measures Proofmill against its targets and its peers. results.md holds its last output.

It prints Markdown, and exits with 1 if a target is not shown to hold, or 2 if a run was invalid.
The targets are meant for the full size, since start-up outweighs the requests of a small run.
Each row's function describes its method.
"""

import argparse
import os
import platform
import sys
import tempfile
from collections.abc import Iterator
from importlib.metadata import distributions, version
from pathlib import Path

from benchmarks import (
    generator_speed,
    increments,
    memory,
    nights,
    request_costs,
    retrieval_speed,
    solver_speed,
    start_up,
    sweeps,
)
from benchmarks.arena import SMALLEST, Arena
from benchmarks.measuring import InvalidRunError, Usage, median_usage
from benchmarks.scripted_endpoint import scripted_endpoint
from benchmarks.targets import targets_table, usage_table
from benchmarks.workload import REPLIES

BENCHMARKS = {
    "cold": request_costs.cold,
    "small": request_costs.small,
    "further": request_costs.further,
    "rerun": request_costs.rerun,
    "latency": request_costs.latency,
    "solver": solver_speed.solver,
    "generate": generator_speed.speed,
    "retrieval": retrieval_speed.speed,
    "commands": start_up.commands,
    "scale": request_costs.scale,
    "long": request_costs.long,
    "item": increments.item,
    "memory": memory.memory,
    "parts": increments.parts,
    "lean": increments.lean,
    "cells": sweeps.cells,
    "nights": nights.nights,
    "growing": nights.growing,
}
_NEED_PEERS = {"cold", "small", "further", "rerun", "long"}
_PEER_PACKAGES = ("lm_eval", "inspect_ai", "openai")


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", choices=BENCHMARKS, default=list(BENCHMARKS), help="rows to measure")
    add("--size", type=int, default=14_200, help="requests in a run (%(default)s)")
    add("--nights", type=int, default=365, help="runs in the warehouse (%(default)s)")
    add("--cells", type=int, default=500, help="cells in the sweep (%(default)s)")
    add("--limit", type=int, default=150, help="seconds that a peer's run gets (%(default)s)")
    add("--peers", type=Path, default=".venv-peers", help="the peers' environment (%(default)s)")
    options = parser.parse_args()
    if sys.platform != "linux":
        parser.error("the CPU time of orphaned processes can be counted only on Linux")
    if options.size < SMALLEST or options.nights <= nights.WEEK:
        parser.error(f"--size must be at least {SMALLEST}, and --nights over {nights.WEEK}")
    if options.cells < 1:
        parser.error("--cells must be at least 1")
    if _NEED_PEERS & set(options.only) and not (options.peers / "bin/lm-eval").exists():
        parser.error(f"the peers are not in {options.peers}. `make bench` installs them")
    return options


def setting(peers: Path) -> str:
    installed = distributions(path=[str(path) for path in peers.glob("lib/*/site-packages")])
    software = [f"Python {platform.python_version()}", f"proofmill {version('proofmill')}"]
    software += sorted(f"{d.name} {d.version}" for d in installed if d.name in _PEER_PACKAGES)
    return f"{len(os.sched_getaffinity(0))} cores ({platform.machine()}); {', '.join(software)}."


def runs(arena: Arena) -> Iterator[tuple[str, str, list[Usage], Usage]]:
    """Each kind of run with all its tries, beside Proofmill's median of that kind."""
    ours = arena.proofmill
    by_kind = sorted(arena.cold_runs, key=lambda key: (key[1].method == "cot", key[1].size))
    for who, workload in by_kind:
        tries, own = arena.cold_runs[who, workload], arena.cold_runs.get((ours, workload))
        if tries and own:  # An invalid run leaves none.
            last = tries[-1]
            stopped = f", stopped at {last.tally.requests:,}" if last.usage.timed_out else ""
            name = f"{workload.size:,}, {REPLIES[workload.method]}, cold{stopped}"
            yield name, who.name, [run.usage for run in tries], median_usage(r.usage for r in own)
    for who, usages in arena.cached_runs.items():
        name = f"{arena.size:,}, one-word, cached"
        yield name, who.name, usages, median_usage(arena.cached_runs[ours])


def main() -> int:
    options, rows, invalid = read_options(), [], False
    peers = options.peers.absolute()
    with tempfile.TemporaryDirectory() as scratch, scripted_endpoint() as endpoint:
        sizes = {name: getattr(options, name) for name in ("size", "nights", "cells", "limit")}
        arena = Arena(Path(scratch), endpoint, peers, **sizes)
        for name in options.only:
            try:
                rows += BENCHMARKS[name](arena)
            except InvalidRunError as error:
                print(f"INVALID: {name}: {error}\n")
                invalid = True
        print(setting(peers), targets_table(rows), sep="\n\n")
        if arena.cold_runs:
            print(f"\n{usage_table(runs(arena))}")
        if "cold" in options.only and not invalid:
            extra = arena.first_run_extra()
            print(f"\nProofmill's first run on a machine takes {extra:.1f} s more CPU.")
    return 2 if invalid else int(any(row.verdict != "yes" for row in rows))


if __name__ == "__main__":
    sys.exit(main())
