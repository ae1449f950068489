"""This machine's worker processes, for the stages that ask no model."""

import asyncio
import os
import pkgutil
import signal
import threading
import time
from pathlib import Path
from typing import Any, Protocol

import loky

from proofmill.pipeline.fingerprint import Ingredients
from proofmill.pipeline.job import Job, Produced, compute
from proofmill.pipeline.stage import Stage
from proofmill.pipeline.workers.room import Room
from proofmill.progress import Reporter

_MOST_WORKERS = 8
_IDLE_SECONDS = 30  # Then a worker ends, so as not to hold memory through hours of requests.


class Workers(Protocol):
    """Where a job is computed: here, or on a cluster."""

    room: Room

    async def prepare(self, stage: Stage) -> None: ...

    async def compute(self, stage: Stage, job: Job, ingredients: Ingredients) -> Produced: ...

    async def close(self) -> None: ...


class LocalWorkers:
    """Started on first use. Unlike `multiprocessing`, loky never re-runs the user's script."""

    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter
        self._pool: Any = None
        self._count = min(loky.cpu_count(), _MOST_WORKERS)
        self.room = Room(self._count, _total_memory())

    async def prepare(self, stage: Stage) -> None:
        if stage.prepare:
            await pkgutil.resolve_name(stage.prepare)(stage.files, self._reporter)

    async def compute(self, stage: Stage, job: Job, ingredients: Ingredients) -> Produced:
        if self._pool is None:
            self._pool = loky.ProcessPoolExecutor(
                self._count,
                timeout=_IDLE_SECONDS,
                initializer=_follow_parent,
                initargs=(os.getpid(),),
            )
        pool = self._pool
        try:
            future = pool.submit(compute, stage.function, job, stage.settings)
            # Shielded, since loky's shutdown stumbles over futures that are already cancelled.
            produced: Produced = await asyncio.shield(asyncio.wrap_future(future))
        except loky.BrokenProcessPool:
            if self._pool is pool:
                self._pool = None  # A retry gets fresh processes.
            raise
        return produced

    async def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)


def _total_memory() -> int:
    """The machine's memory, or its container's."""
    total = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    limit = Path("/sys/fs/cgroup/memory.max")
    if limit.exists() and (text := limit.read_text().strip()).isdigit():
        total = min(total, int(text))
    return total


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
