"""Writes a stage's rows as Parquet files of a declared table, and reads them back."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import polars as pl

from proofmill.errors import UserError
from proofmill.warehouse import schema
from proofmill.warehouse.manifest import StageId
from proofmill.warehouse.sql.checks import ROWS_SHOWN, listing
from proofmill.warehouse.store import Store

Rows = Iterable[Mapping[str, object]] | pl.DataFrame

_ROWS_A_CHUNK = 4096

_TYPES: dict[str, pl.DataType] = {
    schema.TEXT: pl.String(),
    schema.TEXTS: pl.List(pl.String()),
    schema.INTEGER: pl.Int64(),
    schema.INTEGERS: pl.List(pl.Int64()),
    schema.REAL: pl.Float64(),
    schema.BOOLEAN: pl.Boolean(),
    schema.TIME: pl.Datetime("us"),
}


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

    def __len__(self) -> int:
        return sum(map(len, self._chunks)) + len(self._rows)

    def __iter__(self) -> Iterator[Mapping[str, object]]:
        return self.frame().iter_rows(named=True)

    def __getitem__(self, index: int) -> Mapping[str, object]:
        return self.frame().row(index, named=True)

    def append(self, row: Mapping[str, object]) -> None:
        self._rows.append(row)
        if len(self._rows) >= _ROWS_A_CHUNK:
            self._pack()

    def frame(self) -> pl.DataFrame:
        self._pack()
        return pl.concat(self._chunks)

    def _pack(self) -> None:
        self._chunks.append(pl.DataFrame(self._rows, schema=self._types))
        self._rows = []


def read_frame(
    table: schema.Table, paths: Sequence[Path], columns: Sequence[str] = ()
) -> pl.DataFrame:
    """The files as one frame, with only these `columns` if any are named."""
    scans = [pl.scan_parquet(path, glob=False, hive_partitioning=False) for path in paths]
    whole = pl.concat(scans) if scans else pl.LazyFrame(schema=_schema_of(table))
    return whole.select(columns or pl.all()).collect()


def store_rows(
    store: Store, table: schema.Table, stage: StageId, rows: Rows, *, unique: bool = True
) -> str:
    """Store `rows` with the stage's cell filled in, and return the file's digest.

    Equal rows give the same file, in whatever order they come, if the table has a key.
    """
    types = _schema_of(table)
    frame = _as_frame(table, rows)
    cell = {"experiment": stage.experiment, "model": stage.model, "method": stage.method}
    filled = {name: pl.lit(value) for name, value in cell.items() if value and name in types}
    frame = frame.with_columns(**filled).select(pl.col(name).cast(types[name]) for name in types)
    if table.key:
        frame = frame.sort(table.key, maintain_order=True)
        if unique:
            _check_key(frame.select(table.key), table.name, stage)

    def write(path: Path) -> None:
        with path.open("wb") as file:
            frame.rechunk().write_parquet(file)

    return store.add(table.name, write)


def _as_frame(table: schema.Table, rows: Rows) -> pl.DataFrame:
    if isinstance(rows, pl.DataFrame):
        return rows
    return (rows if isinstance(rows, RowBuffer) else RowBuffer(table, rows)).frame()


def _check_key(keys: pl.DataFrame, table: str, stage: StageId) -> None:
    repeated = keys.filter(keys.is_duplicated())
    if len(repeated):
        found = listing(len(repeated), repeated.head(ROWS_SHOWN).to_dicts())
        raise UserError(f"{stage}: the key of {table} must be unique, and repeats in {found}")
