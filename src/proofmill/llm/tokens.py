"""Token caps, and guesses at token counts for use before a server has counted."""

import math
from collections.abc import Mapping, Sequence

from pydantic import JsonValue

from proofmill.llm.reply import Message

_BYTES_PER_TOKEN = 4
"""Bytes of a prompt that are taken as one token."""
_GUESSED_OUTPUT_TOKENS = 256
"""Output tokens that are guessed when there is no earlier reply."""


def guess_input_tokens(messages: Sequence[Message]) -> int:
    size = sum(len(message["content"].encode(errors="replace")) for message in messages)
    return math.ceil(size / _BYTES_PER_TOKEN)


def guess_output_tokens(params: Mapping[str, JsonValue], usual: int | None = None) -> int:
    """Return the `usual` length, or a default one, but no more than the token cap."""
    guess = _GUESSED_OUTPUT_TOKENS if usual is None else usual
    return min(guess, token_cap(params) or guess)


def cap_field(params: Mapping[str, JsonValue]) -> str:
    return "max_completion_tokens" if "max_completion_tokens" in params else "max_tokens"


def token_cap(params: Mapping[str, JsonValue]) -> int | None:
    cap = params.get(cap_field(params))
    return cap if isinstance(cap, int) and cap > 0 else None
