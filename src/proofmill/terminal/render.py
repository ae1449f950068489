"""Prints query results and problems.

Tables are laid out here because rich's `Table` takes over thirty times as long for each row.
"""

import shutil
import sys
from collections.abc import Sequence
from enum import StrEnum

from rich.cells import cell_len, set_cell_size

from proofmill.errors import Problem
from proofmill.terminal.cells import numeric_columns, one_line, rounded_text
from proofmill.terminal.formats import as_csv, as_json, as_markdown
from proofmill.terminal.options import printable, say
from proofmill.warehouse.query import Answer

_MIN_CUT_WIDTH = 26
_MAX_PROBLEMS = 10
_GAP = "  "


class PrintFormat(StrEnum):
    """The ways in which `sql` and `compare` can print rows."""

    table = "table"
    csv = "csv"
    json = "json"
    markdown = "markdown"


_WRITERS = {PrintFormat.csv: as_csv, PrintFormat.json: as_json, PrintFormat.markdown: as_markdown}


def print_answer(answer: Answer, style: PrintFormat) -> None:
    """Print all of the rows in the given format."""
    if style is PrintFormat.table:
        print_table(answer)
    else:
        print_text(_WRITERS[style](answer))


def print_text(text: str) -> None:
    """Print text exactly to a pipe or a file. A terminal gets control characters spelt out."""
    sys.stdout.write(printable(text.replace("\r\n", "\n")) if sys.stdout.isatty() else text)


def print_table(answer: Answer, most_rows: int | None = None) -> None:
    """Print every column. Only text is cut, and only on a terminal: piped output stays whole."""
    grid = _TextGrid(Answer(answer.columns, answer.rows[:most_rows]))
    widths = grid.cut_widths(len(answer.columns)) if sys.stdout.isatty() else grid.full_widths
    grid.print(widths)
    if more := len(answer.rows) - len(grid.rows):
        print(f"… and {more:,} more rows; `proofmill sql` has them all.")
    if widths != grid.full_widths:
        say("Long text is cut at …; --format json gives it whole.")


def print_within_terminal(answer: Answer) -> None:
    """Print the columns that fit. A single row that is too wide is printed whole, as a list."""
    grid = _TextGrid(answer)
    if len(answer.rows) == 1 and not _fits_terminal(grid.full_widths):
        for name, value in zip(grid.headings, answer.rows[0], strict=True):
            print(f"{name}:", printable(rounded_text(value)).replace("\n", "\n    "))
        return
    for count in range(len(answer.columns), 0, -1):
        if _fits_terminal(widths := grid.cut_widths(count)):
            break
    grid.print(widths)
    if left_out := grid.headings[count:]:
        say(f"No room for {', '.join(left_out)}.")
    if widths != grid.full_widths:
        say("Select fewer columns to see more, or one row to see it whole.")


def without_blank_columns(answer: Answer) -> Answer:
    """Drop the columns that hold nothing but nulls."""
    columns = zip(answer.columns, *answer.rows, strict=True)
    kept = [each for each in columns if any(value is not None for value in each[1:])]
    names, *rows = zip(*kept, strict=True)
    return Answer(list(names), rows)


def say_problem(problem: Problem) -> None:
    """Print a problem on standard error, as a warning or as an error."""
    say(f"{'warning' if problem.warning else 'error'}: {problem}")


def say_problems(problems: Sequence[Problem]) -> None:
    """Print the first few problems of a run's inputs, with errors before warnings."""
    for problem in sorted(problems, key=lambda problem: problem.warning)[:_MAX_PROBLEMS]:
        say_problem(problem)
    if (more := len(problems) - _MAX_PROBLEMS) > 0:
        say(f"… and {more:,} more, in the table input_problems after a run.")


class _TextGrid:
    """An answer's cells as single lines of text, measured in terminal cells."""

    def __init__(self, answer: Answer) -> None:
        self.headings = [one_line(name) for name in answer.columns]
        self.rows = [[one_line(value) for value in row] for row in answer.rows]
        columns = zip(self.headings, *self.rows, strict=True)
        self.full_widths = [max(map(cell_len, column)) for column in columns]
        self._numeric = numeric_columns(answer)

    def cut_widths(self, count: int) -> list[int]:
        """Narrow the text among the first `count` columns until they fit, or are at the minimum."""
        columns = list(zip(self.full_widths, self._numeric, strict=True))[:count]
        widest = max(shutil.get_terminal_size().columns, _MIN_CUT_WIDTH)
        for limit in range(widest, _MIN_CUT_WIDTH - 1, -1):
            widths = [width if numeric else min(width, limit) for width, numeric in columns]
            if _fits_terminal(widths):
                break
        return widths

    def print(self, widths: list[int]) -> None:
        """Print as many columns as there are widths."""
        rule = ["─" * width for width in widths]
        for row in (self.headings, rule, *self.rows):
            print(_GAP.join(map(_aligned, row, widths, self._numeric)).rstrip())


def _aligned(text: str, width: int, to_the_right: bool) -> str:
    spare = width - cell_len(text)
    if spare < 0:
        return set_cell_size(text, width - 1) + "…"
    return " " * spare + text if to_the_right else text + " " * spare


def _fits_terminal(widths: list[int]) -> bool:
    return sum(widths) + len(_GAP) * (len(widths) - 1) <= shutil.get_terminal_size().columns
