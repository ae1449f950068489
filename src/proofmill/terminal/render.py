"""Query results as a table, CSV, JSON or Markdown on standard output."""

import csv
import io
import json
import math
import re
import shutil
import sys
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from enum import StrEnum
from typing import TYPE_CHECKING

from proofmill.errors import Problem
from proofmill.terminal.options import printable, say

if TYPE_CHECKING:
    from proofmill.warehouse.query import Answer

_NARROWEST_CUT = 26
_MAX_PROBLEMS = 10
_GAP = "  "


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"
    markdown = "markdown"


def print_answer(answer: "Answer", style: Format) -> None:
    if style is Format.table:
        print_table(answer)
    else:
        writers = {Format.csv: _as_csv, Format.json: _as_json, Format.markdown: as_markdown}
        print_text(writers[style](answer))


def print_text(text: str) -> None:
    """Exactly, for a pipe or a file. A terminal gets control characters spelt out."""
    sys.stdout.write(printable(text.replace("\r\n", "\n")) if sys.stdout.isatty() else text)


def print_table(answer: "Answer", most_rows: int | None = None) -> None:
    """Only text is ever cut, and only on a terminal: figures and piped output stay whole."""
    cells, numeric, needed = _laid_out(replace(answer, rows=answer.rows[:most_rows]))
    widths = _fitted(needed, numeric) if sys.stdout.isatty() else needed
    _print_grid(cells, numeric, widths)
    if more := len(answer.rows) - len(cells[1:]):
        print(f"… and {more:,} more rows; `proofmill sql` has them all.")
    if widths != needed:
        say("Long text is cut at …; --format json gives it whole.")


def say_problems(problems: Sequence[Problem]) -> None:
    for problem in sorted(problems, key=lambda problem: problem.warning)[:_MAX_PROBLEMS]:
        say(f"{'warning' if problem.warning else 'error'}: {problem}")
    if (more := len(problems) - _MAX_PROBLEMS) > 0:
        say(f"… and {more:,} more, in the table input_problems after a run.")


def without_blank_columns(answer: "Answer") -> "Answer":
    columns = zip(answer.columns, *answer.rows, strict=True)
    kept = [each for each in columns if any(value is not None for value in each[1:])]
    names, *rows = zip(*kept, strict=True)
    return replace(answer, columns=list(names), rows=rows)


def print_within_terminal(answer: "Answer") -> None:
    """A table with no wrapped lines. A single row that is too wide is given whole, as a list."""
    cells, numeric, needed = _laid_out(answer)
    if len(answer.rows) == 1 and sum(needed) > _room(len(needed)):
        for name, value in zip(cells[0], answer.rows[0], strict=True):
            print(f"{name}:", printable(_rounded(value)).replace("\n", "\n    "))
        return
    for count in range(len(needed), 0, -1):
        widths = _fitted(needed[:count], numeric[:count])
        if sum(widths) <= _room(count):
            break
    _print_grid([row[:count] for row in cells], numeric, widths)
    if left_out := cells[0][count:]:
        say(f"No room for {', '.join(left_out)}.")
    if widths != needed:
        say("Select fewer columns to see more, or one row to see it whole.")


def _laid_out(answer: "Answer") -> tuple[list[list[str]], list[bool], list[int]]:
    """The cells, headings first; and of each column, whether it holds numbers, and its width."""
    from rich.cells import cell_len

    cells = [[one_line(value) for value in row] for row in (answer.columns, *answer.rows)]
    needed = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    return cells, numeric_columns(answer), needed


def _print_grid(cells: list[list[str]], numeric: list[bool], widths: list[int]) -> None:
    from rich.cells import cell_len, set_cell_size

    def fill(text: str, index: int) -> str:
        spare = widths[index] - cell_len(text)
        if spare < 0:
            return set_cell_size(text, widths[index] - 1) + "…"
        return " " * spare + text if numeric[index] else text + " " * spare

    for row in (cells[0], ["─" * width for width in widths], *cells[1:]):
        print(_GAP.join(fill(text, index) for index, text in enumerate(row)).rstrip())


def _room(columns: int) -> int:
    return shutil.get_terminal_size().columns - len(_GAP) * (columns - 1)


def _fitted(needed: list[int], numeric: list[bool]) -> list[int]:
    room = _room(len(needed))
    for most in range(max(room, _NARROWEST_CUT), _NARROWEST_CUT - 1, -1):
        widths = [
            each if whole else min(each, most) for each, whole in zip(needed, numeric, strict=True)
        ]
        if sum(widths) <= room:
            break
    return widths


def numeric_columns(answer: "Answer") -> list[bool]:
    return [any(_is_number(row[at]) for row in answer.rows) for at in range(len(answer.columns))]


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
        return json.dumps(jsonable(value), ensure_ascii=False)
    return str(value)


def one_line(value: object) -> str:
    return printable(_rounded(value)).replace("\n", "\\n").replace("\t", "\\t")


def jsonable(value: object) -> object:
    if isinstance(value, list | tuple):
        return [jsonable(each) for each in value]
    if isinstance(value, dict):
        return {str(name): jsonable(each) for name, each in value.items()}
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    return value if isinstance(value, int | str | None) else str(value)


def _as_json(answer: "Answer") -> str:
    rows = (json.dumps(jsonable(row), ensure_ascii=False) for row in answer.records())
    return "[" + ",\n ".join(rows) + "]\n"


def inert(value: object) -> str:
    """A cell that no spreadsheet runs as a formula."""
    if isinstance(value, str) and re.match(r"[\t\r]|\s*[=+\-@＝＋－＠]", value):
        return f"'{value}"
    return _text(value)


def _as_csv(answer: "Answer") -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows([inert(value) for value in row] for row in (answer.columns, *answer.rows))
    return text.getvalue()


def as_markdown(answer: "Answer") -> str:
    def line(values: Sequence[object]) -> str:
        texts = map(one_line, values)
        markup = r"[\\|`*<>\[\]&~$]|(?<![^\W_])_|_(?![^\W_])"
        return "| " + " | ".join(re.sub(markup, r"\\\g<0>", text) for text in texts) + " |"

    rule = "|" + " --- |" * len(answer.columns)
    return "\n".join([line(answer.columns), rule, *map(line, answer.rows), ""])
