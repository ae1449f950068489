"""Writes a stage's rows as Parquet files of a declared table, and reads them back."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache, partial
from itertools import islice
from pathlib import Path

import polars as pl

from proofmill.errors import UserError
from proofmill.warehouse import schema
from proofmill.warehouse.manifest import Digests, StageId
from proofmill.warehouse.pieces import Extent, Piece, cut, position
from proofmill.warehouse.sql.checks import ROWS_SHOWN, listing
from proofmill.warehouse.store import Store

Rows = Iterable[Mapping[str, object]] | pl.DataFrame

_ROWS_A_CHUNK = 4096
_SMALL_FILE_BYTES = 16_000
_REPEAT = schema.REPEAT.name

_TYPES: dict[str, pl.DataType] = {
    schema.TEXT: pl.String(),
    schema.TEXTS: pl.List(pl.String()),
    schema.INTEGER: pl.Int64(),
    schema.INTEGERS: pl.List(pl.Int64()),
    schema.REAL: pl.Float64(),
    schema.BOOLEAN: pl.Boolean(),
    schema.TIME: pl.Datetime("us"),
}

_EXTENTS: dict[tuple[str, str], Extent] = {}
"""By table and digest. A file never changes, so one that this process wrote need not be read."""


@cache
def _schema_of(table: schema.Table) -> pl.Schema:
    return pl.Schema({column.name: _TYPES[column.type] for column in table.columns})


def read_frame(
    table: schema.Table, paths: Sequence[Path], columns: Sequence[str] = ()
) -> pl.DataFrame:
    """The files as one frame, with only these `columns` if any are named.

    A column that an earlier release did not write is null.
    """
    if len(paths) == 1 and paths[0].stat().st_size < _SMALL_FILE_BYTES:
        frame = _read_small(table, paths[0])
        return frame[columns] if columns else frame.clone()
    return _scan(table, paths).select(columns or pl.all()).collect()


@lru_cache(maxsize=16)  # A file never changes, and every cell of a sweep reads the same items.
def _read_small(table: schema.Table, path: Path) -> pl.DataFrame:
    return _scan(table, [path]).collect()


def _scan(table: schema.Table, paths: Sequence[Path]) -> pl.LazyFrame:
    types = _schema_of(table)
    if not paths:
        return pl.LazyFrame(schema=types)
    return pl.scan_parquet(
        [*paths], schema=types, missing_columns="insert", glob=False, hive_partitioning=False
    )


def read_piece(
    table: schema.Table, paths: Sequence[Path], columns: Sequence[str], piece: Piece
) -> pl.DataFrame:
    """As `read_frame`, but only the rows of the piece. A table that is not split comes whole."""
    if not table.split_by:
        return read_frame(table, paths, columns)
    frame = read_frame(table, paths, [*{*columns, *_place_columns(table)}] if columns else ())
    inside = [
        piece.low <= at <= piece.high and repeat in (None, piece.repeat)
        for at, repeat in zip(*_places(table, frame), strict=True)
    ]
    frame = frame if all(inside) else frame.filter(pl.Series(inside))
    return frame[columns] if columns else frame


def extent_of(table: schema.Table, path: Path) -> Extent:
    """Of a file of a split table."""
    if (table.name, path.stem) not in _EXTENTS:
        _note_extent(table, path.stem, read_frame(table, [path], _place_columns(table)))
    return _EXTENTS[table.name, path.stem]


def _note_extent(table: schema.Table, content: str, frame: pl.DataFrame) -> None:
    positions, repeats = _places(table, frame)
    distinct = array("L", sorted(set(positions)))
    _EXTENTS[table.name, content] = Extent(len(frame), distinct, frozenset(filter(None, repeats)))


def _place_columns(table: schema.Table) -> list[str]:
    """The columns that decide which piece a row belongs to."""
    return [each.name for each in table.columns if each.name in (table.split_by, _REPEAT)]


def _places(table: schema.Table, frame: pl.DataFrame) -> tuple[Sequence[int], Sequence[int | None]]:
    """The rows' positions, and their repeats if they have any."""
    assert table.split_by, "only a split table has pieces"
    repeats = frame[_REPEAT].to_list() if _REPEAT in frame.columns else [None] * len(frame)
    return array("L", map(position, frame[table.split_by])), repeats


def store_rows(
    store: Store,
    table: schema.Table,
    stage: StageId,
    rows: Rows,
    *,
    unique: bool = True,
    is_piece: bool = False,
) -> Digests:
    """Store `rows` with the stage's cell filled in, and return the digests of their files.

    Equal rows give the same files, in whatever order they come, if the table has a key. The
    files come in the order of their first keys.
    """
    frame = _as_frame(table, rows, stage)
    if frame.is_empty():
        return ()
    stored = []
    for part in _cut(table, frame) if table.split_by and not is_piece else [frame]:
        ordered = part.sort(table.key, maintain_order=True) if table.key else part
        keys = ordered[[*table.key]]
        if unique and table.key:
            _check_key(keys, table.name, stage)
        first = [(value is not None, value) for row in keys.head(1).rows() for value in row]
        stored.append((first, content := store.add(table.name, partial(_write, ordered))))
        if table.split_by and is_piece:
            _note_extent(table, content, ordered)
    return tuple(content for _, content in sorted(stored))


def _cut(table: schema.Table, frame: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """The rows of each piece, which are copied only as they are needed."""
    positions, repeats = _places(table, frame)
    highs = [each.high for each in cut(positions, table.piece_size)]
    rows_of: dict[tuple[int, int | None], array[int]] = defaultdict(partial(array, "L"))
    for row, (at, repeat) in enumerate(zip(positions, repeats, strict=True)):
        rows_of[bisect_left(highs, at), repeat].append(row)
    return (frame[rows.tolist()] for rows in rows_of.values())


def _write(frame: pl.DataFrame, path: Path) -> None:
    with path.open("wb") as file:
        frame.rechunk().write_parquet(file)


def _as_frame(table: schema.Table, rows: Rows, stage: StageId) -> pl.DataFrame:
    types = _schema_of(table)
    named = {"experiment": stage.experiment, "model": stage.model, "method": stage.method}
    cell = {name: value for name, value in named.items() if value and name in types}
    if isinstance(rows, pl.DataFrame):
        filled = rows.with_columns(**{name: pl.lit(value) for name, value in cell.items()})
        return filled.select(pl.col(name).cast(types[name]) for name in types)
    # Chunk by chunk, since columns take a third of the memory that dicts do.
    whole_rows, chunks = ({**row, **cell} for row in rows), []
    while chunk := list(islice(whole_rows, _ROWS_A_CHUNK)):
        chunks.append(pl.DataFrame(chunk, schema=types))
    return pl.concat(chunks) if chunks else pl.DataFrame()


def _check_key(keys: pl.DataFrame, table: str, stage: StageId) -> None:
    if (is_repeated := keys.is_duplicated()).any():
        repeated = keys.filter(is_repeated)
        found = listing(len(repeated), repeated.head(ROWS_SHOWN).to_dicts())
        raise UserError(f"{stage}: the key of {table} must be unique, and repeats in {found}")
