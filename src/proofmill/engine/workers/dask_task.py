"""What runs inside a Dask worker: it hands each order to a process of its own.

A Dask worker lives long, and runs tasks in threads that nothing can stop. A fresh process has the
code that is on disk today, shares no interpreter, gives its memory back, and can be ended.
"""

import asyncio
import math
import os
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from distributed import Reschedule, Status, Worker, get_worker

from proofmill.engine.workers.semaphore import MemorySemaphore
from proofmill.toolchain.processes import Service

_CHILD = "import sys; from proofmill.engine.workers.remote_job import answer; answer(*sys.argv[1:])"
_POLL_SECONDS = 0.05
_MAX_CHARACTERS_QUOTED = 500


def run_order(key: str, order: bytes, memory: int) -> tuple[str, bytes | str]:
    """The worker's address, with the pickled outcome or else the last words of the process."""
    worker = get_worker()
    # The worker's state may be read only on its event loop.
    loop = worker.loop.asyncio_loop  # type: ignore[attr-defined]
    answer = asyncio.run_coroutine_threadsafe(_in_a_process(worker, key, order, memory), loop)
    return worker.address, answer.result()


async def _in_a_process(worker: Worker, key: str, order: bytes, memory: int) -> bytes | str:
    async with _room_on(worker).taken(memory):
        with TemporaryDirectory(prefix="proofmill-order-") as folder:
            given, outcome, log = (Path(folder, name) for name in ("order", "outcome", "log"))
            given.write_bytes(order)
            command: list[str | Path] = [sys.executable, "-P", "-c", _CHILD, given, outcome]
            with Service(command, os.environ, log) as child:
                while child.running:
                    if not _is_wanted(worker, key):
                        raise Reschedule
                    await asyncio.sleep(_POLL_SECONDS)
            if outcome.exists():
                return outcome.read_bytes()
            return log.read_text("utf-8", "replace")[-_MAX_CHARACTERS_QUOTED:]


def _is_wanted(worker: Worker, key: str) -> bool:
    task = worker.state.tasks.get(key)
    return task is not None and task.state != "cancelled" and worker.status != Status.closing


@cache
def _room_on(worker: Worker) -> MemorySemaphore:
    """Dask counts only the worker's own memory, not its children's."""
    return MemorySemaphore(worker.state.nthreads, worker.memory_manager.memory_limit or math.inf)
