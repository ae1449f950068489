"""Data checks: a `select` of offending rows, and the failure that is stored if it finds any.

A failed check withholds tables, which then keep their last published version, as do the marts that
are built from them. Every built-in mart has such checks.

- `-- unique (a, b)` above a mart fails on rows that share these values, and withholds the mart.
- `-- check (condition)` fails on rows for which it is false, and withholds the mart. Null passes.
- `sql/checks/NAME.sql` fails on any row that it returns, and withholds the tables that it reads.
- The key of a study's table fails on rows that share it, and withholds the experiment.

A table that is not a mart, such as `logic_answers`, is withheld by whole experiments. These are the
ones in the check's column `experiment`, or else all that fill the table. Marts then show those
experiments' last results beside the others' new ones.

A failed check prints the number of rows and the first five. The failure is stored, so every run
repeats it and exits with 1 (2 for a study's key) until the data or the check is fixed. What was
withheld is then published without asking any model again. A check file that cannot be run makes the
run exit with 2, and withholds nothing.
"""

import glob
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import duckdb

from proofmill.errors import plural
from proofmill.warehouse.query import connect
from proofmill.warehouse.schema import EXPERIMENT, literal
from proofmill.warehouse.sql.selects import Select
from proofmill.warehouse.store import Store

FAILURES = "_failures"
"""Stands for a table's name among a result's files. No manifest lists it."""
ROWS_SHOWN = 5
_MAX_VALUE = 40


class Failure(NamedTuple):
    """Why a check, or a rule of a mart, does not hold."""

    message: str
    experiments: Sequence[str | None] = ()
    """The values of the offending rows' `experiment` column."""

    def save(self, store: Store) -> dict[str, str]:
        names = ", ".join("null" if name is None else literal(name) for name in self.experiments)
        select = f"select {literal(self.message)} as message, [{names}]::text[] as experiments"
        with connect() as database:
            rows = database.sql(select)
            return {FAILURES: store.add(FAILURES, lambda path: rows.write_parquet(str(path)))}

    @classmethod
    def load(cls, store: Store, content: str) -> "Failure":
        pattern = glob.escape(store.path(FAILURES, content).as_posix())
        with connect() as database:
            [row] = database.read_parquet(pattern, hive_partitioning=False).fetchall()
        return cls(*row)


@dataclass(frozen=True)
class Check(Select):
    """A `select` that must return no rows."""

    def _save_rows(self, database: duckdb.DuckDBPyConnection, store: Store) -> dict[str, str]:
        rows = database.table("_rows")
        if not (found := offenders(rows)):
            return {}
        named = []
        if EXPERIMENT.name in map(str.lower, rows.columns):
            named = database.sql("select distinct experiment::text from _rows").fetchall()
        message = f"{self.file}: the check fails on {found}"
        return Failure(message, [name for (name,) in named]).save(store)


def offenders(rows: duckdb.DuckDBPyRelation) -> str | None:
    """Describe how many rows there are, and the first few. Return None if there are none."""
    if not (count := len(rows)):
        return None
    first = rows.select("columns(*)::text").limit(ROWS_SHOWN).fetchall()
    return listing(count, [dict(zip(rows.columns, row, strict=True)) for row in first])


def listing(count: int, first: Sequence[Mapping[str, object]]) -> str:
    lines = [", ".join(f"{name}={_brief(value)}" for name, value in row.items()) for row in first]
    more = [f"… and {count - len(first):,} more"] if count > len(first) else []
    return "\n  ".join([f"{plural(count, 'row')}:", *lines, *more])


def _brief(value: object) -> str:
    text = "null" if value is None else str(value)
    text = text if text.isprintable() else repr(text)
    return text if len(text) <= _MAX_VALUE else f"{text[:_MAX_VALUE]}…"
