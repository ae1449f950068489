"""A Dask cluster as a run's workers.

Jobs are sent as plain Dask tasks, and each stage's Prefect task stays in this process. With
Prefect's `DaskTaskRunner`, every worker would need the Prefect server and its key.
"""

import asyncio
import logging
import operator
import pickle
import pkgutil
import uuid
import warnings
from collections.abc import Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any, NoReturn

import cloudpickle
from dask.task_spec import Task
from distributed import Client, KilledWorker, Security
from distributed.versions import VersionMismatchWarning

from proofmill.engine.fingerprints.fingerprint import Ingredients
from proofmill.engine.workers.remote_job import (
    INSTALL_THE_SAME,
    SHARE_THE_FOLDER,
    Order,
    UnfitWorker,
)
from proofmill.engine.workers.semaphore import MemorySemaphore
from proofmill.errors import UserError, plural
from proofmill.extend.job import Job, Produced
from proofmill.extend.stage import BaseStage, ComputeStage
from proofmill.progress import Reporter
from proofmill.warehouse.store import Store

CONNECT_SECONDS = 10
_ANSWER_SECONDS = 60
_POLL_SECONDS = 1
_JOBS_PER_THREAD = 2  # One runs while the next waits on the worker.
# The worker looks this up by name, because Dask kills a worker that cannot unpickle a task.
_RUN_ORDER = "proofmill.engine.workers.dask_task:run_order"

# Each fault gets one message from Proofmill, so Dask's own would only clutter the terminal.
logging.getLogger("distributed").setLevel(logging.CRITICAL)
logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
warnings.filterwarnings("ignore", category=VersionMismatchWarning)


class DaskCluster:
    """A connection to a Dask scheduler, through which jobs are computed on its workers.

    After a fault of the cluster itself, every job fails at once, with the same message. An unfit
    worker fails only that experiment's jobs, since others may need other files and tools.
    """

    jobs_at_once = 16  # Seconds of Z3's time, beside which the start of a process is small.

    def __init__(self, scheduler: str, reporter: Reporter) -> None:
        if scheduler.startswith("tls://"):
            _check_certificates()
        self.room = MemorySemaphore(1)
        self._scheduler = scheduler
        self._reporter = reporter
        self._client: Any = None
        self._connecting = asyncio.Lock()
        self._watching: asyncio.Task[None] | None = None
        self._fault: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self._unfit_for: dict[str | None, str] = {}

    async def threads(self) -> dict[str, int]:
        """Return how many jobs each worker takes at a time, by its address."""
        try:
            async with self._connecting:
                if self._client is None and not self._fault.done():
                    self._client = await Client(  # type: ignore[no-untyped-call]
                        self._scheduler,
                        asynchronous=True,
                        set_as_default=False,
                        timeout=CONNECT_SECONDS,
                    )
            return dict(await asyncio.wait_for(self._client.nthreads(), _ANSWER_SECONDS))
        except Exception as error:  # Dask fails in any way on a wrong port or certificate.
            self._give_up(self._no_answer_message(error))

    async def prepare(self, stage: BaseStage) -> None:
        """Each worker installs what the stage needs, so here it is enough to connect."""
        if self._watching is None:
            await self.threads()
            self._watching = self._watching or asyncio.create_task(self._watch())

    async def compute(
        self, stage: ComputeStage, jobs: Sequence[Job], ingredients: Ingredients
    ) -> list[Produced]:
        if fault := self._unfit_for.get(stage.id.experiment):
            raise UserError(fault)
        order = cloudpickle.dumps(Order.of(stage, jobs, ingredients))
        try:
            worker, answer = await self._submit(stage, order)
        except KilledWorker:
            raise UserError(
                f"{stage.id}: several workers died while they held it, perhaps for lack of memory. "
                "See their logs, and start them with fewer threads."
            ) from None
        if isinstance(answer, str):
            raise RuntimeError(f"its process on the worker {worker} ended early: {answer.strip()}")
        outcome: list[Produced] | Exception = pickle.loads(answer)
        if isinstance(outcome, UnfitWorker):
            fault = f"The worker {worker} {outcome}"
            raise UserError(self._unfit_for.setdefault(stage.id.experiment, fault))
        if isinstance(outcome, Exception):
            raise outcome
        store = Store(jobs[0].warehouse)
        written = (table for produced in outcome for table in produced.files.items())
        if not all(store.path(table, name).exists() for table, names in written for name in names):
            self._give_up(
                f"This machine cannot see what the worker {worker} wrote. {SHARE_THE_FOLDER}"
            )
        return outcome

    async def close(self) -> None:
        if self._watching:
            self._watching.cancel()
        if self._client:  # The scheduler then cancels whatever this client has left.
            with suppress(OSError):
                await asyncio.wait_for(self._client.close(), CONNECT_SECONDS)

    async def _submit(self, stage: ComputeStage, order: bytes) -> tuple[str, bytes | str]:
        if self._fault.done():
            raise UserError(self._fault.result())
        key = f"{stage.id.stage}-{uuid.uuid4().hex}"
        answer = asyncio.ensure_future(self._answer(key, order, stage.memory))
        try:
            either: list[asyncio.Future[Any]] = [answer, self._fault]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if not answer.done():
                raise UserError(self._fault.result())
            return answer.result()
        finally:
            answer.cancel()

    async def _answer(self, key: str, order: bytes, memory: int) -> tuple[str, bytes | str]:
        try:
            function = Task(None, pkgutil.resolve_name, _RUN_ORDER)
            future = self._client.submit(operator.call, function, key, order, memory, key=key)
            try:
                answer: tuple[str, bytes | str] = await future
            finally:
                future.release()  # Which cancels it, if it has not ended.
        except KilledWorker:
            raise
        except Exception as error:
            if self._client.status != "running" or isinstance(error, CancelledError):
                self._give_up(self._no_answer_message(error))
            self._give_up(f"A worker cannot run Proofmill ({error!r}). {INSTALL_THE_SAME}")
        return answer

    async def _watch(self) -> None:
        """Keep as many jobs in flight as the workers can use, and tell when workers leave."""
        before: dict[str, int] | None = None
        with suppress(UserError):  # The jobs raise it.
            while True:
                now = await self.threads()
                await self.room.resize(_JOBS_PER_THREAD * sum(now.values()))
                self._report_changes(before, now)
                before = now
                await asyncio.sleep(_POLL_SECONDS)

    def _report_changes(self, before: dict[str, int] | None, now: dict[str, int]) -> None:
        cluster = f"The cluster at {self._scheduler}"
        if not now and before != now:
            self._reporter.warn(
                f"{cluster} has no worker, so the run waits. Start one with "
                f"`dask worker {self._scheduler}`, or stop with Ctrl-C."
            )
        elif now and not before:
            self._reporter.note(f"{cluster} has {plural(len(now), 'worker')}.")
        elif before and (gone := before.keys() - now.keys()):
            self._reporter.warn(f"{cluster} lost {', '.join(sorted(gone))}; the others take over.")

    def _no_answer_message(self, error: Exception) -> str:
        cause = str(error) or "timed out"
        return (
            f"The Dask scheduler at {self._scheduler} does not answer ({cause}). "
            "Start it, correct cluster.scheduler, or remove [cluster] to work on this machine."
        )

    def _give_up(self, message: str) -> NoReturn:
        if not self._fault.done():
            self._fault.set_result(message)
        raise UserError(self._fault.result()) from None


def _check_certificates() -> None:
    try:
        if Security().get_connection_args("client")["ssl_context"]:  # type: ignore[no-untyped-call]
            return
        fault = "none are set"
    except (OSError, ValueError) as error:
        fault = str(error)
    raise UserError(
        f"A tls:// scheduler needs certificates ({fault}). Name them in Dask's settings "
        "distributed.comm.tls.ca-file, .client.cert and .client.key."
    )
