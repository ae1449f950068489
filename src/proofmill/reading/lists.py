"""Reads lists of texts, which a cell may hold the way JSON, Python or NumPy prints them."""

import ast
import json
import re
import warnings
from collections.abc import Mapping

from proofmill.reading.bad_records import BadRecord
from proofmill.reading.values import composed

_STRING = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'""", re.DOTALL)
_LIST = re.compile(rf"\[\s*+(?:(?:{_STRING.pattern})\s*+,?\s*+)*+\]", re.DOTALL)
_NUMBER_LIST = re.compile(r"\[[0-9,\s]*+\]")
_LIST_START = re.compile(r"""\[\s*['"]""")


def texts_in(fields: Mapping[str, object], column: str) -> list[str]:
    """The items of a list, or else the one text that the field holds. None of them is blank."""
    value = fields.get(column)
    if isinstance(value, str):
        cell = value.strip()
        if cell.isascii() and not cell.startswith("["):  # The usual cell needs no check.
            return [cell] if cell else []
        value = _from_cell(cell, column)
    if value is None:
        return []
    if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
        raise BadRecord(f"'{column}' is not text. Write a string, or a list of strings.")
    if not all(each.encode(errors="replace").decode() == each for each in value):
        raise BadRecord(f"'{column}' holds half of a Unicode character. Retype it.")
    return [each.strip() for each in value if each.strip()]


def lines_in(fields: Mapping[str, object], column: str) -> list[str]:
    """Like `texts_in`, but each line of a text is an item of its own."""
    if column not in fields:
        return []
    # Where several columns of a CSV file make one field, each may hold a printed list.
    texts = (each for text in texts_in(fields, column) for each in _texts_listed(text, column))
    lines = (line.strip() for text in texts for line in text.splitlines())
    return [line for line in lines if line]


def is_list(cell: str) -> bool:
    """Whether the whole cell is a printed list of strings."""
    return _LIST.fullmatch(cell.strip()) is not None


def printed_items(cell: str) -> list[object] | None:
    """The items of a printed list of strings or of whole numbers, or None for any other cell."""
    if _NUMBER_LIST.fullmatch(cell := cell.strip()):
        return [*cell[1:-1].replace(",", " ").split()]
    try:
        return [_unquoted(literal) for literal in _STRING.findall(cell)] if is_list(cell) else None
    except (ValueError, SyntaxError):
        return None


def _texts_listed(text: str, column: str) -> list[str]:
    return texts_in({column: text}, column) if is_list(text) else [text]


def _from_cell(cell: str, column: str) -> object:
    broken = BadRecord(f'\'{column}\' is a broken list. Write ["one text", "another"].')
    if is_list(cell):
        try:
            return composed([_unquoted(literal) for literal in _STRING.findall(cell)])
        except (ValueError, SyntaxError):
            raise broken from None
    if _LIST_START.match(cell) and (cell.endswith(("']", '"]')) or "]" not in cell[:-1]):
        raise broken
    return [cell]


def _unquoted(literal: str) -> object:
    try:
        return json.loads(literal, strict=False)
    except ValueError:
        with warnings.catch_warnings(action="ignore"):  # Python warns of an unknown escape.
            return ast.literal_eval(literal.replace("\n", "\\n"))
