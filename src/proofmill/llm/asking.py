"""Fans a method out over a stage's items, and logs every request that it makes."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Generic, TypeVar

from pydantic import JsonValue

from proofmill.errors import UserError
from proofmill.llm.gateway import Gateway
from proofmill.llm.identity import ResolvedModel
from proofmill.llm.reply import Ask, Message, Reply, RequestFailed, user
from proofmill.llm.request import Request
from proofmill.llm.tables import LLM_CALLS
from proofmill.progress import Meter
from proofmill.warehouse.frames import RowBuffer

Item = TypeVar("Item")
T = TypeVar("T")

# Cells that share a model take turns in runs this long, so a server can reuse a prompt's prefix.
_FEWEST_WORKERS = 64


@dataclass(frozen=True, slots=True)
class Outcome(Generic[Item, T]):
    """What a method gave for one item: a `value`, or else an `error`."""

    item_id: str
    item: Item
    repeat: int
    value: T | None
    error: str | None = None


async def together(awaitables: Iterable[Awaitable[T]]) -> list[T]:
    """Await all at once. A failed request lets the others finish, since they are paid for."""
    waiting = list(awaitables)
    if len(waiting) == 1:
        return [await waiting[0]]
    tasks = [asyncio.ensure_future(each) for each in waiting]
    try:
        return await asyncio.gather(*tasks)
    except BaseException as error:
        if not isinstance(error, RequestFailed):
            for task in tasks:
                task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        raise


class Asker:
    """One stage's way to the models. The first of `models` is asked unless another is named."""

    def __init__(self, gateway: Gateway, models: Sequence[ResolvedModel], meter: Meter) -> None:
        self._gateway = gateway
        self._models = {model.name: model for model in models}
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
        pending = product(repeats, items)
        total = len(repeats) * len(items)
        self._meter.total += total

        async def work() -> None:
            for repeat, item_id in pending:
                outcomes.append(await self._answer(item_id, items[item_id], repeat, method))
                self._meter.done += 1
                await asyncio.sleep(0)  # Cache hits never wait, and would starve other cells.

        models = [model.settings for model in self._models.values()]
        workers = max(_FEWEST_WORKERS, 2 * sum(model.slots for model in models))
        if any(model.batch for model in models):
            workers = total  # A batch holds only the requests that are waiting together.
        await together(work() for _ in range(min(total, workers)))
        return outcomes

    async def fetch(self, request: Request, item_id: str, purpose: str) -> Reply:
        return await self._gateway.fetch(request, self._meter, purpose)

    async def _answer(
        self, item_id: str, item: Item, repeat: int, method: Callable[[Item, Ask], Awaitable[T]]
    ) -> Outcome[Item, T]:
        try:
            return Outcome(
                item_id, item, repeat, await method(item, partial(self._ask, item_id, repeat))
            )
        except RequestFailed as error:
            return Outcome(item_id, item, repeat, None, str(error))
        except (UserError, OSError):
            raise
        except Exception as error:  # One odd item must not end the night.
            self.errors.append(f"the method failed on an item: {error!r}")
            return Outcome(item_id, item, repeat, None, self.errors[-1])

    async def _ask(
        self,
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
        request = Request(asked, messages, defaults or {}, repeat, sample)
        call: dict[str, object] = {
            "repeat": repeat,
            "item_id": item_id,
            "purpose": purpose,
            "asked_model": asked.name,
            "messages": json.dumps(messages, ensure_ascii=False),
            "params": json.dumps(request.params, sort_keys=True),
            "period": asked.period,
            "cache_key": request.key,
        }
        try:
            reply = await self.fetch(request, item_id, purpose)
        except RequestFailed as error:
            self.errors.append(str(error))
            self.calls.append(call | {"status": "error", "error": str(error)})
            raise
        call.update(
            status=reply.status,
            reply=reply.text,
            reasoning=reply.reasoning,
            finish_reason=reply.finish_reason,
            input_tokens=reply.input_tokens,
            output_tokens=reply.output_tokens,
            seconds=reply.seconds,
        )
        self.calls.append(call)
        return reply
