"""Talks to a server's Batch API: creates each batch exactly once, and waits for its results."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable
from typing import Final, TypeVar

from openai import AsyncOpenAI
from openai.types import Batch

from proofmill.config.settings import Model
from proofmill.llm.batch.files import CHAT_PATH, responses_in
from proofmill.llm.batch.journal import BatchOrder, Journal
from proofmill.llm.batch.queue import raise_if_full
from proofmill.llm.http.connection import Connection
from proofmill.llm.http.credentials import Credentials
from proofmill.llm.http.pacing import backoff
from proofmill.llm.http.stops import ModelStopped
from proofmill.llm.responses.failures import FailedTry, Response, classify

T = TypeVar("T")
_SdkCall = Callable[[AsyncOpenAI], Awaitable[T]]

FIRST_POLL = 0.25
MAX_POLL = 60.0
# A server may take this long to show a new batch, or to act on a creation whose response was lost.
SECONDS_TO_APPEAR = 30.0
# Some twenty minutes of faults, since a wait of hours will meet a few.
_RETRIES_WHILE_WAITING = 200
_CLOCK_SKEW = 2 * 24 * 3600
_ENDED = ("completed", "failed", "expired", "cancelled")
_TOKEN: Final = "proofmill"


class BatchApi:
    """A client of one server's Batch API, which records each batch in the journal.

    Its methods raise `QueueFull`, or `ModelStopped` when further tries cannot help.
    """

    def __init__(self, settings: Model, journal: Journal) -> None:
        self.credentials = Credentials(settings)
        self._retries = settings.retries
        self._journal = journal
        self._connection = Connection(
            settings.base_url or "", self.credentials, settings.slots, settings.timeout
        )

    async def create(self, order: BatchOrder, content: bytes) -> Batch:
        """Upload `content`, and create the order's batch from it."""
        file = (f"proofmill-{order.token}.jsonl", content)

        async def upload(client: AsyncOpenAI) -> str:
            return (await client.files.create(file=file, purpose="batch")).id

        async def create(client: AsyncOpenAI) -> Batch:
            batch = await client.batches.create(
                input_file_id=order.file_id,
                endpoint=CHAT_PATH,
                completion_window="24h",
                metadata={_TOKEN: order.token},
            )
            return _checked(batch)

        order.file_id = await self._retry(upload, self._retries)
        failures = 0
        while True:
            order.ordered_at = time.time()
            self._journal.save(order)
            outcome = await self._attempt(create)
            if not isinstance(outcome, Response):
                return self._recorded(order, outcome)
            # Creation has no idempotency key, so it is tried again only if it surely failed.
            turned_down = not outcome.connected or 400 <= (outcome.status or 0) < 500
            if turned_down:
                self._journal.remove(order)
                raise_if_full(outcome.body)
            elif batch := await self.find(order):
                return batch
            failures += 1
            await self._wait_or_give_up(outcome, failures, self._retries)

    async def find(self, order: BatchOrder) -> Batch | None:
        """Return the order's batch. If it was never created, remove the order from the journal."""
        if order.batch_id:
            return await self._retrieve(order, order.batch_id, self._retries)

        async def search(client: AsyncOpenAI) -> Batch | None:
            async for batch in client.batches.list(limit=100):
                token = (batch.metadata or {}).get(_TOKEN)
                if token == order.token or batch.input_file_id == order.file_id:
                    return _checked(batch)
                if batch.created_at < order.ordered_at - _CLOCK_SKEW:
                    break  # The newest come first.
            return None

        deadline = min(order.ordered_at, time.time()) + SECONDS_TO_APPEAR
        while not (batch := await self._retry(search, self._retries)):
            if time.time() >= deadline:
                self._journal.remove(order)
                return None
            await asyncio.sleep(SECONDS_TO_APPEAR / 10)
        return self._recorded(order, batch)

    async def results(
        self, order: BatchOrder, batch: Batch, on_waiting: Callable[[str], object]
    ) -> dict[str, Response]:
        """Wait for the batch to end, and return a response for each of the order's requests.

        If there is a wait, `on_waiting` is first called with the batch's id.
        """
        if batch.status not in _ENDED:
            on_waiting(batch.id)
        pause = FIRST_POLL
        while batch.status not in _ENDED:
            await asyncio.sleep(pause)
            pause = min(MAX_POLL, pause * 1.3)
            batch = await self._retrieve(order, batch.id, _RETRIES_WHILE_WAITING)
        errors = _errors_of(batch)
        if batch.status == "failed":
            raise_if_full(errors)
        ending = f"batch {batch.id} ended as {batch.status}, with no answer to this request"
        unanswered = Response(None, f"{ending}: {errors}" if errors else ending)
        found = dict.fromkeys(order.requests, unanswered)
        # Expired and cancelled batches hold paid answers too.
        for file_id in filter(None, (batch.error_file_id, batch.output_file_id)):
            found |= await self._download(file_id)
        return found

    async def aclose(self) -> None:
        await self._connection.aclose()

    def _recorded(self, order: BatchOrder, batch: Batch) -> Batch:
        order.batch_id = batch.id
        self._journal.save(order)
        return batch

    async def _retrieve(self, order: BatchOrder, batch_id: str, retries: int) -> Batch:
        async def retrieve(client: AsyncOpenAI) -> Batch:
            return _checked(await client.batches.retrieve(batch_id))

        return await self._retry(retrieve, retries, order.ordered_at + SECONDS_TO_APPEAR)

    async def _download(self, file_id: str) -> dict[str, Response]:
        async def download(client: AsyncOpenAI) -> dict[str, Response]:
            content = (await client.files.content(file_id)).content
            responses = dict(responses_in(content))
            if content.strip() and not responses:
                raise TypeError("not a batch's results")  # Such as a proxy's error page.
            return responses

        return await self._retry(download, _RETRIES_WHILE_WAITING)

    async def _retry(self, call: _SdkCall[T], retries: int, appears_by: float = 0) -> T:
        """Until the time `appears_by`, a 404 only means that the server does not show it yet."""
        failures = 0
        while isinstance(outcome := await self._attempt(call), Response):
            if outcome.status == 404 and time.time() < appears_by:
                await asyncio.sleep(SECONDS_TO_APPEAR / 30)
            else:
                failures += 1
                await self._wait_or_give_up(outcome, failures, retries)
        return outcome

    async def _attempt(self, call: _SdkCall[T]) -> T | Response:
        try:
            return await self._connection.attempt(call)
        except (json.JSONDecodeError, AttributeError, TypeError):
            # The SDK hands on whatever came with status 200, unchecked.
            return Response(None, "the server's response is not in the Batch API's format")

    async def _wait_or_give_up(self, response: Response, failures: int, retries: int) -> None:
        failure = classify(response, {})
        if response.status in (404, 405):
            advice = (
                "Check that this server has a Batch API, and that the key is the same account's."
            )
            failure = FailedTry("stop", failure.detail, advice)
        if not failure.may_pass or failures > retries:
            raise ModelStopped(self.credentials.safe_message(failure))
        await asyncio.sleep(backoff(failures, failure.wait))


def _errors_of(batch: Batch) -> str:
    errors = (batch.errors and batch.errors.data) or []
    return " ".join(filter(None, (errors[0].message, errors[0].code))) if errors else ""


def _checked(batch: Batch) -> Batch:
    if not (batch.id and batch.status):
        raise TypeError("not a batch")
    return batch
