"""Splits CSV and TSV into rows, and finds the header among them."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from proofmill.reading.sources import SIZE_LIMIT

_DELIMITERS = ",;\t"
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)', re.IGNORECASE)
_HEADER_WITHIN_LINES = 50


@dataclass(frozen=True)
class Table:
    header_line: int
    header: list[str]
    rows: Iterator[tuple[int, list[str] | None]]
    """Each row after the line on which it starts. None stands for a row with broken quotes."""


def find_table(text: str, score: Callable[[Sequence[str]], tuple[int, ...]]) -> Table | None:
    """The table whose header has the best `score`, or None if there is no row at all."""
    csv.field_size_limit(SIZE_LIMIT)
    lines = [line + "\n" for line in text.split("\n")]
    declared = _DECLARED_DELIMITER.match(lines[0])
    top = lines[:_HEADER_WITHIN_LINES]
    candidates = [
        (score(cells), -start, len(cells), end, delimiter, spaced, cells)
        for delimiter in (declared[1] if declared else _DELIMITERS)
        for spaced in ((True, False) if f'{delimiter} "' in "".join(top) else (False,))
        for start, end, cells in _rows(top, 1 if declared else 0, delimiter, spaced)
        if cells
    ]
    if not candidates:
        return None
    # Spaces after a delimiter are skipped only if the header cannot be read otherwise.
    best = max(candidates, key=lambda candidate: (*candidate[:3], not candidate[5]))
    _, negated_start, _, end, delimiter, spaced, header = best
    rows = ((start + 1, cells) for start, _, cells in _rows(lines, end, delimiter, spaced))
    return Table(1 - negated_start, header, rows)


def _rows(
    lines: Sequence[str], start: int, delimiter: str, spaced: bool
) -> Iterator[tuple[int, int, list[str] | None]]:
    """The first line, the line after the last and the cells of every row that is not blank."""
    broken_until = 0
    while start < len(lines):
        # A quote left open within a stretch that has failed would fail at the same place again.
        stop = start + 1 if start + 1 < broken_until else len(lines)
        rest = map(lines.__getitem__, range(start, stop))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=spaced, strict=True)
        try:
            cells = next(reader)
        except csv.Error:
            broken_until = max(broken_until, start + reader.line_num)
            yield start, start + 1, None
            start += 1
            continue
        if any(cell.strip() for cell in cells):
            yield start, start + reader.line_num, cells
        start += reader.line_num
