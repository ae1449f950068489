"""What a method sees of a model: it calls `ask` with messages and gets a `Reply`."""

import asyncio
from collections.abc import Awaitable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypedDict, TypeVar

from pydantic import JsonValue

T = TypeVar("T")
ReplyStatus = Literal["ok", "truncated", "refused", "too_long", "unparsed"]


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True, slots=True)
class Reply:
    """A model's answer. `text` is empty for null content, and never holds reasoning.

    The fields after `status` mean the same as the columns of `llm_calls`.
    """

    text: str
    status: ReplyStatus = "ok"
    """One of `ok`, `truncated`, `refused`, `too_long` and `unparsed`."""
    reasoning: str | None = None
    finish_reason: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    seconds: float | None = None
    """How long the request took when it was really sent."""
    served_model: str | None = None
    reasoning_tokens: int | None = None
    cached_tokens: int | None = None
    cost_usd: float | None = None


class RequestFailed(Exception):
    """No reply was had. This says nothing about the model, and the next run asks again."""

    tries: int = 0
    cost_usd: float | None = None
    """What those tries may have been billed."""


class Ask(Protocol):
    """The type of the function by which a method sends a request."""

    async def __call__(
        self,
        prompt: str | Sequence[Message],
        *,
        purpose: str = "answer",
        defaults: Mapping[str, JsonValue] | None = None,
        model: str | None = None,
        sample: int = 0,
        params: Mapping[str, JsonValue] | None = None,
    ) -> Reply:
        """Get one reply, from the cache or the model, or raise `RequestFailed`.

        `prompt` is a text, or a list of `{"role": …, "content": …}`. `purpose` labels the request
        in `llm_calls`. `defaults` are request fields that the model's `params` override, while
        `params` override the model's. `model` names a model other than the cell's. `sample` tells
        apart several draws of one prompt, which would otherwise share a reply.
        """


def user(text: str) -> list[Message]:
    return [{"role": "user", "content": text}]


def as_messages(prompt: str | Sequence[Message]) -> list[Message]:
    return user(prompt) if isinstance(prompt, str) else list(prompt)


def adjusted(
    ask: Ask, system: str | None, params: Mapping[str, JsonValue], turns: Sequence[Message] = ()
) -> Ask:
    """An `ask` whose requests have this system prompt, these parameters and these earlier turns."""

    async def asking(prompt: str | Sequence[Message], **options: Any) -> Reply:
        messages = as_messages(prompt)
        own = [each for each in messages if each["role"] == "system"]
        opening: list[Message] = [{"role": "system", "content": system}] if system else own
        rest = [each for each in messages if each["role"] != "system"]
        options["params"] = {**(options.get("params") or {}), **params}
        return await ask([*opening, *turns, *rest], **options)

    return asking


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
