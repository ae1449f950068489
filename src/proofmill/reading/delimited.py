"""Splits CSV and TSV into rows, and finds the header among them."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from proofmill.reading.draining import drained
from proofmill.reading.sources import SIZE_LIMIT

HeaderScore = Callable[[Sequence[str]], tuple[int, ...]]

_DELIMITERS = ",;\t"
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)', re.IGNORECASE)
_HEADER_WITHIN_LINES = 50
"""Lines of a CSV or TSV file in which the header is looked for."""
# A cell such as `"Tam" hoots.`, from a writer that never quotes.
_OPENS_WITH_QUOTATION = re.compile(r'"[^"]*[^"\s]"[^"]*[^"\s]')
_ARGUMENT_LIST = re.compile(r"\([^()]*\)")


class Row(NamedTuple):
    """One row, which takes several lines if a quoted cell holds a line break."""

    line: int
    """The line on which it starts, from 1."""
    lines: Sequence[str]
    cells: list[str] | None
    """None if its quotes are broken."""

    @property
    def last_line(self) -> int:
        return self.line + len(self.lines) - 1


@dataclass(frozen=True)
class DelimitedTable:
    """The header of a CSV or TSV file, and the rows above and below it."""

    delimiter: str
    skipped: list[Row]
    """The rows above the header, apart from titles that fill a single cell."""
    header_line: int
    header: list[str]
    rows: Iterator[Row]

    def swallows_rows(self, row: Row) -> bool:
        """Whether each line of `row` looks like a whole row, as it does between stray quotes."""
        if len(row.lines) == 1:
            return False
        # The commas of prose are followed by a space, and those of formulas stand in brackets.
        is_spaced = self.delimiter == "\t" or self.header[-1].startswith(" ")
        lines = [_ARGUMENT_LIST.sub("", line) for line in row.lines if line.strip()]
        return len(lines) > 1 and all(
            line.count(self.delimiter) - (0 if is_spaced else line.count(f"{self.delimiter} "))
            >= len(self.header) - 1
            for line in lines
        )


def find_table(text: str, score: HeaderScore) -> DelimitedTable | None:
    """The table whose header has the best `score`, or None if there is no row at all."""
    csv.field_size_limit(SIZE_LIMIT)
    lines = [line + "\n" for line in drained(text.split("\n"))]
    declared = _DECLARED_DELIMITER.match(lines[0])
    start, top = 1 if declared else 0, lines[:_HEADER_WITHIN_LINES]
    # The first of equal candidates wins, so spaces after a delimiter are skipped only if need be.
    candidates = [
        (row, delimiter, spaced)
        for spaced in (False, True)
        for delimiter in (declared[1] if declared else _DELIMITERS)
        if not spaced or f'{delimiter} "' in "".join(top)
        for row in _rows([*top], start, delimiter, spaced)
        if row.cells
    ]
    if not candidates:
        return None
    header, delimiter, spaced = max(candidates, key=lambda each: _rank(each[0], score))
    above = takewhile(lambda row: row.line < header.line, _rows([*top], start, delimiter, spaced))
    skipped = [row for row in above if not row.cells or sum(map(_is_filled, row.cells)) > 1]
    rows = _rows(lines, header.last_line, delimiter, spaced)
    return DelimitedTable(delimiter, skipped, header.line, header.cells or [], rows)


def _rank(row: Row, score: HeaderScore) -> tuple[tuple[int, ...], int, int]:
    """Among rows of equal score, the header is the highest, and then the one with most cells."""
    cells = row.cells or []
    return score(cells), -row.line, len(cells)


def _rows(lines: list[str], start: int, delimiter: str, spaced: bool) -> Iterator[Row]:
    """Every row that is not blank. The lines that have been read are emptied, to free them."""
    broken_until = 0
    while start < len(lines):
        # A quote left open within a stretch that has failed would fail at the same place again.
        stop = start + 1 if start + 1 < broken_until else len(lines)
        rest = map(lines.__getitem__, range(start, stop))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=spaced, strict=True)
        cells: list[str] | None
        try:
            cells, end = next(reader), start + reader.line_num
        except csv.Error:
            broken_until = max(broken_until, start + reader.line_num)
            cells, end = _unquoted_cells(lines[start], delimiter), start + 1
        if cells is None or any(map(str.strip, cells)):
            yield Row(start + 1, lines[start:end], cells)
        lines[start:end] = [""] * (end - start)
        start = end


def _unquoted_cells(line: str, delimiter: str) -> list[str] | None:
    """The cells of a line whose quotes all belong to its text, or else None."""
    cells = line.removesuffix("\n").split(delimiter)
    quoted = (cell for cell in cells if cell.lstrip().startswith('"'))
    return cells if all(map(_OPENS_WITH_QUOTATION.match, quoted)) else None


def _is_filled(cell: str) -> bool:
    return bool(cell.strip())
