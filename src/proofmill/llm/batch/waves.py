"""Gathers waiting requests into waves of batches, and picks up those of earlier runs."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from contextlib import aclosing
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from proofmill.config.settings import Model
from proofmill.errors import UserError, plural
from proofmill.llm.batch.files import Line, request_line, split
from proofmill.llm.batch.journal import Journal, Order, Tokens, address_of
from proofmill.llm.batch.queue import BatchQueue, QueueFull
from proofmill.llm.cell import Call
from proofmill.llm.costs.budget import Budget, Hold
from proofmill.llm.costs.usage import Usage, cost_of
from proofmill.llm.http.credentials import Credentials
from proofmill.llm.http.stops import ModelStopped, Rejected, Stops
from proofmill.llm.identity import ResolvedModel
from proofmill.llm.request import Request
from proofmill.llm.responses.entry import Entry
from proofmill.llm.responses.failures import Failure, Response
from proofmill.llm.responses.judging import Judged, judge
from proofmill.progress import Reporter

if TYPE_CHECKING:
    from openai.types import Batch

    from proofmill.llm.batch.api import BatchApi

QUIET_SECONDS = 1.0

Keep = Callable[[list[Entry]], Awaitable[None]]
Results = dict[str, Entry | Rejected]
"""By key. It is empty if the batch was not run."""


@dataclass
class _Job:
    """One batch, from upload to collection."""

    model: ResolvedModel
    order: Order
    holds: dict[str, Hold]
    lines: list[Line] = field(default_factory=list)
    """What to upload. An earlier run's batch has none."""
    task: asyncio.Task[Results] = field(init=False)
    at_rest: asyncio.Event = field(default_factory=asyncio.Event)
    """Set once there is nothing to do but wait for the server."""
    wanted: bool = False


@dataclass
class _Wave:
    lines: dict[str, Line] = field(default_factory=dict)
    holds: dict[str, Hold] = field(default_factory=dict)
    launch: asyncio.Task[dict[str, _Job]] = field(init=False)


class Batches:
    def __init__(
        self, cache_dir: Path, budget: Budget, stops: Stops, keep: Keep, reporter: Reporter
    ) -> None:
        self._journal = Journal(cache_dir)
        self._budget = budget
        self._stops = stops
        self._keep = keep
        self._reporter = reporter
        self._waves: dict[str, _Wave] = {}
        self._queues: defaultdict[str, BatchQueue] = defaultdict(BatchQueue)
        self._jobs: list[_Job] = []
        self._earlier: dict[str, _Job] = {}
        self._picked_up = False

    @cached_property
    def ordered_earlier(self) -> set[str]:
        """The keys in earlier runs' batches."""
        return {key for order in self._earlier_orders for key in order.requests}

    def pick_up(self, models: Mapping[str, Model]) -> None:
        """Follow earlier runs' batches. They are paid for, whether this run wants them or not."""
        orders = [] if self._picked_up else self._earlier_orders
        self._picked_up = True
        for order in orders:
            if not (model := _model_for(order, models)):
                self._reporter.warn(
                    f"{self._journal.path(order)} records a batch for a server that is not in the "
                    "config. Put its model back to collect the answers, or remove that file."
                )
                continue
            holds = {key: self._hold_for(model, most) for key, most in order.requests.items()}
            self._earlier |= dict.fromkeys(holds, self._start(_Job(model, order, holds)))

    async def from_an_earlier_run(self, request: Request) -> Entry | None:
        """If an earlier run's batch holds the request, wait for its answer, which is stored."""
        if not (job := self._earlier.get(request.key)):
            return None
        job.wanted = True
        result = (await asyncio.shield(job.task)).get(request.key)
        return result if isinstance(result, Entry) and not result.turned_away else None

    async def send(self, call: Call) -> Entry:
        """Join the model's next wave. An answer is stored by the time it is returned."""
        request = call.request
        while (result := await self._send_once(call)) is None:
            self._stops.check(request)
        if isinstance(result, Rejected):
            raise result
        return result

    async def collect_ended(self) -> None:
        """Give every batch its first look, without waiting for one that nobody wants."""
        for job in self._jobs:
            await job.at_rest.wait()

    async def aclose(self) -> None:
        """Stop waiting. The batches run on, and stay in the journal."""
        tasks = [*(wave.launch for wave in self._waves.values()), *(job.task for job in self._jobs)]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        if left := sum(job.task.cancelled() and self._is_recorded(job) for job in self._jobs):
            self._reporter.note(f"Batches left running for a later run to pick up: {left:,}.")

    @cached_property
    def _earlier_orders(self) -> list[Order]:
        return self._journal.orders()

    def _hold_for(self, model: ResolvedModel, tokens: Tokens) -> Hold:
        most = Usage(*tokens, estimated=True)
        usd = cost_of([most], model.settings.price, batch=True) or 0
        return self._budget.add(Hold(model.name, model.settings, most, usd))

    async def _send_once(self, call: Call) -> Entry | Rejected | None:
        request, model = call.request, call.request.model
        hold = await self._budget.reserve(call)
        try:
            self._stops.check(request)
            await call.cell.wait_for_turn()
        except BaseException:
            self._budget.release(hold)
            raise
        if not (wave := self._waves.get(model.name)):
            self._waves[model.name] = wave = _Wave()
            wave.launch = asyncio.create_task(self._launch_when_quiet(model, wave))
        wave.lines[request.key] = request_line(request)
        if replaced := wave.holds.get(request.key):
            self._budget.release(replaced)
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
            order = Order(
                model_name=model.name,
                address=address_of(model.settings),
                identity=model.identity,
                price=model.settings.price,
                requests={
                    key: Tokens(hold.most.read or 0, hold.most.written or 0)
                    for key, hold in holds.items()
                },
            )
            job = _Job(model, order, holds, [*part.values()], wanted=True)
            jobs |= dict.fromkeys(part, self._start(job))
        wave.lines.clear()
        return jobs

    def _start(self, job: _Job) -> _Job:
        job.task = asyncio.create_task(self._accounted(job))
        self._jobs.append(job)
        return job

    async def _accounted(self, job: _Job) -> Results:
        try:
            async with self._queues[job.model.name].turn(wait=bool(job.lines)):
                return await self._within_the_queue(job)
        except (ModelStopped, UserError) as error:
            if not self._is_recorded(job):
                raise
            message = (
                f"{error} The next run looks for the batch again; to give it up, remove "
                f"{self._journal.path(job.order)}."
            )
            if not job.wanted:
                self._reporter.warn(f"A batch of '{job.model.name}' was not collected: {message}")
            raise ModelStopped(message) from None
        finally:
            job.at_rest.set()
            job.lines.clear()
            close = self._budget.forfeit if self._is_recorded(job) else self._budget.release
            for hold in job.holds.values():
                close(hold)

    async def _within_the_queue(self, job: _Job) -> Results:
        queue, tokens = self._queues[job.model.name], sum(line.tokens for line in job.lines)
        # The model may have been stopped, or the limit learnt, while the batch waited its turn.
        too_large = tokens > queue.limit and len(job.lines) > 1
        if too_large or (job.lines and self._stops.has_stopped(job.model.name)):
            return {}
        try:
            return await self._carry_out(job)
        except QueueFull as refusal:
            self._journal.remove(job.order)
            if not job.lines or queue.shrink(tokens, len(job.lines), refusal):
                return {}
            credentials = Credentials(job.model.settings)
            if tokens > refusal.room:
                failure = Failure("rejected", str(refusal), "This prompt alone exceeds the queue.")
                return dict.fromkeys(
                    job.holds, Rejected(credentials.safe_message(failure), failure)
                )
            mend = "Not even one request fits the queue; wait for the account's other batches."
            failure = Failure("stop", str(refusal), mend)
            self._stops.stop(job.model.name, credentials.safe_message(failure))
            return {}

    async def _carry_out(self, job: _Job) -> Results:
        # Importing the SDK is slow, and most runs have no batch.
        from proofmill.llm.batch.api import BatchApi, has_ended

        async with aclosing(BatchApi(job.model.settings, self._journal)) as api:
            if job.lines:
                batch = await api.create(job.order, b"".join(line.text for line in job.lines))
                self._count_sent(job)
            elif found := await api.find(job.order):
                batch = found
            else:
                return {}
            if not has_ended(batch):
                self._reporter.note(
                    f"Waiting for {'' if job.lines else 'the earlier '}batch {batch.id} of "
                    f"'{job.model.name}' ({plural(len(job.holds), 'request')}), for up to a day. "
                    "If you interrupt, the next run picks it up."
                )
                job.at_rest.set()
                batch = await api.wait(job.order, batch)
            return await self._collect(job, api, batch)

    def _count_sent(self, job: _Job) -> None:
        now, calls = time.monotonic(), [hold.call for hold in job.holds.values() if hold.call]
        self._budget.count_sent(sum(not call.tries for call in calls))
        for call in calls:
            call.tries, call.sent_at = 1, now

    async def _collect(self, job: _Job, api: "BatchApi", batch: "Batch") -> Results:
        from proofmill.llm.batch.api import ending_of

        responses = await api.results(batch)
        results: Results = {}
        for key, hold in job.holds.items():
            response = responses.get(key) or Response(None, ending_of(batch))
            judged = Judged(Failure("rejected", response.body), None)
            if response.status:
                params = hold.call.request.params if hold.call else {}
                judged = judge(response, job.model, key, params, api.credentials)
            self._budget.charge(hold, judged)
            if isinstance(outcome := judged.outcome, Failure):
                results[key] = Rejected(api.credentials.safe_message(outcome), outcome)
            else:
                results[key] = outcome
                if hold.call and not outcome.turned_away:
                    self._stops.answered(hold.call.request)  # Before any rejection is weighed.
        entries = (each for each in results.values() if isinstance(each, Entry))
        await self._keep([entry for entry in entries if not entry.turned_away])
        self._journal.remove(job.order)
        return results

    def _is_recorded(self, job: _Job) -> bool:
        return self._journal.path(job.order).exists()


def _model_for(order: Order, models: Mapping[str, Model]) -> ResolvedModel | None:
    """The order's model, reached with the key of a configured model on the same server."""
    for settings in (models.get(order.model_name), *models.values()):
        if settings and order.address in (address_of(settings), *settings.same_as):
            as_ordered = settings.model_copy(update={"price": order.price, "batch": True})
            return ResolvedModel(order.model_name, as_ordered, order.identity)
    return None
