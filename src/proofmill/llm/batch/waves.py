"""Gathers waiting requests into waves of batches, and picks up those of earlier runs.

All items of a stage wait at once, and a wave is sent when no more requests arrive.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from contextlib import aclosing
from dataclasses import dataclass, field
from functools import cached_property

from proofmill.config.settings import Model
from proofmill.errors import UserError, plural
from proofmill.llm.batch.files import RequestLine, request_line, split
from proofmill.llm.batch.journal import BatchOrder, Journal, address_of
from proofmill.llm.batch.queue import BatchQueue, QueueFull
from proofmill.llm.cell import Call
from proofmill.llm.context import RunContext
from proofmill.llm.costs.budget import Hold
from proofmill.llm.costs.usage import Usage
from proofmill.llm.http.credentials import Credentials
from proofmill.llm.http.stops import ModelStopped, Rejected
from proofmill.llm.identity import ResolvedModel
from proofmill.llm.request import Request
from proofmill.llm.responses.entry import CacheEntry
from proofmill.llm.responses.failures import FailedTry, Response
from proofmill.llm.responses.judging import TryResult, judge

QUIET_SECONDS = 1.0

Results = dict[str, CacheEntry | Rejected]
"""A batch's results by cache key. It is empty if the batch was not run."""


@dataclass
class _Job:
    """One batch, from upload to collection."""

    model: ResolvedModel
    order: BatchOrder
    holds: dict[str, Hold]
    lines: list[RequestLine] = field(default_factory=list)
    """The lines to upload. An earlier run's batch has none."""
    task: asyncio.Task[Results] = field(init=False)
    only_waiting: asyncio.Event = field(default_factory=asyncio.Event)
    """It is set once there is nothing to do but wait for the server."""
    wanted: bool = False


@dataclass
class _Wave:
    """The requests to one model that have gathered since its last batch was sent."""

    lines: dict[str, RequestLine] = field(default_factory=dict)
    holds: dict[str, Hold] = field(default_factory=dict)
    launch: asyncio.Task[dict[str, _Job]] = field(init=False)


class Batches:
    """Sends a run's batch requests, and collects the batches that earlier runs left running.

    Requests gather in a wave until no more arrive. The wave is then sent as one or more batches.
    """

    def __init__(
        self, run: RunContext, store: Callable[[list[CacheEntry]], Awaitable[None]]
    ) -> None:
        self._run = run
        self._store = store
        self._journal = Journal(run.cache_dir)
        self._waves: dict[str, _Wave] = {}
        self._queues: defaultdict[str, BatchQueue] = defaultdict(BatchQueue)
        self._jobs: list[_Job] = []
        self._earlier: dict[str, _Job] = {}
        self._picked_up = False

    @cached_property
    def ordered_earlier(self) -> set[str]:
        """The cache keys of the requests in earlier runs' batches."""
        return {key for order in self._earlier_orders for key in order.requests}

    def pick_up(self) -> None:
        """Follow earlier runs' batches. They are paid for, whether this run wants them or not."""
        orders = [] if self._picked_up else self._earlier_orders
        self._picked_up = True
        for order in orders:
            if not (model := _model_for(order, self._run.models)):
                self._run.reporter.warn(
                    f"{self._journal.path(order)} records a batch for a server that is not in the "
                    "config. Put its model back to collect the answers, or remove that file."
                )
                continue
            holds = {key: self._hold_for(model, *most) for key, most in order.requests.items()}
            self._earlier |= dict.fromkeys(holds, self._start(_Job(model, order, holds)))

    async def from_an_earlier_run(self, request: Request) -> CacheEntry | None:
        """If an earlier run's batch holds the request, wait for its answer, which is stored."""
        if not (job := self._earlier.get(request.key)):
            return None
        job.wanted = True
        result = (await asyncio.shield(job.task)).get(request.key)
        return result if isinstance(result, CacheEntry) and not result.turned_away else None

    async def send(self, call: Call) -> CacheEntry:
        """Join the model's next wave. An answer is stored by the time it is returned."""
        while (result := await self._send_once(call)) is None:
            self._run.stops.check(call.request)
        if isinstance(result, Rejected):
            raise result
        return result

    async def collect_ended(self) -> None:
        """Collect the batches that have ended, without waiting for any that nobody needs."""
        for job in self._jobs:
            await job.only_waiting.wait()

    async def aclose(self) -> None:
        """Stop waiting. The batches run on, and stay in the journal."""
        tasks = [*(wave.launch for wave in self._waves.values()), *(job.task for job in self._jobs)]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        if left := sum(job.task.cancelled() and self._is_recorded(job) for job in self._jobs):
            self._run.reporter.note(f"Batches left running for a later run to pick up: {left:,}.")

    @cached_property
    def _earlier_orders(self) -> list[BatchOrder]:
        return self._journal.orders()

    def _hold_for(self, model: ResolvedModel, read: int, written: int) -> Hold:
        most = Usage(read, written, estimated=True)
        return self._run.budget.add(Hold(model, None, most, model.cost_of(most) or 0))

    async def _send_once(self, call: Call) -> CacheEntry | Rejected | None:
        """Return the request's result, or None if its batch was not run."""
        request, model = call.request, call.request.model
        hold = await self._run.budget.reserve(call)
        try:
            self._run.stops.check(request)
            await call.cell.wait_for_turn()
        except BaseException:
            self._run.budget.release(hold)
            raise
        if not (wave := self._waves.get(model.name)):
            self._waves[model.name] = wave = _Wave()
            wave.launch = asyncio.create_task(self._launch_when_quiet(model, wave))
        wave.lines[request.key] = request_line(request)
        if replaced := wave.holds.get(request.key):
            self._run.budget.release(replaced)
        wave.holds[request.key] = hold
        job = (await asyncio.shield(wave.launch))[request.key]
        return (await asyncio.shield(job.task)).get(request.key)

    async def _launch_when_quiet(self, model: ResolvedModel, wave: _Wave) -> dict[str, _Job]:
        seen = -1
        while seen < len(wave.lines):
            seen = len(wave.lines)
            await asyncio.sleep(QUIET_SECONDS)
        del self._waves[model.name]
        jobs: dict[str, _Job] = {}
        for part in split(wave.lines, self._queues[model.name].limit):
            holds = {key: wave.holds[key] for key in part}
            most = {key: (holds[key].most.read or 0, holds[key].most.written or 0) for key in part}
            order = BatchOrder(
                model_name=model.name,
                address=address_of(model.settings),
                identity=model.identity,
                price=model.settings.price,
                requests=most,
            )
            job = _Job(model, order, holds, [*part.values()], wanted=True)
            jobs |= dict.fromkeys(part, self._start(job))
        wave.lines.clear()
        return jobs

    def _start(self, job: _Job) -> _Job:
        job.task = asyncio.create_task(self._run_job(job))
        self._jobs.append(job)
        return job

    async def _run_job(self, job: _Job) -> Results:
        try:
            async with self._queues[job.model.name].turn(wait=bool(job.lines)):
                return await self._run_unless_queue_is_full(job)
        except (ModelStopped, UserError) as error:
            if not self._is_recorded(job):
                raise
            message = (
                f"{error} The next run looks for the batch again; to give it up, remove "
                f"{self._journal.path(job.order)}."
            )
            if not job.wanted:
                self._run.reporter.warn(
                    f"A batch of '{job.model.name}' was not collected: {message}"
                )
            raise ModelStopped(message) from None
        finally:
            job.only_waiting.set()
            job.lines.clear()
            budget = self._run.budget
            close = budget.forfeit if self._is_recorded(job) else budget.release
            for hold in job.holds.values():
                close(hold)

    async def _run_unless_queue_is_full(self, job: _Job) -> Results:
        queue, tokens = self._queues[job.model.name], sum(line.tokens for line in job.lines)
        # The model may have been stopped, or the limit learnt, while the batch waited its turn.
        too_large = tokens > queue.limit and len(job.lines) > 1
        if too_large or (job.lines and self._run.stops.has_stopped(job.model.name)):
            return {}
        try:
            return await self._submit_and_collect(job)
        except QueueFull as refusal:
            self._journal.remove(job.order)
            if not job.lines or queue.shrink(tokens, len(job.lines), refusal):
                return {}
            credentials = Credentials(job.model.settings)
            if tokens > refusal.room:
                failure = FailedTry(
                    "rejected", str(refusal), "This prompt exceeds the batch queue's token limit."
                )
                return dict.fromkeys(job.holds, Rejected(failure, credentials))
            advice = "The batch queue is full. Run again when the account's other batches end."
            failure = FailedTry("stop", str(refusal), advice)
            self._run.stops.stop(job.model.name, credentials.safe_message(failure))
            return {}

    async def _submit_and_collect(self, job: _Job) -> Results:
        # Importing the SDK is slow, and most runs have no batch.
        from proofmill.llm.batch.api import BatchApi

        def on_waiting(batch_id: str) -> None:
            self._run.reporter.note(
                f"Waiting for {'' if job.lines else 'the earlier '}batch {batch_id} of "
                f"'{job.model.name}' ({plural(len(job.holds), 'request')}), for up to a day. "
                "If you interrupt, the next run picks it up."
            )
            job.only_waiting.set()

        async with aclosing(BatchApi(job.model.settings, self._journal)) as api:
            if job.lines:
                batch = await api.create(job.order, b"".join(line.text for line in job.lines))
                self._count_sent(job)
            elif found := await api.find(job.order):
                batch = found
            else:
                return {}
            responses = await api.results(job.order, batch, on_waiting)
            return await self._collect(job, responses, api.credentials)

    def _count_sent(self, job: _Job) -> None:
        now, calls = time.monotonic(), [hold.call for hold in job.holds.values() if hold.call]
        self._run.budget.count_sent(sum(not call.tries for call in calls))
        for call in calls:
            call.tries, call.sent_at = 1, now

    async def _collect(
        self, job: _Job, responses: Mapping[str, Response], credentials: Credentials
    ) -> Results:
        results: Results = {}
        for key, hold in job.holds.items():
            response = responses[key]
            result = TryResult(FailedTry("rejected", response.body), None)
            if response.status:
                params = hold.call.request.params if hold.call else {}
                result = judge(response, job.model, key, params, credentials)
            self._run.budget.charge(hold, result)
            if isinstance(outcome := result.outcome, FailedTry):
                results[key] = Rejected(outcome, credentials)
            else:
                results[key] = outcome
                if hold.call and not outcome.turned_away:
                    self._run.stops.answered(hold.call.request)  # Before any rejection is weighed.
        entries = (each for each in results.values() if isinstance(each, CacheEntry))
        await self._store([entry for entry in entries if not entry.turned_away])
        self._journal.remove(job.order)
        return results

    def _is_recorded(self, job: _Job) -> bool:
        return self._journal.path(job.order).exists()


def _model_for(order: BatchOrder, models: Mapping[str, Model]) -> ResolvedModel | None:
    """Return the order's model, with the credentials of a configured model on the same server."""
    for settings in (models.get(order.model_name), *models.values()):
        if not (settings and settings.base_url):
            continue
        if order.address in (address_of(settings), *settings.same_as):
            as_ordered = settings.model_copy(update={"price": order.price, "batch": True})
            return ResolvedModel(order.model_name, as_ordered, order.identity)
    return None
