"""Reads a table of records from JSON (Lines), CSV, TSV, Parquet or Excel, told apart by content.

A table may be JSONL, a JSON array, CSV, TSV, Parquet or an Excel workbook. The format is recognised
from the content. Semicolons, title rows, blank rows, a Markdown fence, and headers in any letter
case are accepted. Where a list of texts is expected, a cell may hold it as JSON, Python or NumPy
prints it.

A bad row is reported with its line, listed in `input_problems` and left out. The other rows are
used, and every run exits with 2 until it is fixed. If a source cannot be read at all, its
experiment keeps its last tables.

Rows of several cells above the header are skipped with a warning. There is also a warning for a
quoted cell whose lines each look like a row, as between two stray quotes. It is read as one cell.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from proofmill.errors import BadFile, Problem, plural, suggest
from proofmill.reading.columns import ColumnMatcher, Required, loosely, quoted
from proofmill.reading.delimited import DelimitedTable, find_table
from proofmill.reading.draining import drained
from proofmill.reading.json_items import ItemProblem, Items, json_items, looks_like_json
from proofmill.reading.mapping import ColumnMap, joined
from proofmill.reading.sheet_items import sheet_items
from proofmill.reading.sources import SourceFile
from proofmill.reading.text import read_source
from proofmill.reading.values import composed
from proofmill.reading.workbooks import OLE_SIGNATURE, ZIP_SIGNATURE
from proofmill.reading.wrapping import unwrapped

__all__ = ["Record", "loosely", "read_records"]

_VALUES_SHARED = 4096
_SHORT = 60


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
    matcher = ColumnMatcher(columns, required, mapping)
    items, problems = _items(file, matcher)
    records = []
    wrong_columns = None
    # With all sources made first, the memory of `fields` is in one stretch that can be used again.
    for place, item in drained(list(_compacted(items))):
        if isinstance(item, ItemProblem):
            problems.append(Problem(file.name, place, item.message, item.warning))
        elif complaint := matcher.complaint(header := tuple(item)):
            problems.append(Problem(file.name, place, complaint + _list_advice(item)))
            wrong_columns = wrong_columns or problems[-1]
        else:
            fields, origins = {}, matcher.origins(header)
            for name, theirs in origins.items():
                value = item[theirs[0]] if len(theirs) == 1 else joined([item[c] for c in theirs])
                fields[name] = composed(value)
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


def _compacted(items: Items) -> Items:
    """Names, labels and the like recur in every record, and are held once."""
    shared = lru_cache(_VALUES_SHARED)(str)
    for place, item in items:
        if isinstance(item, dict):
            item = {
                shared(name): shared(each) if type(each) is str and len(each) <= _SHORT else each
                for name, each in item.items()
            }
        yield place, item


def _list_advice(item: Mapping[str, object]) -> str:
    """For an object that seems to hold the records, and not to be one."""
    for name, value in item.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return f'\nIf the records are in its list, first add: records = "{name}"'
    return ""


def _unknown_label(value: object, mapping: ColumnMap) -> str:
    if value in (None, "", []):
        return "the label is empty. Fill it in, or remove the row."
    known = quoted(mapping.labels)
    return f"the label {str(value)[:40]!r} is not in `labels`, which has {known}. Add it there."


def _items(file: SourceFile, matcher: ColumnMatcher) -> tuple[Items, list[Problem]]:
    """The items of a file in any format, and the warnings about its encoding."""
    signature = _signature(file)
    if signature == b"PAR1":
        return _parquet_items(file, matcher), []
    if signature in (ZIP_SIGNATURE, OLE_SIGNATURE):
        return sheet_items(file, matcher), []
    text, warnings = read_source(file)
    return _text_items(file, unwrapped(text), matcher), warnings


def _text_items(file: SourceFile, text: str, matcher: ColumnMatcher) -> Items:
    if not text or text.isspace():
        raise BadFile(file.name, "", "is empty. Fill it in, or leave it out of the source.")
    if looks_like_json(text):
        items, key = json_items(text), matcher.mapping and matcher.mapping.records
        return _listed_under(file, key, items, matcher) if key else items
    table = find_table(text, matcher.score)
    if table is None:
        raise BadFile(file.name, "", "has no header. Name the columns in its first row.")
    if complaint := matcher.complaint(tuple(name for name in table.header if name.strip())):
        if '\n{"' in text:  # JSON Lines, of which the first is broken
            return json_items(text)
        raise BadFile(file.name, f"line {table.header_line}", complaint)
    return _table_items(table)


def _listed_under(file: SourceFile, key: str, objects: Items, matcher: ColumnMatcher) -> Items:
    """The records in each object's list. They share the object's plain values, as columns."""
    for place, outer in objects:
        # The same `records` serves a file of examples, whose objects may be the records.
        if isinstance(outer, ItemProblem) or not (key in outer or matcher.complaint(tuple(outer))):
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
            f"is skipped, because it is above the header on line {table.header_line}. "
            "Move the header to the top, or delete what is not data."
        )
        yield _lines(first.line, last.last_line), ItemProblem(message, warning=True)
    for row in table.rows:
        if row.cells == table.header:  # The header is repeated where two files were joined.
            continue
        if table.swallows_rows(row):
            message = (
                f"looks like {len(row.lines)} rows, but is read as one, since a quoted cell spans "
                'them. If a quote is stray, remove it. Within a quoted cell, write " as "".'
            )
            yield _lines(row.line, row.last_line), ItemProblem(message, warning=True)
        yield f"line {row.line}", _row_fields(row.cells, named)


def _row_fields(cells: list[str] | None, named: dict[int, str]) -> dict[str, str] | ItemProblem:
    """The cells of a row by column. `named` holds the columns' names by their index."""
    width = max(named) + 1
    if cells is None:
        return ItemProblem('has an unclosed or stray quote. Within a quoted cell, write " as "".')
    if any(map(str.strip, cells[width:])):
        return ItemProblem(
            f"has {plural(len(cells), 'cell')}, but the header has {width}. "
            "Put quotes around a cell that holds the separator."
        )
    return {name: cells[index] for index, name in named.items() if index < len(cells)}


def _lines(first: int, last: int) -> str:
    return f"lines {first} to {last}" if last > first else f"line {first}"


def _signature(file: SourceFile) -> bytes:
    try:
        with file.path.open("rb") as stream:
            return stream.read(4)
    except OSError as error:
        raise BadFile(file.name, "", f"cannot be read: {error.strerror}.") from error


def _parquet_items(file: SourceFile, matcher: ColumnMatcher) -> Items:
    import polars as pl

    try:
        frame = pl.read_parquet(file.path, glob=False)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise BadFile(file.name, "", "is a damaged Parquet file. Export it again.") from error
    if complaint := matcher.complaint(tuple(frame.columns)):
        raise BadFile(file.name, "", complaint)
    for number, row in enumerate(frame.iter_rows(named=True), 1):
        yield f"row {number}", row
