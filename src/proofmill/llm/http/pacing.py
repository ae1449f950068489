"""When the next request may go: even spacing under a model's limits, and backoff."""

import math
import random
from collections.abc import Mapping, Sequence

from pydantic import JsonValue

from proofmill.llm.reply import Message

FIRST_BACKOFF = 0.25
MAX_BACKOFF = 8.0
_BYTES_PER_TOKEN = 4
_GUESSED_OUTPUT_TOKENS = 256


class Pacer:
    """Spaces requests evenly, since providers enforce a minute's limit over shorter spans."""

    def __init__(self, requests_per_minute: int | None, tokens_per_minute: int | None) -> None:
        self._per_request = 60 / (requests_per_minute or math.inf)
        self._per_token = 60 / (tokens_per_minute or math.inf)
        self._requests_free_at = self._tokens_free_at = -math.inf

    def take(self, tokens: int, now: float) -> float:
        """Book a request and return 0, or else return the seconds until it is worth trying."""
        wait = max(self._requests_free_at, self._tokens_free_at) - now
        if wait > 0:
            return wait
        self._requests_free_at = now + self._per_request
        self._tokens_free_at = now + tokens * self._per_token
        return 0

    def correct(self, booked: int, used: int) -> None:
        self._tokens_free_at += (used - booked) * self._per_token


def estimate_tokens(messages: Sequence[Message], params: Mapping[str, JsonValue]) -> int:
    return guess_input_tokens(messages) + guess_output_tokens(params)


def guess_input_tokens(messages: Sequence[Message]) -> int:
    size = sum(len(message["content"].encode(errors="replace")) for message in messages)
    return math.ceil(size / _BYTES_PER_TOKEN)


def guess_output_tokens(params: Mapping[str, JsonValue], usual: int | None = None) -> int:
    guess = _GUESSED_OUTPUT_TOKENS if usual is None else usual
    return min(guess, token_cap(params) or guess)


def cap_field(params: Mapping[str, JsonValue]) -> str:
    return "max_completion_tokens" if "max_completion_tokens" in params else "max_tokens"


def token_cap(params: Mapping[str, JsonValue]) -> int | None:
    cap = params.get(cap_field(params))
    return cap if isinstance(cap, int) and cap > 0 else None


def backoff(failures: int, asked: float | None) -> float:
    """Seconds to wait after `failures` in a row: never less than the server `asked` for."""
    ceiling = min(MAX_BACKOFF, FIRST_BACKOFF * 2.0 ** min(failures - 1, 32))
    at_least = 0 if asked is None else asked + random.uniform(0.1, 0.5) * FIRST_BACKOFF
    return max(at_least, ceiling * random.uniform(0.5, 1))
