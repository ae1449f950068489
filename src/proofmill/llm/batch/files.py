"""Writes the lines of a batch's input file, and reads those of its output files."""

import json
from collections.abc import Iterator, Mapping
from typing import Final, NamedTuple

from proofmill.llm.request import Request
from proofmill.llm.responses.failures import Response
from proofmill.llm.responses.loose_json import as_object, parse_json
from proofmill.llm.tokens import guess_input_tokens
from proofmill.reading.values import whole_number

CHAT_PATH: Final = "/v1/chat/completions"
MAX_REQUESTS = 50_000
"""Most requests in one batch."""
MAX_BYTES = 200_000_000
"""Most bytes in one batch."""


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


def is_request_line(line: Mapping[str, object]) -> bool:
    return line.keys() >= {"custom_id", "url", "body"} and "response" not in line


def responses_in(content: bytes) -> Iterator[tuple[str, Response]]:
    """Yield the request's key and the response from each readable line of an output file."""
    for raw in content.splitlines():
        if found := response_in(as_object(parse_json(raw.decode("utf-8-sig", errors="replace")))):
            yield found


def response_in(line: Mapping[str, object]) -> tuple[str, Response] | None:
    """Return the request's key and its response, or None if the line names no request.

    OpenAI puts a rejection in the response's body. vLLM leaves that null, and fills `error`.
    """
    key, response, error = line.get("custom_id"), as_object(line.get("response")), line.get("error")
    if not isinstance(key, str):
        return None
    body = response.get("body")
    if status := whole_number(response.get("status_code", 200 if body else None)):
        return key, Response(status, json.dumps(body or _as_error(error)))
    message = as_object(_as_error(error)).get("message")
    return key, Response(None, str(message or "its line holds no response"))


def _as_error(error: object) -> object:
    return {"message": error} if isinstance(error, str) else error
