"""This machine's worker processes, for the stages that ask no model."""

import asyncio
import os
import signal
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import loky

from proofmill.engine.fingerprints.fingerprint import Ingredients
from proofmill.engine.workers.semaphore import MemorySemaphore
from proofmill.extend.job import Job, Produced, compute_each
from proofmill.extend.stage import BaseStage, ComputeStage
from proofmill.progress import Reporter

_MAX_WORKERS = 8
_IDLE_SECONDS = 30  # Then a worker ends, so as not to hold memory through hours of requests.


class Workers(Protocol):
    """Where a job is computed: here, or on a cluster."""

    room: MemorySemaphore
    jobs_at_once: int
    """How many pieces of a stage are handed over together."""

    async def prepare(self, stage: BaseStage) -> None: ...

    async def compute(
        self, stage: ComputeStage, jobs: Sequence[Job], ingredients: Ingredients
    ) -> list[Produced]: ...

    async def close(self) -> None: ...


class LocalWorkers:
    """Unlike `multiprocessing`, loky never re-runs the user's script.

    A pool starts all its processes at once, and each takes most of a second to import. So every
    process is a pool of its own, started only when the others are busy.
    """

    jobs_at_once = 1

    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter
        self._started: list[Any] = []
        self._idle: list[Any] = []
        self.room = MemorySemaphore(min(loky.cpu_count(), _MAX_WORKERS), _total_memory())

    async def prepare(self, stage: BaseStage) -> None:
        if stage.prepare:
            await stage.prepare(stage.files, self._reporter)

    async def compute(
        self, stage: ComputeStage, jobs: Sequence[Job], ingredients: Ingredients
    ) -> list[Produced]:
        if not (stage.id.experiment or stage.id.model):
            # Shared stages only copy a few rows, which is not worth a process.
            return await asyncio.to_thread(compute_each, stage.function, jobs)
        worker = self._idle.pop() if self._idle else self._start()
        try:
            future = worker.submit(compute_each, stage.function, jobs)
            # Shielded, since loky's shutdown stumbles over futures that are already cancelled.
            produced: list[Produced] = await asyncio.shield(asyncio.wrap_future(future))
        except loky.BrokenProcessPool:
            raise  # A retry gets another process.
        except Exception:
            self._idle.append(worker)
            raise
        self._idle.append(worker)
        return produced

    async def close(self) -> None:
        self._idle.clear()
        while self._started:
            self._started.pop().shutdown(kill_workers=True)

    def _start(self) -> Any:
        worker = loky.ProcessPoolExecutor(
            1, timeout=_IDLE_SECONDS, initializer=_follow_parent, initargs=(os.getpid(),)
        )
        self._started.append(worker)
        return worker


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
