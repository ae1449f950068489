"""Keeps a running run's spending on disk, so that it is known even if the run is killed."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from proofmill.warehouse.manifest import Manifest
from proofmill.warehouse.store import Store

_WIDTH = 256


@contextmanager
def open_tab(store: Store, run_id: str) -> Iterator[Callable[[int, int, float], None]]:
    """Yield a function that records the requests sent, the cache hits and the cost so far."""
    with store.tab.open("wb", buffering=0) as file:

        def record(requests_sent: int, cache_hits: int, cost_usd: float) -> None:
            # One small write in place: quick enough for every request, and it needs no new space.
            line = f'["{run_id}", {requests_sent}, {cache_hits}, {cost_usd:.12f}]'
            os.pwrite(file.fileno(), line.ljust(_WIDTH).encode(), 0)

        record(0, 0, 0)
        yield record


def settle_tab(store: Store, killed: Manifest) -> None:
    """Copy what a killed run last recorded into its manifest."""
    with suppress(OSError, ValueError, TypeError):
        run_id, *figures = json.loads(store.tab.read_bytes())
        if run_id == killed.run_id:
            killed.requests_sent, killed.cache_hits, killed.cost_usd = figures
