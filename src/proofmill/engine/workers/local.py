"""This machine's worker processes, for the stages that ask no model.

A further process is started only when the time spent waiting for the others adds up to the cost of
starting one. A process that keeps much memory after a job is replaced. The few small stages that
all experiments share, such as the list of models, run in a thread instead.
"""

import asyncio
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import loky

from proofmill.engine.fingerprints.fingerprint import Ingredients
from proofmill.engine.workers.process import WorkerProcess
from proofmill.engine.workers.semaphore import MemorySemaphore
from proofmill.extend.job import Job, Produced, compute_each
from proofmill.extend.stage import BaseStage, ComputeStage
from proofmill.progress import Reporter

_MAX_WORKERS = 8
_PATIENCE_SECONDS = 1.5  # Two starts, since a job may be waiting for a process to start.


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
    """A process takes most of a second to start, and many jobs take milliseconds.

    So a job waits for a busy process, and another is started only once the waits add up.
    """

    jobs_at_once = 1

    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter
        self._started: list[WorkerProcess] = []
        self._idle: asyncio.LifoQueue[WorkerProcess] = asyncio.LifoQueue()
        self._first_in_line = asyncio.Lock()
        self._patience = 0.0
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
        worker = await self._next_worker()
        try:
            return await worker.call(compute_each, stage.function, jobs)
        finally:
            self._idle.put_nowait(worker)

    async def close(self) -> None:
        for worker in self._started:
            worker.stop()

    async def _next_worker(self) -> WorkerProcess:
        async with self._first_in_line:
            if not self._idle.empty():
                return self._idle.get_nowait()
            since = time.monotonic()
            try:
                async with asyncio.timeout(self._patience):
                    worker = await self._idle.get()
                self._patience -= time.monotonic() - since
            except TimeoutError:
                self._started.append(worker := WorkerProcess())
                # The more processes are busy, the more work a second of waiting stands for.
                self._patience = _PATIENCE_SECONDS / len(self._started)
            return worker


def _total_memory() -> int:
    """The machine's memory, or its container's."""
    total = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    limit = Path("/sys/fs/cgroup/memory.max")
    if limit.exists() and (text := limit.read_text().strip()).isdigit():
        total = min(total, int(text))
    return total
