"""Reads a table of records from JSON Lines, JSON, CSV, TSV or Parquet, told apart by content."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from proofmill.errors import Problem, UserError, plural
from proofmill.reading.delimited import Table, find_table
from proofmill.reading.json_items import Fault, json_items, looks_like_json
from proofmill.reading.sources import SourceFile
from proofmill.reading.text import read_source
from proofmill.reading.values import composed, folded
from proofmill.reading.wrapping import unwrapped

Required = Collection[str] | Sequence[Collection[str]]

_WORD_GAPS = re.compile(r"[\s_\-\u200b\ufeff]+")
_MAX_NAMES_SHOWN = 12


@dataclass(frozen=True, slots=True)
class Record:
    place: str
    fields: dict[str, object]


@dataclass(frozen=True)
class _Doubt:
    """Stands among the items, for lines that may not have been read as they were meant."""

    message: str


def read_records(
    file: SourceFile, columns: Mapping[str, Sequence[str]], required: Required
) -> tuple[list[Record], list[Problem]]:
    """The file's records, and a problem for each line that gave none or is in doubt.

    `columns` maps each known column to its other names. `required` lists the columns that every
    record has, or several such lists of which one must hold. A value may still be empty or null.
    """
    layout = _Layout(columns, required)
    items, problems = _items(file, layout)
    records = []
    wrong_columns = None
    for place, item in items:
        if isinstance(item, _Doubt):
            problems.append(Problem(file.name, place, item.message, warning=True))
        elif not isinstance(item, dict):
            message = item.message if isinstance(item, Fault) else "is not a JSON object."
            problems.append(Problem(file.name, place, message))
        elif complaint := layout.complaint(tuple(item)):
            problems.append(Problem(file.name, place, complaint))
            wrong_columns = wrong_columns or problems[-1]
        else:
            records.append(Record(place, {layout.name(key): composed(item[key]) for key in item}))
    if wrong_columns and not records:
        raise UserError(str(wrong_columns))
    return records, problems


class _Layout:
    """The columns that a caller knows and needs."""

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
        names = Counter(self.name(written) for written in header)
        if missing := self._missing(names):
            found = _listed(header[:_MAX_NAMES_SHOWN]) or "nothing"
            needed = "; or else ".join(_listed(sorted(names)) for names in self._alternatives)
            return f"has no column {_listed(sorted(missing))}. Found {found}. Give {needed}."
        if len(names) < len(header):
            [(doubled, _)] = names.most_common(1)
            spellings = [written for written in header if self.name(written) == doubled]
            return f"has the column '{doubled}' twice, as {_listed(spellings[:2])}. Rename one."
        return None


def _key(name: str) -> str:
    return _WORD_GAPS.sub("", folded(name))


def _listed(names: Iterable[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names)


def _items(file: SourceFile, layout: _Layout) -> tuple[Iterable[tuple[str, object]], list[Problem]]:
    """Each item after its place, and the warnings about the file's encoding."""
    if _is_parquet(file):
        return _parquet_items(file, layout), []
    text, warnings = read_source(file)
    return _text_items(file, unwrapped(text), layout), warnings


def _text_items(file: SourceFile, text: str, layout: _Layout) -> Iterable[tuple[str, object]]:
    if not text.strip():
        raise UserError(f"{file.name}: is empty. Fill it in, or leave it out of the source.")
    if looks_like_json(text):
        return json_items(text)
    table = find_table(text, layout.score)
    if table is None:
        raise UserError(f"{file.name}: has no header. Name the columns in its first row.")
    if complaint := layout.complaint(tuple(name for name in table.header if name.strip())):
        if '\n{"' in text:  # JSON Lines, of which the first is broken
            return json_items(text)
        raise UserError(f"{file.name}, line {table.header_line}: {complaint}")
    return _table_items(table)


def _table_items(table: Table) -> Iterator[tuple[str, object]]:
    named = [(index, name) for index, name in enumerate(table.header) if name.strip()]
    width = named[-1][0] + 1
    if table.skipped:
        first, last = table.skipped[0], table.skipped[-1]
        message = (
            f"is skipped, being above the header on line {table.header_line}. "
            "Move the header to the top, or delete what is not data."
        )
        yield _lines(first.line, last.last_line), _Doubt(message)
    for row in table.rows:
        cells = row.cells
        item: object
        if cells is None:
            item = Fault('has an unclosed or stray quote. Within a quoted cell, write " as "".')
        elif any(cell.strip() for cell in cells[width:]):
            item = Fault(
                f"has {plural(len(cells), 'cell')}, but the header has {width}. "
                "Put quotes around a cell that holds the separator."
            )
        elif cells == table.header:  # repeated where two files were joined
            continue
        else:
            item = {name: cells[index] for index, name in named if index < len(cells)}
        if table.swallows_rows(row):
            message = (
                f"is read as one row, but looks like {len(row.lines)} rows that a quoted cell has "
                'swallowed. If a quote is stray, remove it. Within a quoted cell, write " as "".'
            )
            yield _lines(row.line, row.last_line), _Doubt(message)
        yield f"line {row.line}", item


def _lines(first: int, last: int) -> str:
    return f"lines {first} to {last}" if last > first else f"line {first}"


def _is_parquet(file: SourceFile) -> bool:
    try:
        with file.path.open("rb") as stream:
            return stream.read(4) == b"PAR1"
    except OSError as error:
        raise UserError(f"{file.name}: cannot be read: {error.strerror}.") from error


def _parquet_items(file: SourceFile, layout: _Layout) -> Iterator[tuple[str, object]]:
    import polars as pl

    try:
        frame = pl.read_parquet(file.path, glob=False)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise UserError(f"{file.name}: is a damaged Parquet file. Export it again.") from error
    if complaint := layout.complaint(tuple(frame.columns)):
        raise UserError(f"{file.name}: {complaint}")
    for number, row in enumerate(frame.iter_rows(named=True), 1):
        yield f"row {number}", row
