"""Worker processes for the stages that are bound by the CPU."""

import asyncio
import os
import signal
import threading
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, TypeVar

import loky

T = TypeVar("T")

_MOST_WORKERS = 8


class Workers:
    """Started on first use. Unlike `multiprocessing`, loky never re-runs the user's script."""

    def __init__(self) -> None:
        self._pool: Any = None
        self._count = min(loky.cpu_count(), _MOST_WORKERS)
        self._memory = _usable_memory()
        self._claims: list[int] = []
        self._freed = asyncio.Condition()

    @asynccontextmanager
    async def room_for(self, memory: int) -> AsyncIterator[None]:
        """Wait for a free worker and that much memory. One stage may always run alone."""

        def fits() -> bool:
            return len(self._claims) < self._count and sum(self._claims) + memory <= self._memory

        async with self._freed:
            await self._freed.wait_for(lambda: not self._claims or fits())
            self._claims.append(memory)
        try:
            yield
        finally:
            self._claims.remove(memory)
            async with self._freed:
                self._freed.notify(self._count)

    async def call(self, function: Callable[..., T], *arguments: object) -> T:
        if self._pool is None:
            self._pool = loky.ProcessPoolExecutor(
                self._count, initializer=_follow_parent, initargs=(os.getpid(),)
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


def _usable_memory() -> int:
    """Three quarters of the machine's memory, or of its container's."""
    total = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    limit = Path("/sys/fs/cgroup/memory.max")
    if limit.exists() and (text := limit.read_text().strip()).isdigit():
        total = min(total, int(text))
    return total * 3 // 4


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
