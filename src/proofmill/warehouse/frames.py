"""Writes a stage's rows as Parquet files of a declared table, and reads them back."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import Path

import polars as pl

from proofmill.errors import UserError
from proofmill.warehouse import schema
from proofmill.warehouse.manifest import Digests, StageId
from proofmill.warehouse.pieces import Piece, cut, position
from proofmill.warehouse.sql.checks import ROWS_SHOWN, listing
from proofmill.warehouse.store import Store

Rows = Iterable[Mapping[str, object]] | pl.DataFrame

_ROWS_A_CHUNK = 4096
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


@cache
def _schema_of(table: schema.Table) -> pl.Schema:
    return pl.Schema({column.name: _TYPES[column.type] for column in table.columns})


class RowBuffer:
    """Gathers rows into columns as they come, in a third of the memory that dicts would take."""

    def __init__(self, table: schema.Table, rows: Iterable[Mapping[str, object]] = ()) -> None:
        self._types = _schema_of(table)
        self._chunks: list[pl.DataFrame] = []
        self._rows: list[Mapping[str, object]] = []
        for row in rows:
            self.append(row)

    def append(self, row: Mapping[str, object]) -> None:
        self._rows.append(row)
        if len(self._rows) >= _ROWS_A_CHUNK:
            self._pack()

    def frame(self) -> pl.DataFrame:
        if self._rows or not self._chunks:
            self._pack()
        return pl.concat(self._chunks)

    def _pack(self) -> None:
        self._chunks.append(pl.DataFrame(self._rows, schema=self._types))
        self._rows = []


def read_frame(
    table: schema.Table, paths: Sequence[Path], columns: Sequence[str] = ()
) -> pl.DataFrame:
    """The files as one frame, with only these `columns` if any are named.

    A column that an earlier release did not write is null.
    """
    types = _schema_of(table)
    whole = pl.LazyFrame(schema=types)
    if paths:
        whole = pl.scan_parquet(
            [*paths], schema=types, missing_columns="insert", glob=False, hive_partitioning=False
        )
    return whole.select(columns or pl.all()).collect()


def read_piece(
    table: schema.Table, paths: Sequence[Path], columns: Sequence[str], piece: Piece
) -> pl.DataFrame:
    """As `read_frame`, but only the rows of the piece. A table that is not split comes whole."""
    if not table.split_by:
        return read_frame(table, paths, columns)
    frame = read_frame(table, paths, [*{*columns, *place_columns(table)}] if columns else ())
    inside = [
        piece.low <= at <= piece.high and repeat in (None, piece.repeat)
        for at, repeat in places(table, frame)
    ]
    frame = frame if all(inside) else frame.filter(pl.Series(inside))
    return frame[columns] if columns else frame


def place_columns(table: schema.Table) -> list[str]:
    """The columns that decide which piece a row belongs to."""
    return [each.name for each in table.columns if each.name in (table.split_by, _REPEAT)]


def places(table: schema.Table, frame: pl.DataFrame) -> Iterator[tuple[int, int | None]]:
    """Each row's position, and its repeat if it has one."""
    assert table.split_by, "only a split table has pieces"
    repeats = frame[_REPEAT].to_list() if _REPEAT in frame.columns else [None] * len(frame)
    return zip(map(position, frame[table.split_by].to_list()), repeats, strict=True)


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

    Equal rows give the same files, in whatever order they come, if the table has a key.
    """
    types = _schema_of(table)
    frame = _as_frame(table, rows)
    if frame.is_empty():
        return ()
    cell = {"experiment": stage.experiment, "model": stage.model, "method": stage.method}
    filled = {name: pl.lit(value) for name, value in cell.items() if value and name in types}
    frame = frame.with_columns(**filled).select(pl.col(name).cast(types[name]) for name in types)
    if table.key:
        frame = frame.sort(table.key, maintain_order=True)
        if unique:
            _check_key(frame.select(table.key), table.name, stage)
    parts = _cut(table, frame) if table.split_by and not is_piece else [frame]
    return tuple(store.add(table.name, partial(_write, part)) for part in parts)


def _cut(table: schema.Table, frame: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """The rows of each piece. Pieces come in the order of their first rows."""
    highs = [each.high for each in cut((at for at, _ in places(table, frame)), table.piece_size)]
    rows_of: dict[tuple[int, int | None], list[int]] = {}
    for row, (at, repeat) in enumerate(places(table, frame)):
        rows_of.setdefault((bisect_left(highs, at), repeat), []).append(row)
    return (frame[rows] for rows in rows_of.values())


def _write(frame: pl.DataFrame, path: Path) -> None:
    with path.open("wb") as file:
        frame.rechunk().write_parquet(file)


def _as_frame(table: schema.Table, rows: Rows) -> pl.DataFrame:
    if isinstance(rows, pl.DataFrame):
        return rows
    return (rows if isinstance(rows, RowBuffer) else RowBuffer(table, rows)).frame()


def _check_key(keys: pl.DataFrame, table: str, stage: StageId) -> None:
    repeated = keys.filter(keys.is_duplicated())
    if len(repeated):
        found = listing(len(repeated), repeated.head(ROWS_SHOWN).to_dicts())
        raise UserError(f"{stage}: the key of {table} must be unique, and repeats in {found}")
