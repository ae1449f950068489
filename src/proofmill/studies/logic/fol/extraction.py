"""Finds the JSONFOL argument in a model's reply. Nothing is ever repaired.

The last complete JSON object with a `premises` key counts, whatever prose, code fences or wrapper
objects surround it. A fault is named by its path, such as `premises[1].formula.if`, or by line and
column.
"""

import json
import re
from typing import Any, NamedTuple

from proofmill.studies.logic.fol import jsonfol as fol
from proofmill.studies.logic.fol.jsonfol import Argument, JsonObject, Malformed

MAX_CHARACTERS = 1_000_000
"""Characters of a text that is searched for an argument."""

# An unquoted or single-quoted key is tried too, so that its fault can be named.
_OPENING = re.compile(r"""\{\s*+(?:"|['“]?premises)""")
_FIRST_WINDOW = 1024
_MAX_LITERAL = len("-Infinity")


class _Attempt(NamedTuple):
    """The result of decoding JSON from one opening brace."""

    candidates: list[JsonObject]
    end: int
    fault: str | None


def check_length(reply: str) -> None:
    if len(reply) > MAX_CHARACTERS:
        raise Malformed("", f"the text has over {MAX_CHARACTERS:,} characters; shorten it")


def find_argument(reply: str) -> Argument:
    """Returns the last complete JSON object that has a `premises` key, or raises `Malformed`."""
    check_length(reply)
    candidate, broken, position = None, None, 0
    while opening := _OPENING.search(reply, position):
        start = opening.start()
        attempt = _decode(reply, start)
        if attempt.candidates:
            candidate = attempt.candidates[-1]
        position = attempt.end
        if attempt.fault:
            if "premises" in reply[start : max(attempt.end, opening.end())]:
                broken = attempt
            # A stray quote in prose may have swallowed the brace that opens the argument.
            if (brace := reply.rfind("{", start + 1, attempt.end)) != -1:
                position = brace
    if candidate is not None:
        return fol.parse_argument(candidate)
    if broken:
        raise Malformed(_place(reply, broken.end), f"the JSON is broken here: {broken.fault}")
    raise Malformed("", 'no argument found; write {"premises": [...], "conclusion": ...}')


def _decode(reply: str, start: int) -> _Attempt:
    """Decodes one object, keeping the candidates that were whole before any fault."""
    candidates: list[JsonObject] = []

    def keep(pairs: list[tuple[str, Any]]) -> JsonObject:
        made = JsonObject(pairs)
        if "premises" in made:
            candidates.append(made)
        return made

    decoder = json.JSONDecoder(object_pairs_hook=keep, parse_int=float)
    # A JSONDecodeError counts the lines before it, which is quadratic over a whole reply.
    window = _FIRST_WINDOW
    while True:
        try:
            _, end = decoder.raw_decode(reply[start : start + window])
        except RecursionError:
            raise Malformed(_place(reply, start), fol.TOO_DEEP) from None
        except json.JSONDecodeError as error:
            in_string = error.msg.startswith("Unterminated")
            cut_by_window = in_string or error.pos >= window - _MAX_LITERAL
            if cut_by_window and start + window < len(reply):
                window *= 4
                continue
            end = start + error.pos
            if in_string or end == len(reply):
                return _Attempt(candidates, end, "the text ends before it is closed")
            return _Attempt(
                candidates, end, error.msg[0].lower() + error.msg[1:].removesuffix(" at")
            )
        return _Attempt(candidates, start + end, None)


def _place(text: str, position: int) -> str:
    line, column = text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position)
    return f"line {line}, column {column}"
