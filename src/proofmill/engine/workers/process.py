"""One worker process. It imports this module as it starts, so the imports here are kept few."""

import asyncio
import gc
import os
import signal
import threading
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

import loky

T = TypeVar("T")

_IDLE_SECONDS = 30  # Then a worker ends, so as not to hold memory through hours of requests.
_MAX_BYTES_KEPT = 150_000_000  # A new process has about a third of this.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


class WorkerProcess:
    """Calls one function at a time, in a process that is started when it is needed.

    Unlike `multiprocessing`, loky never re-runs the user's script.
    """

    def __init__(self) -> None:
        self._pool: Any = None

    async def call(self, function: Callable[..., T], *arguments: object) -> T:
        """After a crash, or a call that leaves much memory behind, the next has a new process."""
        self._pool = self._pool or loky.ProcessPoolExecutor(
            1, timeout=_IDLE_SECONDS, initializer=_set_up, initargs=(os.getpid(),)
        )
        try:
            future = self._pool.submit(_call, function, *arguments)
            # Shielded, since loky's shutdown stumbles over futures that are already cancelled.
            outcome: tuple[T, int] = await asyncio.shield(asyncio.wrap_future(future))
        except (loky.BrokenProcessPool, asyncio.CancelledError):
            self.stop()
            raise
        result, bytes_kept = outcome
        if bytes_kept > _MAX_BYTES_KEPT:  # Python seldom gives freed memory back to the system.
            self.stop()
        return result

    def stop(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)
            self._pool = None


def _call(function: Callable[..., T], *arguments: object) -> tuple[T, int]:
    return function(*arguments), _private_bytes()


def _private_bytes() -> int:
    """The memory that this process shares with no file. Only Linux tells."""
    try:
        _, resident, shared, *_ = map(int, Path("/proc/self/statm").read_text().split())
    except OSError:
        return 0
    return (resident - shared) * os.sysconf("SC_PAGE_SIZE")


def _set_up(parent: int) -> None:
    _follow_parent(parent)
    # Every job needs these modules. They never become garbage, so the collector may skip them.
    gc.disable()
    import_module("proofmill.extend.job")
    import_module("proofmill.warehouse.frames")
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
