"""Gathers waiting requests into waves of batches, and picks up those of earlier runs."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import aclosing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from proofmill.config.settings import Model
from proofmill.errors import UserError, plural
from proofmill.llm.api_key import ApiKey
from proofmill.llm.batch_files import request_line, split
from proofmill.llm.batch_journal import Journal, Order, address_of
from proofmill.llm.budget import Budget, Hold
from proofmill.llm.completion import read_reply
from proofmill.llm.endpoint import Answer, ModelStopped, turned_away
from proofmill.llm.failures import Response, classify
from proofmill.llm.identity import ResolvedModel
from proofmill.llm.reply import Reply, RequestFailed
from proofmill.llm.request import Request
from proofmill.progress import Reporter

if TYPE_CHECKING:
    from openai.types import Batch

    from proofmill.llm.batch_api import BatchApi

QUIET_SECONDS = 1.0

Keep = Callable[[ResolvedModel, str, Answer], Awaitable[None]]
Results = dict[str, Reply | Response]


@dataclass
class _Job:
    """One batch, from upload to collection."""

    model: ResolvedModel
    order: Order
    holds: dict[str, Hold]
    task: asyncio.Task[Results] = field(init=False)
    at_rest: asyncio.Event = field(default_factory=asyncio.Event)
    """Set once there is nothing to do but wait for the server."""
    wanted: bool = False


@dataclass
class _Wave:
    lines: dict[str, bytes] = field(default_factory=dict)
    holds: dict[str, Hold] = field(default_factory=dict)
    launch: asyncio.Task[dict[str, _Job]] = field(init=False)


class Batches:
    def __init__(self, cache_dir: Path, budget: Budget, keep: Keep, reporter: Reporter) -> None:
        self.requests_sent = 0
        self._journal = Journal(cache_dir)
        self._budget = budget
        self._keep = keep
        self._reporter = reporter
        self._waves: dict[str, _Wave] = {}
        self._jobs: list[_Job] = []
        self._earlier: dict[str, _Job] = {}
        self._picked_up = False

    def pick_up(self, models: Mapping[str, Model]) -> None:
        """Follow earlier runs' batches. They are paid for, whether this run wants them or not."""
        orders = [] if self._picked_up else self._journal.orders()
        self._picked_up = True
        for order in orders:
            if not (model := _model_for(order, models)):
                self._reporter.warn(
                    f"{self._journal.path(order)} records a batch for a server that is not in the "
                    "config. Put its model back to collect the answers, or remove that file."
                )
                continue
            holds = {key: Hold(model.settings, most) for key, most in order.requests.items()}
            for hold in holds.values():
                self._budget.add(hold)
            job = self._start(_Job(model, order, holds), content=None)
            self._earlier |= dict.fromkeys(order.requests, job)

    async def awaited_earlier(self, request: Request) -> bool:
        """If an earlier run's batch holds the request, wait until its answers are stored."""
        if job := self._earlier.get(request.key):
            job.wanted = True
            await asyncio.shield(job.task)
        return job is not None

    async def send(self, request: Request, hold: Hold) -> Reply:
        """Join the model's next wave. The reply is stored by the time it is returned."""
        model = request.model
        if not (wave := self._waves.get(model.name)):
            self._waves[model.name] = wave = _Wave()
            wave.launch = asyncio.create_task(self._launch_when_quiet(model, wave))
        wave.lines[request.key] = request_line(request)
        if replaced := wave.holds.get(request.key):
            self._budget.settle(replaced)
        wave.holds[request.key] = hold
        job = (await asyncio.shield(wave.launch))[request.key]
        result = (await asyncio.shield(job.task))[request.key]
        if isinstance(result, Reply):
            return result
        failure = classify(result, request.params)
        message = ApiKey(model.settings.api_key_env).safe_message(failure)
        if reply := turned_away(failure, message):
            return reply
        raise ModelStopped(message) if failure.action == "stop" else RequestFailed(message)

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

    async def _launch_when_quiet(self, model: ResolvedModel, wave: _Wave) -> dict[str, _Job]:
        seen = -1
        while seen < len(wave.lines):
            seen = len(wave.lines)
            await asyncio.sleep(QUIET_SECONDS)
        del self._waves[model.name]
        jobs: dict[str, _Job] = {}
        for part in split(wave.lines):
            holds = {key: wave.holds[key] for key in part}
            order = Order(
                model_name=model.name,
                address=address_of(model.settings),
                identity=model.identity,
                price=model.settings.price,
                requests={key: hold.most for key, hold in holds.items()},
            )
            job = _Job(model, order, holds, wanted=True)
            jobs |= dict.fromkeys(part, self._start(job, b"".join(part.values())))
        wave.lines.clear()
        return jobs

    def _start(self, job: _Job, content: bytes | None) -> _Job:
        job.task = asyncio.create_task(self._accounted(job, content))
        self._jobs.append(job)
        return job

    async def _accounted(self, job: _Job, content: bytes | None) -> Results:
        try:
            return await self._carry_out(job, content)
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
            close = self._budget.forfeit if self._is_recorded(job) else self._budget.settle
            for hold in job.holds.values():
                close(hold)

    async def _carry_out(self, job: _Job, content: bytes | None) -> Results:
        # Importing the SDK is slow, and most runs have no batch.
        from proofmill.llm.batch_api import BatchApi, has_ended

        async with aclosing(BatchApi(job.model.settings, self._journal)) as api:
            if content:
                batch = await api.create(job.order, content)
                self.requests_sent += len(job.holds)
            elif found := await api.find(job.order):
                batch = found
            else:
                return {}
            if not has_ended(batch):
                self._reporter.note(
                    f"Waiting for {'' if content else 'the earlier '}batch {batch.id} of "
                    f"'{job.model.name}' ({plural(len(job.holds), 'request')}), for up to a day. "
                    "If you interrupt, the next run picks it up."
                )
                job.at_rest.set()
                batch = await api.wait(batch)
            return await self._collect(job, api, batch)

    async def _collect(self, job: _Job, api: "BatchApi", batch: "Batch") -> Results:
        from proofmill.llm.batch_api import ending_of

        responses = await api.results(batch)
        results: Results = {}
        for key, hold in job.holds.items():
            results[key] = response = responses.get(key) or Response(None, ending_of(batch))
            body = api.key.removed_from(response.body)
            if response.status == 200 and (reply := read_reply(body, None)):
                await self._keep(job.model, key, Answer(reply, body))
                self._budget.settle(hold, reply)
                results[key] = reply
        self._journal.remove(job.order)
        return results

    def _is_recorded(self, job: _Job) -> bool:
        return self._journal.path(job.order).exists()


def _model_for(order: Order, models: Mapping[str, Model]) -> ResolvedModel | None:
    """The order's model, reached with the key of a configured model on the same server."""
    for settings in (models.get(order.model_name), *models.values()):
        if settings and address_of(settings) == order.address:
            as_ordered = settings.model_copy(update={"price": order.price, "batch": True})
            return ResolvedModel(order.model_name, as_ordered, order.identity)
    return None
