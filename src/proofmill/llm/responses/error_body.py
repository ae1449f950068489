"""Reads what a server says in a response that holds no reply."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from proofmill.llm.costs.usage import Usage
from proofmill.llm.responses.loose_json import as_object, as_text, parse_json
from proofmill.llm.responses.token_counts import read_usage

_MAX_SEARCHED = 10_000
_MAX_DEPTH = 8
_TAG = re.compile(r"<(style|script)\b.*?</\1>|<[^<>]*>", re.DOTALL | re.IGNORECASE)
# These quote the prompt or the model, whose words say nothing about the failure.
_QUOTING_FIELDS = {"failed_generation", "flagged_input", "input", "messages", "choices", "patterns"}


@dataclass(frozen=True)
class ErrorBody:
    """What a server's error response says, whatever its format."""

    message: str
    """The text for people, with the cause that a router passed on from the provider behind it."""
    facts: str = ""
    """All that the server says, codes included, in lower case. It is empty for a web page."""
    code: object = None
    param: object = None
    generation: str | None = None
    """What the model wrote, if the server rejected that."""
    usage: Usage = Usage()  # noqa: RUF009 (frozen)


def read_error(body: str) -> ErrorBody:
    document = parse_json(body)
    if document is None:
        text = body[:_MAX_SEARCHED].strip()
        if text.startswith("<"):
            return ErrorBody(" ".join(_TAG.sub(" ", text).split()))
        return ErrorBody(text, text.lower())
    error = _error_in(document)
    generation = error.get("failed_generation")
    return ErrorBody(
        message=_message(error) or body[:_MAX_SEARCHED],
        facts="\n".join(_facts("", document, _MAX_DEPTH))[:_MAX_SEARCHED].lower(),
        code=error.get("code"),
        param=error.get("param"),
        generation=None if generation is None else as_text(generation),
        usage=read_usage(as_object(document).get("usage")),
    )


def _error_in(document: object) -> dict[str, object]:
    if isinstance(document, list) and document:
        document = document[0]
    outer = as_object(document)
    error = outer.get("error") or outer.get("detail") or outer
    return error if isinstance(error, dict) else {"message": error}


def _message(error: dict[str, object]) -> str:
    message = _spelt(error.get("message"))
    raw = as_object(error.get("metadata")).get("raw")
    inner = _error_in(parse_json(raw) if isinstance(raw, str) else raw)
    cause = _spelt(inner.get("message") or raw)
    return ": ".join(filter(None, (message, cause)))[:_MAX_SEARCHED]


def _spelt(value: object) -> str:
    if not value or isinstance(value, str):
        return as_text(value)
    return as_text(json.dumps(value, ensure_ascii=False))


def _facts(name: str, value: object, depth: int) -> Iterator[str]:
    if not depth or name in _QUOTING_FIELDS:
        return
    if isinstance(value, dict):
        for field, inner in value.items():
            yield from _facts(field, inner, depth - 1)
    elif isinstance(value, list):
        for inner in value:
            yield from _facts(name, inner, depth - 1)
    elif isinstance(value, str):
        yield f"{name}: {value}"
