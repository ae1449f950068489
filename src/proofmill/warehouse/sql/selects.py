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
        """Run the query, and return a digest for each file that it stored."""
        raise NotImplementedError

    @contextmanager
    def _evaluated(self, store: Store, inputs: InputFiles) -> Iterator[duckdb.DuckDBPyConnection]:
        """Yield a database that holds the selected rows as `_rows`."""
        with connect() as database:
            # One thread adds floats in one order, so equal inputs give the same file.
            database.execute("set threads = 1")
            try:
                for definition in self.macros:
                    database.execute(definition)
                for table, paths in inputs.items():
                    select = select_files(store, table, paths)
                    database.execute(f"create view {identifier(table.name)} as {select}")
                database.execute(f"create table _rows as {self.sql}")
                yield database
            except duckdb.Error as error:
                raise UserError(f"{self.file}: {error}") from None
