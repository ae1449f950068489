"""The lines that go into a batch, and those that come out."""

import json
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from proofmill.llm.http.pacing import guess_input_tokens
from proofmill.llm.request import Request
from proofmill.llm.responses.failures import Response
from proofmill.llm.responses.loose_json import as_object, parse_json

CHAT_PATH = "/v1/chat/completions"
MAX_REQUESTS = 50_000
MAX_BYTES = 200_000_000


class Line(NamedTuple):
    text: bytes
    tokens: int
    """A guess at the prompt's length, which is what a provider's queue counts."""


def request_line(request: Request) -> Line:
    messages = list(request.messages)
    body = {"model": request.model.settings.model, "messages": messages, **request.params}
    line = {"custom_id": request.key, "method": "POST", "url": CHAT_PATH, "body": body}
    return Line(json.dumps(line).encode("ascii") + b"\n", guess_input_tokens(messages))


def split(lines: Mapping[str, Line], most_tokens: float) -> Iterator[dict[str, Line]]:
    """Parts that each fit in one file, and in the queue."""
    part: dict[str, Line] = {}
    size = tokens = 0
    for key, line in lines.items():
        size, tokens = size + len(line.text), tokens + line.tokens
        if part and (len(part) == MAX_REQUESTS or size > MAX_BYTES or tokens > most_tokens):
            yield part
            part, size, tokens = {}, len(line.text), line.tokens
        part[key] = line
    if part:
        yield part


def responses_in(content: bytes) -> Iterator[tuple[str, Response]]:
    """Each readable line of an output or error file, under its request's key."""
    for raw in content.splitlines():
        line = as_object(parse_json(raw.decode("utf-8-sig", errors="replace")))
        key, response = line.get("custom_id"), as_object(line.get("response"))
        if not isinstance(key, str):
            continue
        if isinstance(status := response.get("status_code"), int):
            yield key, Response(status, json.dumps(response.get("body") or line.get("error")))
        else:
            error = as_object(line.get("error"))
            yield key, Response(None, str(error.get("message") or "its line holds no response"))
