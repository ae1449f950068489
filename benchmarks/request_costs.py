"""The rows that send the workload: against the peers, to a slow endpoint, and at ten times."""

import shutil
from collections.abc import Iterator

from benchmarks.arena import STEP, Arena
from benchmarks.contenders import Contender
from benchmarks.measuring import InvalidRunError
from benchmarks.scripted_endpoint import scripted_endpoint
from benchmarks.targets import ABOUT, Row, at_least, ceiling_row, cpu_row
from benchmarks.workload import CONCURRENCY

_LATENCY = 0.2


def cold(arena: Arena) -> Iterator[Row]:
    """A cold run of 14,200 requests with one-word replies, against each peer."""
    targets = {arena.lm_eval: 1, arena.lm_eval_library: 1, arena.sdk_loop: 1, arena.inspect: 0.2}
    workload = arena.workload(arena.size, "naive")
    arena.take_turns([arena.proofmill, *targets], workload)
    ours = arena.cold(arena.proofmill, workload)
    for peer, target in targets.items():
        theirs = arena.cold(peer, workload)
        yield cpu_row(f"A cold run, CPU, against {peer.name}", ours, theirs, "at most", target)


def small(arena: Arena) -> Iterator[Row]:
    """A cold run of 1,420 requests with one-word replies."""
    workload, peer = arena.workload(arena.size // STEP, "naive"), arena.lm_eval_library
    arena.take_turns([arena.proofmill, peer], workload)
    ours, theirs = arena.cold(arena.proofmill, workload), arena.cold(peer, workload)
    measure = f"{workload.size:,} one-word requests, CPU, against {peer.name}"
    yield cpu_row(measure, ours, theirs, "at most", 1.5)


def long(arena: Arena) -> Iterator[Row]:
    """A cold run with replies of 8 kB."""
    workload, peer = arena.workload(arena.size, "cot"), arena.lm_eval
    arena.take_turns([arena.proofmill, peer], workload)
    shutil.rmtree(arena.last_cold(peer, workload).folder, ignore_errors=True)
    ours, theirs = arena.cold(arena.proofmill, workload), arena.cold(peer, workload)
    measure = f"{workload.size:,} replies of 8 kB: a cold run, CPU, against {peer.name}"
    yield cpu_row(measure, ours, theirs, "under", 1)
    yield cpu_row("The same, as aimed at", ours, theirs, "at most", 0.6)


def further(arena: Arena) -> Iterator[Row]:
    """The slope of CPU time between 1,420 and 14,200 requests, which leaves start-up out."""
    peer = arena.lm_eval_library  # Its smaller fixed cost leaves less noise in the slope.
    ours, theirs = (_slope(arena, each, arena.size) for each in (arena.proofmill, peer))
    full = arena.cold(peer, arena.workload(arena.size, "naive"))
    measure = f"CPU for each further request, against {peer.name}"
    values = f"{ours * 1000:.2f} ms against {at_least(full)}{theirs * 1000:.2f} ms"
    yield Row(measure, values, ours / theirs, "under", 1, full.timed_out)
    yield Row("The same, as aimed at", values, ours / theirs, "at most", 0.7, full.timed_out)


def rerun(arena: Arena) -> Iterator[Row]:
    """The cold run's command again.

    The plain loop has no cache, and a peer that was stopped has an incomplete one, so neither takes
    part.
    """
    workload = arena.workload(arena.size, "naive")
    ours = arena.cached(arena.proofmill, workload)
    caching = (arena.lm_eval, arena.lm_eval_library, arena.inspect)
    peers = {peer.name: run for peer in caching if (run := arena.cached(peer, workload))}
    if not peers:
        raise InvalidRunError("No peer filled its cache in time. Raise --limit.")
    fastest = min(peers, key=lambda name: peers[name].cpu)
    measure = f"An unchanged re-run, CPU, against the fastest cached peer ({fastest})"
    yield cpu_row(measure, ours, peers[fastest], "under", 0.2)


def latency(arena: Arena) -> Iterator[Row]:
    """The share of the 64 slots that is in use, as the server sees it.

    It is the total time that requests were in flight, divided by 64 times the time from the first
    request to the last reply.
    """
    arena.warm_up(arena.proofmill)
    with scripted_endpoint(_LATENCY) as slow:
        tally = arena.run(arena.proofmill, arena.workload(arena.size, "naive"), slow).tally
    busy = tally.busy_share(CONCURRENCY)
    measure = f"Busy share of an endpoint with {_LATENCY * 1000:g} ms latency"
    span = tally.last_reply - tally.first_request
    values = f"{busy * CONCURRENCY:.1f} of {CONCURRENCY} in flight over {span:.1f} s"
    yield Row(measure, values, busy, "at least", 0.9)


def scale(arena: Arena) -> Iterator[Row]:
    """The slope of CPU time from 14,200 to 142,000 requests, divided by the slope below 14,200.

    Slopes are compared, since the fixed cost would flatter a large run's average.
    """
    size = arena.size * STEP
    before, after = (_slope(arena, arena.proofmill, each) for each in (arena.size, size))
    measure = f"{size:,} requests: CPU for each further one, against that up to {arena.size:,}"
    values = f"{after * 1000:.2f} ms against {before * 1000:.2f} ms"
    yield Row(measure, values, after / before, "at most", ABOUT)
    large = arena.workload(size, "naive")
    shutil.rmtree(arena.last_cold(arena.proofmill, large).folder, ignore_errors=True)
    peak = arena.cold(arena.proofmill, large).peak_bytes
    yield ceiling_row(f"{size:,} requests: peak memory", peak / 1e9, 1, "GB")


def _slope(arena: Arena, contender: Contender, size: int) -> float:
    """CPU seconds for each request beyond the first tenth."""
    fewer = size // STEP
    few, many = (arena.cold(contender, arena.workload(each, "naive")) for each in (fewer, size))
    if few.timed_out or many.cpu <= few.cpu:
        raise InvalidRunError(
            f"{contender.name} took no more CPU for {size:,} requests than for {fewer:,}, "
            "or finished neither. Raise --size or --limit."
        )
    return (many.cpu - few.cpu) / (size - fewer)
