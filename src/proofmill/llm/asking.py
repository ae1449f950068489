"""Runs a method on each of a stage's items, and logs every request that it makes.

A piece with a rejection in doubt is stored only when the cell's other pieces have settled it.
"""

import asyncio
import json
import random
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, nullcontext
from copy import copy
from dataclasses import dataclass, fields, replace
from functools import partial
from itertools import product
from typing import Any, Generic, Self, TypeVar

from pydantic import JsonValue

from proofmill.errors import UserError, plural
from proofmill.llm.cell import Call, CellMonitor
from proofmill.llm.gateway import Gateway
from proofmill.llm.http.stops import FieldRejected
from proofmill.llm.identity import ResolvedModel
from proofmill.llm.lane import PieceQueue
from proofmill.llm.reply import Ask, Message, Reply, RequestFailed, as_messages, together
from proofmill.llm.request import Request
from proofmill.llm.responses.failures import SCHEMA_FIELD
from proofmill.progress import Meter

Item = TypeVar("Item")
T = TypeVar("T")
_Row = dict[str, Any]

_REPLY_COLUMNS = [field.name for field in fields(Reply) if field.name != "text"]


@dataclass(frozen=True, slots=True)
class Outcome(Generic[Item, T]):
    """What a method gave for one item in one repeat: a `value`, or else an `error`."""

    item_id: str
    item: Item
    repeat: int
    value: T | None
    error: str | None = None


class Asker:
    """Runs one stage's method on its items, and logs each request as a row of `llm_calls`.

    A method asks the first of the stage's `models`, unless it names another of them. Importing this
    class loads Polars, so import it under `TYPE_CHECKING`.
    """

    def __init__(
        self,
        gateway: Gateway,
        models: Sequence[ResolvedModel],
        meter: Meter,
        last_failures: Mapping[str, str] | None = None,
    ) -> None:
        self._gateway = gateway
        self._models = {model.name: model for model in models}
        self._cells = {model.name: CellMonitor(meter, last_failures) for model in models}
        self._default = models[0]
        self._meter = meter
        lane = gateway.lane_of(models)
        self._pieces = PieceQueue(lane)
        self._place = AsyncExitStack()
        self._one_control = asyncio.Lock()
        self._turn: AbstractAsyncContextManager[None] = nullcontext()
        self._workers = lane.width
        self.calls: list[_Row] = []
        self.errors: list[str] = []
        self.unanswered: set[object] = set()
        """What the errors are of, with equal requests once. All pieces add to the same set."""

    @asynccontextmanager
    async def for_piece(self, items: int) -> AsyncIterator[Self]:
        """Internal: wait for the piece's turn, and yield an asker for that piece's `calls`.

        Its `errors` are added to this one's. What the responses say of the cell is shared, and so
        is the meter, whose total should already include `items`.
        """
        piece = copy(self)
        piece.calls, piece.errors = [], []
        piece._turn, piece._workers = self._pieces.turn, max(self._workers, items)
        async with AsyncExitStack() as piece._place:
            await piece._place.enter_async_context(self._pieces.asking(items))
            self._meter.total -= items  # They were a forecast, and `each` counts the real ones.
            yield piece
        self.errors += piece.errors

    def note_stored(self, model: str, answers: int, rejections: int) -> None:
        """Internal: count an earlier run's requests of the stage as evidence about the cell."""
        self._cells[model].note_stored(answers, rejections)

    async def each(
        self,
        items: Mapping[str, Item],
        method: Callable[[Item, Ask], Awaitable[T]],
        repeats: Sequence[int] = (1,),
    ) -> list[Outcome[Item, T]]:
        """Call `method(item, ask)` on every item, once for each repeat.

        `items` are keyed by their ids. Each outcome has `item_id`, `repeat`, and a `value` or an
        `error`. A failed request or an exception in `method` gives that item an `error`, and the
        others go on. The outcomes come in no fixed order.
        """
        outcomes: dict[tuple[str, int], Outcome[Item, T]] = {}
        turned_away: list[_Row] = []
        # Shuffled, so that bad prompts side by side in a file do not pass for a fault of the cell.
        pending = product(repeats, random.sample(list(items), len(items)))
        total = len(repeats) * len(items)
        self._meter.total += total

        async def work() -> None:
            for repeat, item_id in pending:
                item, ask = items[item_id], partial(self._ask, turned_away, item_id, repeat)
                async with self._turn:
                    value, error = await self._attempt(method, item, ask)
                    await asyncio.sleep(0)  # Cache hits never wait, and would starve other cells.
                outcomes[item_id, repeat] = Outcome(item_id, item, repeat, value, error)
                self._meter.done += 1

        await together(work() for _ in range(min(total, self._workers)))
        await self._settle_doubts({row["cache_key"] for row in turned_away})
        for key, error in self._log_turned_away(turned_away).items():
            outcomes[key] = replace(outcomes[key], value=None, error=error)
        return list(outcomes.values())

    def failure_summary(self) -> str:
        [(commonest, _)] = Counter(self.errors).most_common(1)
        return f"{plural(len(self.unanswered), 'request')} failed, most often with: {commonest}"

    async def fetch(self, request: Request, item_id: str, purpose: str) -> Reply:
        """Internal: return the reply to one request, or raise `RequestFailed`."""
        cell = self._cells[request.model.name]
        return await self._gateway.fetch(Call(request, cell, item_id, purpose))

    async def _settle_doubts(self, rejected: set[str]) -> None:
        """A rejection is no answer while the cell's other pieces may still disprove it."""

        def in_doubt() -> bool:
            return any(cell.is_in_doubt(rejected) for cell in self._cells.values())

        if not in_doubt():
            return
        await self._place.aclose()  # The pieces that it waits for may need its room.
        await self._pieces.wait_while(in_doubt)
        for name, cell in self._cells.items():
            async with self._one_control:
                if cell.is_in_doubt(rejected) and cell.needs_a_control:
                    await self._gateway.send_control(self._models[name], cell)

    async def _attempt(
        self, method: Callable[[Item, Ask], Awaitable[T]], item: Item, ask: Ask
    ) -> tuple[T | None, str | None]:
        """Return the method's value, or else why it has none."""
        try:
            return await method(item, ask), None
        except RequestFailed as error:
            return None, str(error)
        except (UserError, OSError):
            raise
        except Exception as error:  # One odd item must not end the run.
            self.errors.append(f"the method failed on an item: {error!r}")
            self.unanswered.add(object())
            return None, self.errors[-1]

    async def _ask(
        self,
        turned_away: list[_Row],
        item_id: str,
        repeat: int,
        prompt: str | Sequence[Message],
        *,
        purpose: str = "answer",
        defaults: Mapping[str, JsonValue] | None = None,
        model: str | None = None,
        sample: int = 0,
        params: Mapping[str, JsonValue] | None = None,
    ) -> Reply:
        asked = self._models[model] if model else self._default
        request = self._gateway.as_paid_for(
            Request(asked, as_messages(prompt), defaults or {}, repeat, sample, params)
        )
        try:
            try:
                reply = await self.fetch(request, item_id, purpose)
            except FieldRejected as error:
                if error.field != SCHEMA_FIELD or not (plainer := request.without_size_bounds()):
                    raise
                reply = await self.fetch(request := plainer, item_id, purpose)
        except RequestFailed as error:
            row = _request_row(request, item_id, purpose)
            self._log_error(row, str(error), error.tries, error.cost_usd)
            raise
        row = _request_row(request, item_id, purpose)
        if reply.status in ("refused", "too_long"):
            turned_away.append(row | {"reply": reply})
        else:
            self.calls.append(row | _reply_row(reply))
        return reply

    def _log_turned_away(self, rows: list[_Row]) -> dict[tuple[str, int], str]:
        """Log the refused and overlong prompts, and return the errors among them by item and
        repeat.

        Whether a prompt was to blame is known only once every other prompt has been asked.
        """
        untrusted_rejections = {
            name: cell.untrusted_rejections() for name, cell in self._cells.items()
        }
        errors = {}
        for row in rows:
            reply: Reply = row.pop("reply")
            if error := untrusted_rejections[row["asked_model"]].get(row["cache_key"]):
                errors[row["item_id"], row["repeat"]] = error
                self._log_error(row, error, 1, reply.cost_usd)
            else:
                self.calls.append(row | _reply_row(reply))
        return errors

    def _log_error(self, row: _Row, error: str, tries: int, cost_usd: float | None) -> None:
        self._meter.failed += 1
        self.errors.append(error)
        self.unanswered.add((row["asked_model"], row["cache_key"]))
        facts = {"status": "error", "error": error, "failed_tries": tries, "cost_usd": cost_usd}
        self.calls.append(row | facts)


def _request_row(request: Request, item_id: str, purpose: str) -> _Row:
    return {
        "repeat": request.repeat,
        "item_id": item_id,
        "purpose": purpose,
        "asked_model": request.model.name,
        "messages": json.dumps(request.messages, ensure_ascii=False),
        "params": json.dumps(request.params, sort_keys=True),
        "period": request.model.period,
        "cache_key": request.key,
    }


def _reply_row(reply: Reply) -> _Row:
    return {"reply": reply.text} | {name: getattr(reply, name) for name in _REPLY_COLUMNS}
