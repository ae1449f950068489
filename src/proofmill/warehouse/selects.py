"""A file that holds one `select`: what it reads, as DuckDB's own parser sees it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from proofmill.errors import UserError
from proofmill.warehouse.query import connect
from proofmill.warehouse.schema import Table, identifier, literal
from proofmill.warehouse.store import Store
from proofmill.warehouse.views import RUN_TABLES, select_files

InputFiles = Mapping[Table, Sequence[Path]]

_PURE_TABLE_FUNCTIONS = {"range", "generate_series", "unnest", "repeat", "json_each", "json_tree"}
_CLOCK_WORDS = {"current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"}
_CLOCK_AND_CHANCE = _CLOCK_WORDS | {
    *("now", "today", "ago", "get_current_time", "get_current_timestamp", "transaction_timestamp"),
    *("current_localtime", "current_localtimestamp"),
    *("random", "uuid", "uuidv4", "uuidv7", "gen_random_uuid"),
}


@dataclass(frozen=True)
class Select:
    """A mart or a check. Its result depends on nothing but its text and the tables it reads."""

    name: str
    file: str
    sql: str = ""
    reads: tuple[str, ...] = ()
    macros: tuple[str, ...] = ()
    """The definitions of the macros that `sql` calls."""
    own: bool = False
    """Whether it is the user's, and not built in."""
    fault: str | None = None
    """Why it cannot be run."""

    def build(self, store: Store, inputs: InputFiles) -> dict[str, str]:
        """Run it, and give a digest for each file that it stored."""
        raise NotImplementedError

    @contextmanager
    def _evaluated(self, store: Store, inputs: InputFiles) -> Iterator[duckdb.DuckDBPyConnection]:
        """A database that holds the selected rows as `_rows`."""
        with connect() as database:
            # One thread adds floats in one order, so equal inputs give the same file.
            database.execute(";".join(["set threads = 1", *self.macros]))
            try:
                for table, paths in inputs.items():
                    select = select_files(store, table, paths)
                    database.execute(f"create view {identifier(table.name)} as {select}")
                database.execute(f"create table _rows as {self.sql}")
                yield database
            except duckdb.Error as error:
                raise UserError(f"{self.file}: {error}") from None


def analyze(parser: duckdb.DuckDBPyConnection, sql: str, file: str) -> tuple[set[str], set[str]]:
    """The tables that `sql` reads, and the functions that it calls."""
    reads, calls = set(), set()
    for node, local in _nodes(_parse(parser, sql, file), frozenset()):
        if unwatched := _unwatched(node, local):
            raise UserError(
                f"{file}: it uses {unwatched}, so a stored result would go out of date unseen. "
                "Read only current tables here, and run this query with `proofmill sql`."
            )
        if name := _table_read(node, local):
            reads.add(name)
        calls.add(node.get("function_name", "").lower())
    return reads, calls


def _parse(parser: duckdb.DuckDBPyConnection, sql: str, file: str) -> object:
    [(serialized,)] = parser.execute(f"select json_serialize_sql({literal(sql)})").fetchall()
    tree = json.loads(serialized)
    if tree.get("error_type") == "parser":
        line = sql.encode().count(b"\n", 0, int(tree.get("position", 0))) + 1
        raise UserError(f"{file}, line {line}: {tree['error_message']}.")
    if tree["error"] or len(tree["statements"]) != 1:
        pivot = " A pivot must list its values: on x in (…)." if "pivot" in sql.lower() else ""
        raise UserError(f"{file}: it must hold one select statement, and nothing else.{pivot}")
    return tree


def _nodes(tree: object, local: frozenset[str]) -> Iterator[tuple[dict[str, Any], frozenset[str]]]:
    """Each node, with the names that `with` has defined there. They may hide a table's."""
    pending = [(tree, local)]
    while pending:
        node, local = pending.pop()
        if isinstance(node, list):
            pending += ((each, local) for each in node)
        elif isinstance(node, dict):
            for entry in node.get("cte_map", {}).get("map", []):
                pending.append((entry["value"], local))
                local |= {entry["key"].lower()}
            if node.get("type") == "RECURSIVE_CTE_NODE":
                local |= {node["cte_name"].lower()}
            yield node, local
            pending += ((each, local) for key, each in node.items() if key != "cte_map")


def _table_read(node: dict[str, Any], local: frozenset[str]) -> str | None:
    if node.get("type") != "BASE_TABLE":
        return None
    schema, name = node["schema_name"].lower(), node["table_name"].lower()
    if not schema and name in local:
        return None
    return str(name) if schema in ("", "main") else f"{schema}.{name}"


def _unwatched(node: dict[str, Any], local: frozenset[str]) -> str | None:
    """What the node takes from outside the current tables, if anything."""
    if table := _table_read(node, local):
        if table in RUN_TABLES or table.startswith("history."):
            return f"{table}, which grows with every run"
        if "." in table:
            return f"'{table}', which is outside the warehouse"
    if node.get("type") == "TABLE_FUNCTION":
        function = node["function"].get("function_name", "unnest").lower()
        if function not in _PURE_TABLE_FUNCTIONS:
            return f"{function}(), which may read from outside the warehouse"
    function = node.get("function_name", "").lower()
    column = ".".join(node.get("column_names", ())).lower()
    if function in _CLOCK_AND_CHANCE or column in _CLOCK_WORDS:
        return f"{function or column}, whose value keeps changing"
    return None
