"""Between a stage's rows and the Parquet files of a declared table."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from proofmill.errors import UserError
from proofmill.warehouse import schema
from proofmill.warehouse.checks import ROWS_SHOWN, listing
from proofmill.warehouse.manifest import StageId
from proofmill.warehouse.store import Store

Rows = Sequence[Mapping[str, object]] | pl.DataFrame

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


def read_frame(table: schema.Table, paths: Sequence[Path]) -> pl.DataFrame:
    frames = [pl.read_parquet(path, glob=False, hive_partitioning=False) for path in paths]
    return pl.concat(frames) if frames else pl.DataFrame(schema=_schema_of(table))


def store_rows(
    store: Store, table: schema.Table, stage: StageId, rows: Rows, *, unique: bool = True
) -> str:
    """Write `rows` with the stage's cell filled in. Equal rows give the same file."""
    types = _schema_of(table)
    frame = rows if isinstance(rows, pl.DataFrame) else pl.DataFrame(rows, schema=types)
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


def _check_key(keys: pl.DataFrame, table: str, stage: StageId) -> None:
    repeated = keys.filter(keys.is_duplicated())
    if len(repeated):
        found = listing(len(repeated), repeated.head(ROWS_SHOWN).to_dicts())
        raise UserError(f"{stage}: the key of {table} must be unique, and repeats in {found}")
