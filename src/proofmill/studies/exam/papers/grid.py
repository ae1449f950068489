"""Takes an answer key's table apart by coordinates, with no help from ruled lines.

As text, `1 3` may be "slot 1 is 3" or "question 1 is worth 3". So a number's column is told by
the heading above it, and a question's slots by the merged cell in whose middle its number stands.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf

from proofmill.errors import BadFile
from proofmill.reading.values import folded, whole_number
from proofmill.studies.exam.papers.pdf import (
    Document,
    Line,
    PdfPage,
    Word,
    compact,
    damaged,
    in_lines,
)

_OFF_CENTRE = 0.75  # of the type size
_COLUMN_HEADINGS = re.compile(r"(問題?)(no\.?)(解答|正解)(配点)備考")
_FOOTNOTE_MARKS = ("※", "*", "＊")
_QUESTION, _SLOT, _ANSWER, _POINTS, _NOTE = range(5)


@dataclass
class _KeyTable:
    """One of the tables that stand side by side, with the words of each of its columns."""

    page: int
    centres: list[float]
    """The middle of the question, slot, answer and points columns."""
    columns: tuple[Line, ...] = field(default_factory=lambda: ([], [], [], [], []))

    @property
    def left(self) -> float:
        return self.centres[0] - (self.centres[1] - self.centres[0]) / 2

    def column_of(self, word: Word) -> int:
        x = _anchor(word)
        if x > self.centres[3] + (self.centres[3] - self.centres[2]) / 2:
            return _NOTE
        return min(range(_NOTE), key=lambda column: abs(self.centres[column] - x))


@dataclass
class QuestionRows:
    """The words in one question's rows of the table, by column."""

    number: int
    slots: Line
    answers: Line = field(default_factory=list)
    points: Line = field(default_factory=list)
    note: Line = field(default_factory=list)


def read_grid(document: Document) -> tuple[list[QuestionRows], str]:
    """The rows of each question, and the text that stands below them."""
    cells: list[QuestionRows] = []
    below = ""
    centres: list[list[float]] = []
    for page in document.pages:
        start = _heading_row(page)
        if start is not None:
            centres = _centres(page.lines[start])
        if centres:
            tables = [_KeyTable(page.number, columns) for columns in centres]
            below += text_of(_fill(tables, page.lines[0 if start is None else start + 1 :]))
            cells += [cell for table in tables for cell in _cells(document.file, table)]
    return cells, below


def is_number(word: Word) -> bool:
    return word.text.isdecimal() and whole_number(word.text) is not None


def _anchor(word: Word) -> float:
    """The x that decides a word's column: a number's middle, or the start of any other text."""
    return word.x if is_number(word) else word.left + word.size / 2


def text_of(words: Line) -> str:
    return "".join(word.text for line in in_lines(words) for word in line)


def _heading_row(page: PdfPage) -> int | None:
    rows = (row for row, line in enumerate(page.lines) if _COLUMN_HEADINGS.match(compact(line)))
    return next(rows, None)


def title_of(document: Document) -> list[Line]:
    """The lines above the table."""
    above: list[Line] = []
    for page in document.pages:
        if (row := _heading_row(page)) is not None:
            return above + page.lines[:row]
        above += page.lines
    return []


def _centres(headings: Line) -> list[list[float]]:
    xs = [
        word.left + (word.right - word.left) * (index + 0.5) / len(text)
        for word in headings
        for text in [folded(word.text)]
        for index in range(len(text))
    ]
    return [
        [(xs[match.start(group)] + xs[match.end(group) - 1]) / 2 for group in (1, 2, 3, 4)]
        for match in _COLUMN_HEADINGS.finditer(compact(headings))
    ]


def _fill(tables: Sequence[_KeyTable], lines: Sequence[Line]) -> Line:
    """Sorts the words into the tables' columns, and returns those that stand below the rows."""
    shares: list[Line] = [[] for _ in tables]
    for word in (word for line in lines for word in line):
        shares[sum(table.left <= _anchor(word) for table in tables[1:])].append(word)
    ends = [_last_row(table, words) for table, words in zip(tables, shares, strict=True)]
    footnote_tops = [
        word.y - word.size / 2
        for table, words, end in zip(tables, shares, ends, strict=True)
        for word in words
        if word.y - word.size / 2 > end
        and not is_number(word)
        and (table.column_of(word) != _NOTE or word.text.startswith((*_FOOTNOTE_MARKS, "満点")))
    ]
    below: Line = []
    for table, words, end in zip(tables, shares, ends, strict=True):
        top = min((top for top in footnote_tops if top > end), default=inf)
        for word in words:
            (below if word.y > top else table.columns[table.column_of(word)]).append(word)
    return below


def _last_row(table: _KeyTable, words: Line) -> float:
    last = -inf
    for line in in_lines(words):
        leading = [word for word in line if table.column_of(word) <= _SLOT]
        if all(map(is_number, leading)) and any(table.column_of(w) == _SLOT for w in leading):
            last = line[0].y
    return last


def _cells(file: str, table: _KeyTable) -> list[QuestionRows]:
    def fault(what: str) -> BadFile:
        return damaged(file, f"page {table.page}", f"has a table that cannot be read: {what}.")

    numbers, slots = table.columns[_QUESTION], table.columns[_SLOT]
    if odd := [word for word in numbers + slots if not is_number(word)]:
        raise fault(f"'{odd[0].text}' stands where a number belongs")
    cells: list[QuestionRows] = []
    rest = slots
    for number in numbers:
        offsets = [abs((rest[0].y + slot.y) / 2 - number.y) for slot in rest]
        if min(offsets, default=inf) > _OFF_CENTRE * number.size:
            raise fault(f"question {int(number.text)} does not stand in the middle of its slots")
        count = offsets.index(min(offsets)) + 1
        cells.append(QuestionRows(int(number.text), rest[:count]))
        rest = rest[count:]
    if rest:
        raise fault(f"slot No.{int(rest[0].text)} belongs to no question")
    for column in (_ANSWER, _POINTS, _NOTE):
        for word in table.columns[column]:
            if not cells:
                raise fault(f"'{word.text}' belongs to no question")
            cell = min(cells, key=lambda cell: min(abs(slot.y - word.y) for slot in cell.slots))
            {_ANSWER: cell.answers, _POINTS: cell.points, _NOTE: cell.note}[column].append(word)
    return cells
