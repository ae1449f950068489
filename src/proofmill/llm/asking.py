"""Fans a method out over a stage's items, and logs every request that it makes."""

import asyncio
import json
import random
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, Generic, TypeVar

from pydantic import JsonValue

from proofmill.errors import UserError
from proofmill.llm.cell import Call, Cell
from proofmill.llm.gateway import Gateway
from proofmill.llm.http.stops import FieldRejected
from proofmill.llm.identity import ResolvedModel
from proofmill.llm.reply import Ask, Message, Reply, RequestFailed, together, user
from proofmill.llm.request import Request
from proofmill.llm.responses.failures import SCHEMA_FIELD
from proofmill.llm.tables import LLM_CALLS
from proofmill.progress import Meter
from proofmill.warehouse.frames import RowBuffer

Item = TypeVar("Item")
T = TypeVar("T")
_Row = dict[str, Any]

# Cells that share a model take turns in runs this long, so a server can reuse a prompt's prefix.
_MIN_WORKERS = 64


@dataclass(frozen=True, slots=True)
class Outcome(Generic[Item, T]):
    """What a method gave for one item: a `value`, or else an `error`."""

    item_id: str
    item: Item
    repeat: int
    value: T | None
    error: str | None = None


class Asker:
    """One stage's way to the models. The first of `models` is asked unless another is named."""

    def __init__(
        self,
        gateway: Gateway,
        models: Sequence[ResolvedModel],
        meter: Meter,
        last_failures: Mapping[str, str] | None = None,
    ) -> None:
        self._gateway = gateway
        self._models = {model.name: model for model in models}
        self._cells = {model.name: Cell(meter, last_failures) for model in models}
        self._default = models[0]
        self._meter = meter
        self.calls = RowBuffer(LLM_CALLS)
        self.errors: list[str] = []

    async def each(
        self,
        items: Mapping[str, Item],
        method: Callable[[Item, Ask], Awaitable[T]],
        repeats: Sequence[int] = (1,),
    ) -> list[Outcome[Item, T]]:
        """Run `method` on every item, given by its id, once for each repeat."""
        outcomes: list[Outcome[Item, T]] = []
        turned_away: list[_Row] = []
        # Shuffled, so that bad prompts side by side in a file do not pass for a fault of the cell.
        pending = product(repeats, random.sample(list(items), len(items)))
        total = len(repeats) * len(items)
        self._meter.total += total

        async def work() -> None:
            for repeat, item_id in pending:
                ask = partial(self._ask, turned_away, item_id, repeat)
                outcomes.append(await self._answer(item_id, items[item_id], repeat, method, ask))
                self._meter.done += 1
                await asyncio.sleep(0)  # Cache hits never wait, and would starve other cells.

        models = [model.settings for model in self._models.values()]
        workers = max(_MIN_WORKERS, 2 * sum(model.slots for model in models))
        if any(model.batch for model in models):
            workers = total  # A batch holds only the requests that are waiting together.
        await together(work() for _ in range(min(total, workers)))
        for name, cell in self._cells.items():
            if cell.needs_a_control:
                await self._gateway.send_control(self._models[name], cell)
        errors = self._log_turned_away(turned_away)
        return [
            Outcome(each.item_id, each.item, each.repeat, None, error)
            if (error := errors.get((each.item_id, each.repeat)))
            else each
            for each in outcomes
        ]

    async def fetch(self, request: Request, item_id: str, purpose: str) -> Reply:
        cell = self._cells[request.model.name]
        return await self._gateway.fetch(Call(request, cell, item_id, purpose))

    async def _answer(
        self,
        item_id: str,
        item: Item,
        repeat: int,
        method: Callable[[Item, Ask], Awaitable[T]],
        ask: Ask,
    ) -> Outcome[Item, T]:
        try:
            return Outcome(item_id, item, repeat, await method(item, ask))
        except RequestFailed as error:
            return Outcome(item_id, item, repeat, None, str(error))
        except (UserError, OSError):
            raise
        except Exception as error:  # One odd item must not end the night.
            self.errors.append(f"the method failed on an item: {error!r}")
            return Outcome(item_id, item, repeat, None, self.errors[-1])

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
    ) -> Reply:
        asked = self._models[model] if model else self._default
        messages = user(prompt) if isinstance(prompt, str) else list(prompt)
        request = self._gateway.as_paid_for(
            Request(asked, messages, defaults or {}, repeat, sample)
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
        """Only at the end is it known whether the prompts were to blame. Gives the errors."""
        disbelieved = {name: cell.disbelieved() for name, cell in self._cells.items()}
        errors = {}
        for row in rows:
            reply: Reply = row.pop("reply")
            if error := disbelieved[row["asked_model"]].get(row["cache_key"]):
                errors[row["item_id"], row["repeat"]] = error
                self._log_error(row, error, 1, reply.cost_usd)
            else:
                self.calls.append(row | _reply_row(reply))
        return errors

    def _log_error(self, row: _Row, error: str, tries: int, cost_usd: float | None) -> None:
        self._meter.failed += 1
        self.errors.append(error)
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
    return {
        "status": reply.status,
        "reply": reply.text,
        "reasoning": reply.reasoning,
        "finish_reason": reply.finish_reason,
        "input_tokens": reply.input_tokens,
        "output_tokens": reply.output_tokens,
        "seconds": reply.seconds,
        "served_model": reply.served_model,
        "reasoning_tokens": reply.reasoning_tokens,
        "cached_tokens": reply.cached_tokens,
        "cost_usd": reply.cost_usd,
    }
