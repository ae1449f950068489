"""Reads a `Reply` out of a chat completion's raw body, however loosely it keeps to the format."""

import json
import re
from collections.abc import Iterator

from proofmill.llm.reply import Reply, ReplyStatus

_THINK_TAG = re.compile(r"<(/?)think(?:ing)?>", re.IGNORECASE)
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_MOST_TOKENS = 2**31 - 1


def read_reply(body: str, seconds: float | None, context: int | None = None) -> Reply | None:
    """The reply in `body`, or None if it holds none.

    `context` is given for a server that drops what exceeds it without saying so.
    """
    document = as_object(parse_json(body))
    choices = document.get("choices")
    choice = as_object(choices[0]) if isinstance(choices, list) and choices else {}
    message = as_object(choice.get("message"))
    finish = _string(choice.get("finish_reason")) or None
    if document.get("error") or choice.get("error") or finish == "error" or not (message or finish):
        return None

    content = message.get("content")
    text, inline_reasoning = _split_reasoning("".join(_parts(content, "text")))
    thoughts = [
        _string(message.get("reasoning")) or _string(message.get("reasoning_content")),
        *_typed_parts(content, "thinking", "reasoning"),
        inline_reasoning,
    ]
    refusal = _string(message.get("refusal")) or "".join(_typed_parts(content, "refusal"))
    read, written = _usage(as_object(document.get("usage")))

    status: ReplyStatus = "ok"
    if refusal.strip() or (finish or "").startswith("content_filter"):
        status, text = "refused", refusal.strip() or text
    elif finish == "length" or (context and (read or 0) + (written or 0) > context):
        status = "truncated"
    reasoning = "\n".join(thought.strip() for thought in thoughts if thought.strip()) or None
    return Reply(text, status, reasoning, finish, read, written, seconds)


def parse_json(body: str) -> object:
    """The value in `body`, or None if it is not JSON."""
    try:
        return json.loads(body, strict=False)
    except (ValueError, RecursionError):
        return None


def as_object(value: object) -> dict[str, object]:
    return value if isinstance(value, dict) else {}


def storable(text: str) -> str:
    """JSON can spell half a surrogate pair, which UTF-8, and so Parquet, cannot hold."""
    return _LONE_SURROGATE.sub("\ufffd", text)


def _string(value: object) -> str:
    return storable(value) if isinstance(value, str) else ""


def _parts(content: object, field: str) -> Iterator[str]:
    """The text in content that is a string, one part or a list of either."""
    for part in content if isinstance(content, list) else [content]:
        if not isinstance(part, dict):
            yield _string(part)
        elif part.get("type", field) in (field, f"output_{field}"):
            yield _string(part.get(field))


def _typed_parts(content: object, *kinds: str) -> Iterator[str]:
    for part in map(as_object, content if isinstance(content, list) else []):
        if (kind := _string(part.get("type"))) in kinds:
            yield "".join(_parts(part.get(kind, part.get("text")), "text"))


def _split_reasoning(content: str) -> tuple[str, str]:
    """The answer, and the reasoning that stood in think tags."""
    first, *rest = _THINK_TAG.split(content)
    if not rest:
        return content, ""
    answer, reasoning = [first], list[str]()
    thinking = False
    for slash, following in zip(rest[::2], rest[1::2], strict=True):
        if slash and not thinking:
            # Some chat templates put the opening tag in the prompt.
            reasoning += answer
            answer.clear()
        thinking = not slash
        (reasoning if thinking else answer).append(following)
    return "".join(answer).strip(), "\n".join(filter(None, map(str.strip, reasoning)))


def _usage(usage: dict[str, object]) -> tuple[int | None, int | None]:
    read, written, total = (
        _count(usage.get(f"{name}_tokens")) for name in ("prompt", "completion", "total")
    )
    if read is not None and total is not None and total - read > (written or 0):
        # Gemini bills reasoning as output, but counts it only in the total.
        written = total - read
    return read, written


def _count(value: object) -> int | None:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return int(value) if 0 <= value <= _MOST_TOKENS else None
