"""A query's rows as a Polars frame."""

from collections.abc import Sequence
from contextlib import suppress

import duckdb
import polars as pl

from proofmill.errors import UserError
from proofmill.terminal.cells import jsonable
from proofmill.warehouse.query import Answer, Snapshot, connect
from proofmill.warehouse.schema import identifier


def nested_frame(answer: Answer) -> pl.DataFrame:
    """Return rows that may hold lists of records as a frame."""
    rows = [jsonable(row) for row in answer.rows]
    return pl.DataFrame(rows, answer.columns, orient="row", infer_schema_length=None)


def query_frame(snapshot: Snapshot, sql: str, params: Sequence[object]) -> pl.DataFrame:
    """Run a query, and return its rows as a frame with unique column names."""
    answer = snapshot.query(sql, params)
    [names] = Answer(answer.columns, [tuple(answer.columns)]).records()
    try:
        frame = pl.DataFrame(answer.rows, list(names), orient="row", infer_schema_length=None)
    except (TypeError, OverflowError, pl.exceptions.PolarsError) as error:
        raise UserError(f"Polars cannot hold a value; cast it with ::text. {error}") from None
    # A column with no value but null takes its type from DuckDB, where it can describe the query.
    if untyped := [name for name, kind in frame.schema.items() if kind == pl.Null]:
        with suppress(UserError, KeyError, duckdb.Error), connect() as database:
            described = snapshot.query(f"describe {sql}", params).rows
            kinds = {name: row[1] for name, row in zip(names, described, strict=False)}
            nulls = ", ".join(f"null::{kinds[name]} as {identifier(name)}" for name in untyped)
            frame = frame.cast(pl.DataFrame(database.sql(f"select {nulls}")).schema)
    return frame
