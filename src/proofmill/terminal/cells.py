"""One value of a query's result, as text or as JSON."""

import json
import math
import re
from decimal import Decimal

from proofmill.terminal.options import printable
from proofmill.warehouse.query import Answer

_FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")


def jsonable(value: object) -> object:
    """Convert a value to JSON's types. A number that is not finite becomes null."""
    if isinstance(value, list | tuple):
        return [jsonable(each) for each in value]
    if isinstance(value, dict):
        return {str(name): jsonable(each) for name, each in value.items()}
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    return value if isinstance(value, int | str | None) else str(value)


def rounded_text(value: object) -> str:
    """Write a value for reading: a float gets three decimals, or two digits if it is tiny."""
    if isinstance(value, float):
        return f"{value:.3f}" if value == 0 or abs(value) >= 0.001 else f"{value:.2g}"
    return _exact_text(value)


def one_line(value: object) -> str:
    """Write a value for a table, with line breaks and control characters spelt out."""
    return printable(rounded_text(value)).replace("\n", "\\n").replace("\t", "\\t")


def csv_cell(value: object) -> str:
    """Write a value exactly. Text that a spreadsheet would run as a formula gets a leading `'`."""
    if isinstance(value, str) and _FORMULA_START.match(value):
        return f"'{value}"
    return _exact_text(value)


def numeric_columns(answer: Answer) -> list[bool]:
    """Say for each column whether it holds numbers."""
    return [any(_is_number(row[at]) for row in answer.rows) for at in range(len(answer.columns))]


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def _exact_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool | list | tuple | dict):
        return json.dumps(jsonable(value), ensure_ascii=False)
    return str(value)
