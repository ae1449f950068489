"""Query results as a table, CSV, JSON or Markdown on standard output."""

import csv
import json
import math
import re
import shutil
import sys
from collections.abc import Sequence
from decimal import Decimal
from enum import StrEnum
from typing import TYPE_CHECKING

from proofmill.cli.options import printable

if TYPE_CHECKING:
    from proofmill.warehouse.query import Answer

_NARROWEST_CUT = 26
_GAP = "  "


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"
    markdown = "markdown"


def print_answer(answer: "Answer", style: Format) -> None:
    {
        Format.table: print_table,
        Format.csv: _print_csv,
        Format.json: _print_json,
        Format.markdown: _print_markdown,
    }[style](answer)


def print_table(answer: "Answer", most_rows: int | None = None) -> None:
    """Only text is ever cut, and only on a terminal: figures and piped output stay whole."""
    from rich.cells import cell_len, set_cell_size

    shown = answer.rows[:most_rows]
    cells = [[_one_line(name) for name in answer.columns]]
    cells += [[_one_line(_rounded(value)) for value in row] for row in shown]
    columns = range(len(answer.columns))
    numeric = [any(_is_number(row[index]) for row in shown) for index in columns]
    needed = [max(cell_len(row[index]) for row in cells) for index in columns]
    widths = _fitted(needed, numeric) if sys.stdout.isatty() else needed

    def fill(text: str, index: int) -> str:
        spare = widths[index] - cell_len(text)
        if spare < 0:
            return set_cell_size(text, widths[index] - 1) + "…"
        return " " * spare + text if numeric[index] else text + " " * spare

    cells.insert(1, ["─" * width for width in widths])
    for row in cells:
        print(_GAP.join(fill(text, index) for index, text in enumerate(row)).rstrip())
    if len(shown) < len(answer.rows):
        print(f"… and {len(answer.rows) - len(shown):,} more rows; `proofmill sql` has them all.")
    if widths != needed:
        print("Long text is cut at …; --format json gives it whole.", file=sys.stderr)


def _fitted(needed: list[int], numeric: list[bool]) -> list[int]:
    room = shutil.get_terminal_size().columns - len(_GAP) * (len(needed) - 1)
    for most in range(max(room, _NARROWEST_CUT), _NARROWEST_CUT - 1, -1):
        widths = [
            each if whole else min(each, most) for each, whole in zip(needed, numeric, strict=True)
        ]
        if sum(widths) <= room:
            break
    return widths


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def _rounded(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}" if value == 0 or abs(value) >= 0.001 else f"{value:.2g}"
    return _text(value)


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool | list | tuple | dict):
        return json.dumps(_jsonable(value), ensure_ascii=False)
    return str(value)


def _one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n").replace("\t", "\\t")


def _jsonable(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_jsonable(each) for each in value]
    if isinstance(value, dict):
        return {str(name): _jsonable(each) for name, each in value.items()}
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    return value if isinstance(value, int | str | None) else str(value)


def _print_json(answer: "Answer") -> None:
    rows = (json.dumps(_jsonable(row), ensure_ascii=False) for row in answer.records())
    print("[" + ",\n ".join(rows) + "]")


def inert(value: object) -> str:
    """A cell that no spreadsheet runs as a formula."""
    if isinstance(value, str) and re.match(r"[\t\r]|\s*[=+\-@＝＋－＠]", value):
        return f"'{value}"
    return _text(value)


def _print_csv(answer: "Answer") -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerows([inert(value) for value in row] for row in (answer.columns, *answer.rows))


def _print_markdown(answer: "Answer") -> None:
    def line(values: Sequence[object]) -> str:
        texts = (_one_line(_rounded(value)) for value in values)
        markup = r"[\\|`*<>\[\]&~$]|(?<![^\W_])_|_(?![^\W_])"
        return "| " + " | ".join(re.sub(markup, r"\\\g<0>", text) for text in texts) + " |"

    print(line(answer.columns), "|" + " --- |" * len(answer.columns), sep="\n")
    for row in answer.rows:
        print(line(row))
