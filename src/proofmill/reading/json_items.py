"""Splits JSON Lines, or a JSON array, into items, going on after a broken one."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

DEPTH_LIMIT = 200

_MAX_ARRAY_FAULTS = 100
_START = re.compile(r"\s*(?:\{|\[\s*(?:[{\]]|\Z))")
_SPREAD_OVER_LINES = re.compile(r"\s*(?:\[|\{[ \t]*\n)")
_BETWEEN_ITEMS = re.compile(r"[\s,\]]*")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_TOO_DEEP = f"is nested more than {DEPTH_LIMIT} levels deep. Flatten it."
_DECODER = json.JSONDecoder(strict=False)


@dataclass(frozen=True)
class Fault:
    """Stands in for an item that could not be read."""

    message: str


def looks_like_json(text: str) -> bool:
    return _START.match(text) is not None


def json_items(text: str) -> Iterator[tuple[str, object]]:
    """Each item, or a `Fault`, after its place."""
    spread = looks_like_json(text) and _SPREAD_OVER_LINES.match(text)
    return _spread_items(text) if spread else _line_items(text)


def _line_items(text: str) -> Iterator[tuple[str, object]]:
    for number, line in enumerate(text.split("\n"), 1):
        # Joined files have a byte order mark in the middle.
        if line := line.lstrip("\ufeff").strip().removesuffix(","):
            try:
                item = _cleaned(_DECODER.decode(line))
            except (ValueError, RecursionError) as error:
                item = _fault(error)
            yield f"line {number}", item


def _spread_items(text: str) -> Iterator[tuple[str, object]]:
    is_array = text.lstrip().startswith("[")
    position = text.index("[") + 1 if is_array else 0
    line, counted, count, faults = 1, 0, 0, 0
    while (position := _next_item(text, position)) < len(text):
        previous_line = line
        line += text.count("\n", counted, position)
        counted, count = position, count + 1
        place = f"line {line}" if line > previous_line else f"line {line}, item {count}"
        try:
            item, position = _DECODER.raw_decode(text, position)
            item = _cleaned(item)
        except (ValueError, RecursionError) as error:
            item, faults = _fault(error), faults + 1
            if position == counted:
                position = _next_sibling(text, position) if faults < _MAX_ARRAY_FAULTS else -1
            if position < 0:
                yield place, Fault(f"{item.message} Nothing after it was read.")
                return
        yield place, item
    if is_array and not text.rstrip().endswith("]"):
        yield f"line {line}", Fault("the array is never closed. Is the file cut short?")


def _next_item(text: str, position: int) -> int:
    gap = _BETWEEN_ITEMS.match(text, position)
    return gap.end() if gap else position


def _next_sibling(text: str, position: int) -> int:
    """Where the next object with the same indentation starts, or -1."""
    indent = text[text.rfind("\n", 0, position) + 1 : position]
    return text.find(f"\n{indent}{{", position)


def _fault(error: ValueError | RecursionError) -> Fault:
    if isinstance(error, RecursionError):
        return Fault(_TOO_DEEP)
    if isinstance(error, json.JSONDecodeError):
        reason = error.msg.removesuffix(" at").removesuffix(" starting")
        return Fault(f"is not valid JSON ({reason}, column {error.colno}). Mend or remove it.")
    return Fault("holds a number with too many digits. Put it in quotes.")


def _cleaned(value: object, depth: int = 0) -> object:
    """`value` without lone surrogates, which JSON can spell and UTF-8 cannot store."""
    if depth > DEPTH_LIMIT:
        raise RecursionError
    if isinstance(value, str):
        return value if value.isascii() else _LONE_SURROGATE.sub("\ufffd", value)
    if isinstance(value, list):
        return [_cleaned(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {_cleaned(key): _cleaned(item, depth + 1) for key, item in value.items()}
    return value
