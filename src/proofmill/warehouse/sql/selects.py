"""Runs a file that holds one `select` over stored tables."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb

from proofmill.errors import UserError
from proofmill.warehouse.query import connect
from proofmill.warehouse.schema import Table, identifier
from proofmill.warehouse.store import Store
from proofmill.warehouse.views import select_files

InputFiles = Mapping[Table, Sequence[Path]]


@dataclass(frozen=True)
class Select:
    """A mart or a check. Its result depends only on its text, its macros and its input tables."""

    name: str
    file: str
    sql: str = ""
    reads: tuple[str, ...] = ()
    macros: tuple[str, ...] = ()
    """The definitions of the macros that `sql` calls."""
    own: bool = False
    """Whether it is the user's, and not built in."""
    study: str | None = None
    """The study that brings it, if any."""
    fault: str | None = None
    """Why it cannot be run."""

    def build(self, store: Store, inputs: InputFiles) -> dict[str, str]:
        """Run the query in a database of its own, and return a digest for each file it stored."""
        with repeatable_database() as database, self._faults_named():
            for definition in self.macros:
                database.execute(definition)
            for table, paths in inputs.items():
                select = select_files(store, table, paths)
                database.execute(f"create view {identifier(table.name)} as {select}")
            return self.build_in(database, store)

    def build_in(self, database: duckdb.DuckDBPyConnection, store: Store) -> dict[str, str]:
        """Like `build`, in a database that already has the macros and the input tables."""
        database.execute(f"create or replace table _rows as {self.sql}")
        return self._save_rows(database, store)

    def _save_rows(self, database: duckdb.DuckDBPyConnection, store: Store) -> dict[str, str]:
        """Store what follows from the selected rows, which `database` holds as `_rows`."""
        raise NotImplementedError

    @contextmanager
    def _faults_named(self) -> Iterator[None]:
        try:
            yield
        except duckdb.Error as error:
            raise UserError(f"{self.file}: {error}") from None


def repeatable_database() -> duckdb.DuckDBPyConnection:
    """One thread adds floats in one order, so equal inputs give the same file."""
    database = connect()
    database.execute("set threads = 1; set enable_external_file_cache = false")
    return database
