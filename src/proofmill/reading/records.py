"""Reads a table of records from JSON Lines, JSON, CSV, TSV or Parquet, told apart by content."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from proofmill.errors import BadFile, Problem, plural
from proofmill.reading.delimited import DelimitedTable, find_table
from proofmill.reading.json_items import ItemProblem, Items, json_items, looks_like_json
from proofmill.reading.sources import SourceFile
from proofmill.reading.text import read_source
from proofmill.reading.values import composed, folded
from proofmill.reading.wrapping import unwrapped

Required = Collection[str] | Sequence[Collection[str]]

_WORD_GAPS = re.compile(r"[\s_\-\u200b\ufeff]+")
_MAX_NAMES_SHOWN = 12


@dataclass(frozen=True, slots=True)
class Record:
    """One row or object of a user's file, with its place there and its fields by column."""

    place: str
    fields: dict[str, object]


def read_records(
    file: SourceFile, columns: Mapping[str, Sequence[str]], required: Required
) -> tuple[list[Record], list[Problem]]:
    """The file's records, and a problem for each line that gave none or is in doubt.

    `columns` maps each known column to its other names. `required` lists the columns that every
    record has, or several such lists of which one must hold. A value may still be empty or null.
    """
    matcher = _ColumnMatcher(columns, required)
    items, problems = _items(file, matcher)
    records = []
    wrong_columns = None
    for place, item in items:
        if isinstance(item, ItemProblem):
            problems.append(Problem(file.name, place, item.message, item.warning))
        elif complaint := matcher.complaint(tuple(item)):
            problems.append(Problem(file.name, place, complaint))
            wrong_columns = wrong_columns or problems[-1]
        else:
            records.append(Record(place, {matcher.name(key): composed(item[key]) for key in item}))
    if wrong_columns and not records:
        raise BadFile(file.name, wrong_columns.place, wrong_columns.message)
    return records, problems


class _ColumnMatcher:
    """The columns that a caller knows and needs, and how a header is matched against them."""

    def __init__(self, columns: Mapping[str, Sequence[str]], required: Required) -> None:
        self._known = {_key(alias): name for name, aliases in columns.items() for alias in aliases}
        self._known |= {_key(name): name for name in columns}
        alternatives = [list(names) for names in required if not isinstance(names, str)]
        self._alternatives = alternatives or [[str(name) for name in required]]
        self.name = cache(self._name)
        self.complaint = lru_cache(self._complaint)

    def _name(self, written: str) -> str:
        return self._known.get(_key(written), folded(written))

    def _missing(self, names: Collection[str]) -> list[str]:
        gaps = ([name for name in needed if name not in names] for needed in self._alternatives)
        return min(gaps, key=len)

    def score(self, header: Sequence[str]) -> tuple[int, int]:
        """How much a row looks like the header."""
        names = set(map(self._name, header))
        return not self._missing(names), len(names.intersection(self._known.values()))

    def _complaint(self, header: tuple[str, ...]) -> str | None:
        """Why records with these columns cannot be used, or None if they can."""
        names = Counter(self.name(written) for written in header)
        if missing := self._missing(names):
            found = _quoted(header[:_MAX_NAMES_SHOWN]) or "nothing"
            needed = "; or else ".join(_quoted(sorted(names)) for names in self._alternatives)
            return f"has no column {_quoted(sorted(missing))}. Found {found}. Give {needed}."
        if len(names) < len(header):
            [(doubled, _)] = names.most_common(1)
            spellings = [written for written in header if self.name(written) == doubled]
            return f"has the column '{doubled}' twice, as {_quoted(spellings[:2])}. Rename one."
        return None


def _key(name: str) -> str:
    return _WORD_GAPS.sub("", folded(name))


def _quoted(names: Iterable[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names)


def _items(file: SourceFile, matcher: _ColumnMatcher) -> tuple[Items, list[Problem]]:
    """The items of a file in any format, and the warnings about its encoding."""
    if _is_parquet(file):
        return _parquet_items(file, matcher), []
    text, warnings = read_source(file)
    return _text_items(file, unwrapped(text), matcher), warnings


def _text_items(file: SourceFile, text: str, matcher: _ColumnMatcher) -> Items:
    if not text.strip():
        raise BadFile(file.name, "", "is empty. Fill it in, or leave it out of the source.")
    if looks_like_json(text):
        return json_items(text)
    table = find_table(text, matcher.score)
    if table is None:
        raise BadFile(file.name, "", "has no header. Name the columns in its first row.")
    if complaint := matcher.complaint(tuple(name for name in table.header if name.strip())):
        if '\n{"' in text:  # JSON Lines, of which the first is broken
            return json_items(text)
        raise BadFile(file.name, f"line {table.header_line}", complaint)
    return _table_items(table)


def _table_items(table: DelimitedTable) -> Items:
    named = {index: name for index, name in enumerate(table.header) if name.strip()}
    if table.skipped:
        first, last = table.skipped[0], table.skipped[-1]
        message = (
            f"is skipped, being above the header on line {table.header_line}. "
            "Move the header to the top, or delete what is not data."
        )
        yield _lines(first.line, last.last_line), ItemProblem(message, warning=True)
    for row in table.rows:
        if row.cells == table.header:  # The header is repeated where two files were joined.
            continue
        if table.swallows_rows(row):
            message = (
                f"is read as one row, but looks like {len(row.lines)} rows that a quoted cell has "
                'swallowed. If a quote is stray, remove it. Within a quoted cell, write " as "".'
            )
            yield _lines(row.line, row.last_line), ItemProblem(message, warning=True)
        yield f"line {row.line}", _row_fields(row.cells, named)


def _row_fields(cells: list[str] | None, named: dict[int, str]) -> dict[str, str] | ItemProblem:
    """The cells of a row by column. `named` holds the columns' names by their index."""
    width = max(named) + 1
    if cells is None:
        return ItemProblem('has an unclosed or stray quote. Within a quoted cell, write " as "".')
    if any(cell.strip() for cell in cells[width:]):
        return ItemProblem(
            f"has {plural(len(cells), 'cell')}, but the header has {width}. "
            "Put quotes around a cell that holds the separator."
        )
    return {name: cells[index] for index, name in named.items() if index < len(cells)}


def _lines(first: int, last: int) -> str:
    return f"lines {first} to {last}" if last > first else f"line {first}"


def _is_parquet(file: SourceFile) -> bool:
    try:
        with file.path.open("rb") as stream:
            return stream.read(4) == b"PAR1"
    except OSError as error:
        raise BadFile(file.name, "", f"cannot be read: {error.strerror}.") from error


def _parquet_items(file: SourceFile, matcher: _ColumnMatcher) -> Items:
    import polars as pl

    try:
        frame = pl.read_parquet(file.path, glob=False)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise BadFile(file.name, "", "is a damaged Parquet file. Export it again.") from error
    if complaint := matcher.complaint(tuple(frame.columns)):
        raise BadFile(file.name, "", complaint)
    for number, row in enumerate(frame.iter_rows(named=True), 1):
        yield f"row {number}", row
