"""Reads a table of records from JSON Lines, JSON, CSV, TSV or Parquet, told apart by content."""

import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from proofmill.errors import BadFile, Problem, plural, suggest
from proofmill.reading.delimited import DelimitedTable, find_table
from proofmill.reading.json_items import ItemProblem, Items, json_items, looks_like_json
from proofmill.reading.mapping import ColumnMap, joined
from proofmill.reading.sources import SourceFile
from proofmill.reading.text import read_source
from proofmill.reading.values import composed, folded
from proofmill.reading.wrapping import unwrapped

Required = Collection[str] | Sequence[Collection[str]]

_WORD_GAPS = re.compile(r"[\s_\-\u200b\ufeff]+")
_MAX_NAMES_SHOWN = 40


@dataclass(frozen=True, slots=True)
class Record:
    """One row or object of a user's file, with its place there and its fields by column."""

    place: str
    fields: dict[str, object]
    source: Mapping[str, object] = field(default_factory=dict)
    """Every column under its name in the file."""
    origins: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each of `fields`, the columns of `source` that it comes from."""

    def written(self, *names: str) -> list[str]:
        """The file's names for these of our columns."""
        return [column for name in names for column in self.origins.get(name, ())]


def read_records(
    file: SourceFile,
    columns: Mapping[str, Sequence[str]],
    required: Required,
    mapping: ColumnMap | None = None,
    label: str | None = None,
) -> tuple[list[Record], list[Problem]]:
    """The file's records, and a problem for each line that gave none or is in doubt.

    `columns` maps each known column to its other names. `required` lists the columns that every
    record has, or several such lists of which one must hold. A value may still be empty or null.
    A `mapping` names the file's own columns, and translates the values of the column `label`.
    """
    matcher = _ColumnMatcher(columns, required, mapping)
    items, problems = _items(file, matcher)
    records = []
    wrong_columns = None
    for place, item in items:
        if isinstance(item, ItemProblem):
            problems.append(Problem(file.name, place, item.message, item.warning))
        elif complaint := matcher.complaint(tuple(item)):
            problems.append(Problem(file.name, place, complaint + _list_advice(item)))
            wrong_columns = wrong_columns or problems[-1]
        else:
            origins = matcher.origins(tuple(item))
            fields = {
                name: composed(joined([item[each] for each in origins[name]])) for name in origins
            }
            if mapping and mapping.labels and label in fields:
                if (ours := mapping.label(fields[label])) is None:
                    problems.append(
                        Problem(file.name, place, _unknown_label(fields[label], mapping))
                    )
                    continue
                fields[label] = ours
            records.append(Record(place, fields, item, origins))
    if wrong_columns and not records:
        raise BadFile(file.name, wrong_columns.place, wrong_columns.message)
    return records, problems


class _ColumnMatcher:
    """The columns that a caller knows and needs, and how a header is matched against them."""

    def __init__(
        self, columns: Mapping[str, Sequence[str]], required: Required, mapping: ColumnMap | None
    ) -> None:
        self._known = {loosely(alias): name for name in columns for alias in columns[name]}
        self._known |= {loosely(name): name for name in columns}
        self.records = mapping.records if mapping else None
        self._can_map = mapping is not None
        declared = mapping.columns if mapping else {}
        self._mapped = {self._known[loosely(ours)]: declared[ours] for ours in declared}
        self._theirs = {loosely(each): each for names in declared.values() for each in names}
        alternatives = [list(names) for names in required if not isinstance(names, str)]
        self._alternatives = alternatives or [[str(name) for name in required]]
        self.origins = lru_cache(self._origins)
        self.complaint = lru_cache(self._complaint)

    def _origins(self, header: Sequence[str]) -> dict[str, list[str]]:
        """For each of our names, its columns in the header. A mapped one has no other source."""
        found: dict[str, list[str]] = {}
        for written in header:
            name = self._known.get(loosely(written), folded(written))
            if name not in self._mapped and loosely(written) not in self._theirs:
                found.setdefault(name, []).append(written)
        by_key = {loosely(written): written for written in header}
        for name, theirs in self._mapped.items():
            if all(loosely(each) in by_key for each in theirs):
                found[name] = [by_key[loosely(each)] for each in theirs]
        return found

    def _missing(self, names: Collection[str]) -> list[str]:
        gaps = ([name for name in needed if name not in names] for needed in self._alternatives)
        return min(gaps, key=len)

    def score(self, header: Sequence[str]) -> tuple[int, int]:
        """How much a row looks like the header."""
        names = set(self._origins(header))
        theirs = self._theirs.keys() & set(map(loosely, header))
        return not self._missing(names), len(names.intersection(self._known.values())) + len(theirs)

    def _complaint(self, header: tuple[str, ...]) -> str | None:
        """Why records with these columns cannot be used, or None if they can."""
        origins, keys = self._origins(header), [loosely(written) for written in header]
        found = f"Found {_quoted(header[:_MAX_NAMES_SHOWN]) or 'nothing'}."
        if absent := [written for key, written in self._theirs.items() if key not in keys]:
            advice = suggest(absent[0], header)
            advice = advice if advice.startswith("Did") else "Name one of those."
            return f"has no column {_quoted(absent)}, which `columns` names. {found} {advice}"
        if missing := self._missing(origins):
            needed = "; or else ".join(_quoted(sorted(names)) for names in self._alternatives)
            advice = f" {self._line_to_write(missing)}" if self._can_map else ""
            return f"has no column {_quoted(sorted(missing))}. {found} Give {needed}.{advice}"
        rivals = {name: each for name, each in origins.items() if name not in self._mapped}
        for key, written in self._theirs.items():
            rivals[written] = [each for each in header if loosely(each) == key]
        for name, spellings in rivals.items():
            if len(spellings) > 1:
                return f"has the column '{name}' twice, as {_quoted(spellings[:2])}. Rename one."
        return None

    def _line_to_write(self, missing: Sequence[str]) -> str:
        mapped = {
            name: each[0] if len(each) == 1 else [*each] for name, each in self._mapped.items()
        }
        entries = {**mapped, **dict.fromkeys(missing, "…")}.items()
        line = ", ".join(
            f"{name} = {json.dumps(each, ensure_ascii=False)}" for name, each in entries
        )
        return f"Or name the file's own in the config: columns = {{ {line} }}"


def _list_advice(item: Mapping[str, object]) -> str:
    """For an object that seems to hold the records, and not to be one."""
    for name, value in item.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return f'\nIf the records are in its list, first add: records = "{name}"'
    return ""


def _unknown_label(value: object, mapping: ColumnMap) -> str:
    known = _quoted(mapping.labels)
    return f"the label {str(value)[:40]!r} is not in `labels`, which has {known}. Add it there."


def loosely(name: str) -> str:
    """A column's name without differences of case, width, or the marks between its words."""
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
        items = json_items(text)
        return _listed_under(file, matcher.records, items) if matcher.records else items
    table = find_table(text, matcher.score)
    if table is None:
        raise BadFile(file.name, "", "has no header. Name the columns in its first row.")
    if complaint := matcher.complaint(tuple(name for name in table.header if name.strip())):
        if '\n{"' in text:  # JSON Lines, of which the first is broken
            return json_items(text)
        raise BadFile(file.name, f"line {table.header_line}", complaint)
    return _table_items(table)


def _listed_under(file: SourceFile, key: str, objects: Items) -> Items:
    """The records in each object's list. They share the object's plain values, as columns."""
    for place, outer in objects:
        if isinstance(outer, ItemProblem):
            yield place, outer
            continue
        if not isinstance(records := outer.get(key), list):
            lists = [name for name, value in outer.items() if isinstance(value, list)]
            advice = suggest(key, lists) if lists else "Remove that key."
            raise BadFile(file.name, place, f"has no list '{key}', which `records` names. {advice}")
        shared = {name: each for name, each in outer.items() if not isinstance(each, list | dict)}
        for number, record in enumerate(records, 1):
            fault = ItemProblem("is not a JSON object. Mend or remove it.")
            yield f"{place}, {key} {number}", shared | record if isinstance(record, dict) else fault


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
