"""Worker processes for the stages that are bound by the CPU."""

import asyncio
import os
import signal
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

import loky

T = TypeVar("T")

_MOST_WORKERS = 8


class Workers:
    """Started on first use. Unlike `multiprocessing`, loky never re-runs the user's script."""

    def __init__(self) -> None:
        self._pool: Any = None

    async def call(self, function: Callable[..., T], *arguments: object) -> T:
        if self._pool is None:
            count = min(loky.cpu_count(), _MOST_WORKERS)
            self._pool = loky.ProcessPoolExecutor(
                count, initializer=_follow_parent, initargs=(os.getpid(),)
            )
        pool = self._pool
        try:
            # Shielded, since loky's shutdown stumbles over futures that are already cancelled.
            result: T = await asyncio.shield(asyncio.wrap_future(pool.submit(function, *arguments)))
        except loky.BrokenProcessPool:
            if self._pool is pool:
                self._pool = None  # A retry gets fresh processes.
            raise
        return result

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
