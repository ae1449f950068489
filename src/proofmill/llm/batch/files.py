"""Writes the lines of a batch's input file, and reads those of its output files."""

import json
from collections.abc import Iterator, Mapping
from typing import Final, NamedTuple

from proofmill.llm.request import Request
from proofmill.llm.responses.failures import Response
from proofmill.llm.responses.loose_json import as_object, parse_json
from proofmill.llm.tokens import guess_input_tokens

CHAT_PATH: Final = "/v1/chat/completions"
MAX_REQUESTS = 50_000
MAX_BYTES = 200_000_000


class RequestLine(NamedTuple):
    """One request, as a line of a batch's input file."""

    text: bytes
    tokens: int
    """A guess at the prompt's length, which is what a provider's queue counts."""


def request_line(request: Request) -> RequestLine:
    messages = list(request.messages)
    body = {"model": request.model.settings.model, "messages": messages, **request.params}
    line = {"custom_id": request.key, "method": "POST", "url": CHAT_PATH, "body": body}
    return RequestLine(json.dumps(line).encode("ascii") + b"\n", guess_input_tokens(messages))


def split(lines: Mapping[str, RequestLine], most_tokens: float) -> Iterator[dict[str, RequestLine]]:
    """Split the lines into parts that each fit in one file, and in the provider's queue."""
    part: dict[str, RequestLine] = {}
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
    """Yield the request's key and the response from each readable line of an output file."""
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
