"""The rows that send the workload: against the peers, to a slow endpoint, and at ten times."""

from collections.abc import Callable, Iterator
from statistics import mean

from benchmarks.arena import Arena
from benchmarks.contenders import Contender
from benchmarks.measuring import InvalidRunError
from benchmarks.scripted_endpoint import scripted_endpoint
from benchmarks.targets import Row, at_least, ceiling_row, cpu_row
from benchmarks.workload import CONCURRENCY

_STEP = 10  # between the sizes that a slope is taken over
_LATENCY = 0.2
_LINEAR_ENOUGH = 1.25


def cold(arena: Arena) -> Iterator[Row]:
    targets = {arena.lm_eval: 1, arena.lm_eval_library: 1, arena.sdk_loop: 1, arena.inspect: 0.2}
    arena.take_turns([arena.proofmill, *targets], arena.size)
    ours = arena.cold(arena.proofmill, arena.size)
    for peer, target in targets.items():
        theirs = arena.cold(peer, arena.size)
        yield cpu_row(f"A cold run, CPU, against {peer.name}", ours, theirs, "at most", target)


def further(arena: Arena) -> Iterator[Row]:
    peer = arena.lm_eval_library  # Its smaller fixed cost leaves less noise in the slope.
    ours, theirs = (_slope(arena, each, arena.size, min) for each in (arena.proofmill, peer))
    full = arena.cold(peer, arena.size)
    measure = f"CPU for each further request, against {peer.name}"
    values = f"{ours * 1000:.2f} ms against {at_least(full)}{theirs * 1000:.2f} ms"
    yield Row(measure, values, ours / theirs, "under", 1, full.timed_out)
    yield Row("The same, as aimed at", values, ours / theirs, "at most", 0.7, full.timed_out)


def rerun(arena: Arena) -> Iterator[Row]:
    ours = arena.cached(arena.proofmill)
    caching = (arena.lm_eval, arena.lm_eval_library, arena.inspect)
    peers = {peer.name: run for peer in caching if (run := arena.cached(peer))}
    if not peers:
        raise InvalidRunError("No peer filled its cache in time. Raise --limit.")
    fastest = min(peers, key=lambda name: peers[name].cpu)
    measure = f"An unchanged re-run, CPU, against the fastest cached peer ({fastest})"
    yield cpu_row(measure, ours, peers[fastest], "under", 0.2)


def latency(arena: Arena) -> Iterator[Row]:
    arena.warm_up(arena.proofmill)
    with scripted_endpoint(_LATENCY) as slow:
        tally = arena.run(arena.proofmill, arena.size, slow).tally
    busy = tally.busy_share(CONCURRENCY)
    measure = f"Busy share of an endpoint with {_LATENCY * 1000:g} ms latency"
    span = tally.last_reply - tally.first_request
    values = f"{busy * CONCURRENCY:.1f} of {CONCURRENCY} in flight over {span:.1f} s"
    yield Row(measure, values, busy, "at least", 0.9)


def scale(arena: Arena) -> Iterator[Row]:
    """Slopes are compared, since the fixed cost would flatter a large run's average."""
    size = arena.size * _STEP
    # Means: a long run cannot fall into one quiet spell, as the best of the short ones does.
    before, after = (_slope(arena, arena.proofmill, each, mean) for each in (arena.size, size))
    measure = f"{size:,} requests: CPU for each further one, against that up to {arena.size:,}"
    values = f"{after * 1000:.2f} ms against {before * 1000:.2f} ms"
    yield Row(measure, values, after / before, "at most", _LINEAR_ENOUGH)
    peak = arena.cold(arena.proofmill, size).peak_bytes
    yield ceiling_row(f"{size:,} requests: peak memory", peak / 1e9, 1, "GB")


def _slope(
    arena: Arena, contender: Contender, size: int, typical: Callable[[list[float]], float]
) -> float:
    """CPU seconds for each request beyond the first tenth."""
    fewer = size // _STEP
    small, large = (
        typical([usage.cpu for usage in arena.every_cold(contender, each)])
        for each in (fewer, size)
    )
    if arena.cold(contender, fewer).timed_out or large <= small:
        raise InvalidRunError(
            f"{contender.name} took no more CPU for {size:,} requests than for {fewer:,}, "
            "or finished neither. Raise --size or --limit."
        )
    return (large - small) / (size - fewer)
