"""Runs queries in an in-memory DuckDB, which takes no lock and sees one whole run."""

import re
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import Any

import duckdb

from proofmill.errors import UserError, suggest
from proofmill.files import replacing
from proofmill.warehouse.manifest import Manifest, Result
from proofmill.warehouse.schema import Table, identifier, literal
from proofmill.warehouse.sql.macros import Macros
from proofmill.warehouse.sql.statements import without_semicolon
from proofmill.warehouse.store import Store
from proofmill.warehouse.views import (
    RUN_TABLES,
    files_of,
    select_files,
    select_published,
    view_statements,
)

_ABOUT_THE_CATALOG = re.compile(r"duckdb_|information_schema|pg_|sqlite_|\bshow\b|\bpragma")
_IN_HISTORY = re.compile(r'\bhistory"?\s*\.\s*"?\w+')
_UNKNOWN_COLUMN = re.compile(
    r'(?:Referenced column|have a column named|Binder Error: Column) "(.+?)"'
    r"(?: not found| does not exist|$)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Answer:
    """The column names and the rows that a query gave."""

    columns: list[str]
    rows: list[tuple[Any, ...]]

    def records(self) -> list[dict[str, Any]]:
        """Return the rows as dicts. A repeated column name gets a suffix, so no value is lost."""
        names: list[str] = []
        for name in self.columns:
            spellings = chain([name], (f"{name}_{number}" for number in count(1)))
            names.append(next(each for each in spellings if each not in names))
        return [dict(zip(names, row, strict=True)) for row in self.rows]


def connect(path: str = ":memory:") -> duckdb.DuckDBPyConnection:
    """Open a DuckDB that installs no extension and reads no Python variable."""
    database = duckdb.connect(path, config={"autoinstall_known_extensions": False})
    # Otherwise an unknown table name is looked up among Python variables.
    database.execute("set python_enable_replacements = false; set enable_progress_bar = false")
    return database


def query_results(
    store: Store, table: Table, results: Iterable[Result], sql: str
) -> list[tuple[Any, ...]]:
    """Query what these results hold of one table, leaving out files that are lost."""
    paths = [path for path in store.paths(table.name, results) if store.is_whole(path)]
    if not paths:
        return []
    with connect() as database:
        rows = select_files(store, table, paths)
        return database.execute(f"with {identifier(table.name)} as ({rows}) {sql}").fetchall()


def current_names(sql: str) -> set[str]:
    """Return the words of `sql` that may name a current table. `history.NAME` does not."""
    return set(re.findall(r"\w+", _IN_HISTORY.sub(" ", sql.lower())))


class Snapshot:
    """A read-only view of one published run's tables, by default the newest, to query in SQL.

    Later runs do not change its current tables. A view is made when a query first names its table.
    """

    def __init__(self, store: Store, run: Manifest | None = None) -> None:
        self.store = store
        newest = store.newest_published()
        self.manifest = run or newest
        # A past run is read with today's columns, as in `history`, so today's queries fit it.
        self.tables = store.catalog(newest) | RUN_TABLES
        self.most_rows: int | None = None
        """If set, a query stops after this many rows."""
        self._database = connect()
        self._database.execute("create schema history")
        self._made: set[tuple[str, bool]] = set()
        self._macros = Macros()
        self._defined: set[str] = set()

    def query(self, sql: str, parameters: Sequence[object] = ()) -> Answer:
        """Run `sql` and return its rows, or raise `UserError` with a hint on how to fix it."""
        # DuckDB does not always notice Ctrl-C, so the thread that gets it only waits.
        with ThreadPoolExecutor(1) as thread:
            answer = thread.submit(self._answer, sql, parameters)
            try:
                return answer.result()
            except duckdb.Error as error:
                raise UserError(self._explain(error, sql)) from None
            finally:
                while not answer.done():
                    self._database.interrupt()
                    wait([answer], timeout=0.05)

    def write_parquet(self, sql: str, target: Path) -> int:
        """Write the query's rows without holding them in memory, and count them."""
        with replacing(target) as temporary:
            rows = f"from (\n{without_semicolon(sql)}\n)"
            copied = self.query(f"copy ({rows}) to {literal(temporary)} (format parquet)")
        return int(copied.rows[0][0])

    def _answer(self, sql: str, parameters: Sequence[object]) -> Answer:
        self._make_views(sql.lower())
        self._define_macros(sql)
        cursor = self._database.execute(sql, parameters)
        if cursor is None or cursor.description is None:
            return Answer([], [])
        columns = [column[0] for column in cursor.description]
        rows = cursor.fetchmany(self.most_rows) if self.most_rows else cursor.fetchall()
        return Answer(columns, rows)

    def _make_views(self, sql: str) -> None:
        everything = _ABOUT_THE_CATALOG.search(sql)
        words = set(re.findall(r"\w+", sql))
        named = {False: current_names(sql), True: words if "history" in words else set()}
        for name, table in self.tables.items():
            for history in (False, True):
                wanted = everything or name in named[history]
                if not wanted or (name, history) in self._made:
                    continue
                if history or name in RUN_TABLES:
                    select = select_published(self.store, table, history=True)
                else:
                    paths = files_of(self.store, self.manifest, name)
                    select = select_files(self.store, table, paths)
                self._database.execute(";".join(view_statements(table, select, history=history)))
                self._made.add((name, history))

    def _define_macros(self, sql: str) -> None:
        for definition in self._macros.needed_by(sql):
            if definition not in self._defined:
                self._database.execute(definition)
                self._defined.add(definition)

    def _explain(self, error: duckdb.Error, sql: str) -> str:
        if unknown := re.search(r"Table with name \"?(.+?)\"? does not exist", str(error)):
            if self.manifest is None:
                return f"There is no table '{unknown[1]}' yet. Start with `proofmill run`."
            current = [name for name, table in self.tables.items() if not table.retired]
            return f"There is no table '{unknown[1]}'. {suggest(unknown[1], current)}"
        if unknown := _UNKNOWN_COLUMN.search(str(error)):
            offered = re.findall(r"^Candidate bindings.*", str(error), re.MULTILINE)
            names = re.findall(r'(\w+)"', "".join(offered))
            for table in sorted(self.tables.keys() & re.findall(r"\w+", sql.lower())):
                names += [column.name for column in self.tables[table].columns]
            # If some table has that name, it is only out of place, which DuckDB says best.
            if names and unknown[1].lower() not in names:
                return f"There is no column '{unknown[1]}'. {suggest(unknown[1], names)}"
        return str(error)
