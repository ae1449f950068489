"""Splits JSON Lines, or a JSON array, into objects, and goes on after a broken one."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from proofmill.reading.draining import drained

DEPTH_LIMIT = 200
"""Levels of nesting in JSON."""

_MAX_ARRAY_FAULTS = 100
_START = re.compile(r"\s*(?:\{|\[\s*(?:[{\]]|\Z))")
_SPREAD_OVER_LINES = re.compile(r"\s*(?:\[|\{[ \t]*\n)")
_FIRST_LINE = re.compile(r"\s*+(\{.*+)\n(?=\s*+\S)")
_ITEM_START = re.compile(r"[^\s,\]]")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_DECODER = json.JSONDecoder(strict=False)


class ItemProblem(NamedTuple):
    """Takes the place of an item that cannot be read. A `warning` only casts doubt on some."""

    message: str
    warning: bool = False


Items = Iterator[tuple[str, dict[str, Any] | ItemProblem]]
"""Each item's place, such as "line 3", with its fields or with what is wrong there."""


def looks_like_json(text: str) -> bool:
    """Whether `text` begins as an object or an array of objects does."""
    return _START.match(text) is not None


def json_items(text: str) -> Items:
    """The objects in `text`. A broken one is reported, and never repaired by a guess."""
    spread = _SPREAD_OVER_LINES.match(text) or _first_object_spans_lines(text)
    if spread and looks_like_json(text):
        return _spread_items(text)
    return _line_items(text.split("\n"))


def _first_object_spans_lines(text: str) -> bool:
    """Whether a whole object goes on past its first line, as one after `{"samples": [` does."""
    if (line := _FIRST_LINE.match(text)) is None:
        return False
    try:
        return _DECODER.raw_decode(text, line.start(1))[1] > line.end()
    except (ValueError, RecursionError):
        return False


def _line_items(lines: list[str]) -> Items:
    for number, line in enumerate(drained(lines), 1):
        # Joined files have a byte order mark in the middle.
        if line := line.lstrip("\ufeff").strip().removesuffix(","):
            try:
                value = _DECODER.decode(line)
                item = value if isinstance(value, dict) and _is_plain(line) else _as_object(value)
            except (ValueError, RecursionError) as error:
                item = _explain(error)
            yield f"line {number}", item


def _is_plain(line: str) -> bool:
    """Whether an object is too simple to hold a surrogate or to be nested."""
    return line.isascii() and "\\u" not in line and "[" not in line and line.rfind("{") == 0


def _spread_items(text: str) -> Items:
    """The items of an array, or a series of objects that each take several lines."""
    is_array = text.lstrip().startswith("[")
    position = text.index("[") + 1 if is_array else 0
    line, start, count, faults = 1, 0, 0, 0
    while found := _ITEM_START.search(text, position):
        new_lines = text.count("\n", start, found.start())
        line, start, count = line + new_lines, found.start(), count + 1
        place = f"line {line}" if new_lines else f"line {line}, item {count}"
        try:
            value, position = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            faults += 1
            position = _next_sibling(text, start) if faults < _MAX_ARRAY_FAULTS else -1
            if position < 0:
                yield place, ItemProblem(f"{_explain(error).message} Nothing after it was read.")
                return
            yield place, _explain(error)
        else:
            yield place, _as_object(value)
    if is_array and not text.rstrip().endswith("]"):
        yield f"line {line}", ItemProblem("the array is never closed. Is the file cut short?")


def _next_sibling(text: str, position: int) -> int:
    """Where the next object with the same indentation starts, or -1."""
    indent = text[text.rfind("\n", 0, position) + 1 : position]
    return text.find(f"\n{indent}{{", position)


def _as_object(value: object) -> dict[str, Any] | ItemProblem:
    try:
        cleaned = _cleaned(value)
    except RecursionError as error:
        return _explain(error)
    if not isinstance(cleaned, dict):
        return ItemProblem("is not a JSON object. Mend or remove it.")
    return cleaned


def _explain(error: ValueError | RecursionError) -> ItemProblem:
    if isinstance(error, RecursionError):
        return ItemProblem(f"is nested more than {DEPTH_LIMIT} levels deep. Flatten it.")
    if isinstance(error, json.JSONDecodeError):
        reason = f"{error.msg.removesuffix(' at').removesuffix(' starting')}, column {error.colno}"
        return ItemProblem(f"is not valid JSON ({reason}). Mend or remove it.")
    return ItemProblem("holds a number with too many digits. Put it in quotes.")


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
