"""Builds a run's marts in one database, so that an input's many files are read only once."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import duckdb

from proofmill.errors import UserError
from proofmill.warehouse.schema import TEXT, Column, Table, identifier
from proofmill.warehouse.sql.analysis import columns_named
from proofmill.warehouse.sql.selects import InputFiles, Select, repeatable_database
from proofmill.warehouse.store import Store
from proofmill.warehouse.views import select_files

_MAX_LOADED_BYTES = 200


class SelectBuilder:
    """Builds marts and checks one after another. A user's own gets a database to itself.

    A table of several files that several built-in marts read is loaded, with only the columns that
    they name. That depends on all of `selects`, and not on which are stale, so that a mart adds its
    floats in the same order in every run.
    """

    def __init__(self, store: Store, selects: Sequence[Select]) -> None:
        """`selects` are in the order in which they are built."""
        self._store = store
        self._shared = [each for each in selects if not (each.own or each.fault)]
        self._columns_named = cache(columns_named)
        self._database: duckdb.DuckDBPyConnection | None = None
        self._macros: set[str] = set()
        self._views: dict[str, tuple[Table, Sequence[Path]]] = {}

    def build(self, select: Select, inputs: InputFiles) -> dict[str, str]:
        """Do as `Select.build` does."""
        if select in self._shared:
            try:
                return select.build_in(self._prepared(select, inputs), self._store)
            except (duckdb.Error, UserError):
                pass  # It may need a column that was not loaded. A true fault shows again below.
        self.close()
        return select.build(self._store, inputs)

    def close(self) -> None:
        """Free what was loaded. A later `build` begins afresh."""
        if self._database:
            self._database.close()
        self._database, self._macros, self._views = None, set(), {}

    def _prepared(self, select: Select, inputs: InputFiles) -> duckdb.DuckDBPyConnection:
        if self._database is None:
            self._database = repeatable_database()
            self._database.execute("create schema loaded")
        database = self._database
        to_come = self._shared[self._shared.index(select) :]
        for name in self._views.keys() - {name for each in to_come for name in each.reads}:
            database.execute(f"drop table if exists loaded.{identifier(name)}")
            del self._views[name]
        for definition in select.macros:
            if definition not in self._macros:
                database.execute(definition)
                self._macros.add(definition)
        for table, paths in inputs.items():
            if self._views.get(table.name) != (table, paths):
                rows = self._select_input(database, table, paths)
                database.execute(f"create or replace view {identifier(table.name)} as {rows}")
                self._views[table.name] = table, paths
        return database

    def _select_input(
        self, database: duckdb.DuckDBPyConnection, table: Table, paths: Sequence[Path]
    ) -> str:
        """Return a query for the table, which is loaded first if that saves opening files."""
        from_files = select_files(self._store, table, paths)
        readers = [each for each in self._shared if table.name in each.reads]
        if len(paths) < 2 or len(readers) < 2:
            return from_files
        named = {name for each in readers for name in self._columns_named(each.sql, each.file)}
        wanted = ", ".join(_if_short(each) for each in table.columns if each.name in named)
        loaded = f"loaded.{identifier(table.name)}"
        load = f"create or replace table {loaded} as select {wanted} from ({from_files})"
        with suppress(duckdb.Error):
            database.execute(load)
            # DuckDB leaves out the columns that a query does not use, and their errors with them.
            columns = (
                identifier(each.name)
                if each.name in named
                else f"error('not loaded')::{each.type} as {identifier(each.name)}"
                for each in table.columns
            )
            return f"select {', '.join(columns)} from {loaded}"
        return from_files


def _if_short(column: Column) -> str:
    """Return the column as an expression that fails on a long text, which must stay on the disk."""
    name = identifier(column.name)
    if column.type != TEXT:
        return name
    return f"if(strlen({name}) > {_MAX_LOADED_BYTES}, error('too long'), {name}) as {name}"
