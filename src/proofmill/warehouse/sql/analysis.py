"""Finds the tables that a `select` reads, with DuckDB's own parser."""

import json
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import duckdb

from proofmill.errors import UserError
from proofmill.warehouse.schema import literal
from proofmill.warehouse.views import RUN_TABLES

_PURE_TABLE_FUNCTIONS = {"range", "generate_series", "unnest", "repeat", "json_each", "json_tree"}
_CLOCK_WORDS = {"current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"}
_CLOCK_AND_CHANCE = _CLOCK_WORDS | {
    *("now", "today", "ago", "get_current_time", "get_current_timestamp", "transaction_timestamp"),
    *("current_localtime", "current_localtimestamp"),
    *("random", "uuid", "uuidv4", "uuidv7", "gen_random_uuid"),
}


class _TableName(NamedTuple):
    schema: str
    name: str


def tables_read(sql: str, file: str, macros: Collection[str] = ()) -> set[str]:
    """Return the tables that `sql` reads, or raise `UserError` if it depends on anything else."""
    reads = set()
    for node, local in _nodes(_parse(sql, file)):
        table = _table_read(node, local)
        if unwatched := _unwatched_table(table) if table else _unwatched_call(node, macros):
            raise UserError(
                f"{file}: it uses {unwatched}, so a stored result would go out of date unseen. "
                "Read only current tables here, and run this query with `proofmill sql`."
            )
        if table:
            reads.add(table.name)
    return reads


def columns_named(sql: str, file: str) -> set[str]:
    """Return the names that `sql` uses for columns. It may read more, such as through `*`."""
    names: list[str] = []
    for node, _ in _nodes(_parse(sql, file)):
        names += [*node.get("column_names", ()), *node.get("using_columns", ())]
    return set(map(str.lower, names))


def _parse(sql: str, file: str) -> object:
    with duckdb.cursor() as parser:
        [(serialized,)] = parser.execute(f"select json_serialize_sql({literal(sql)})").fetchall()
    tree = json.loads(serialized)
    if tree.get("error_type") == "parser":
        line = sql.encode().count(b"\n", 0, int(tree.get("position", 0))) + 1
        raise UserError(f"{file}, line {line}: {tree['error_message']}.")
    if tree["error"] or len(tree["statements"]) != 1:
        pivot = " A pivot must list its values: on x in (…)." if "pivot" in sql.lower() else ""
        raise UserError(f"{file}: it must hold one select statement, and nothing else.{pivot}")
    return tree


def _nodes(tree: object) -> Iterator[tuple[dict[str, Any], frozenset[str]]]:
    """Yield each node, with the names that `with` has defined there and that hide tables."""
    pending = [(tree, frozenset[str]())]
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
            for key, each in node.items():
                if each and isinstance(each, (dict, list)) and key != "cte_map":
                    pending.append((each, local))


def _table_read(node: dict[str, Any], local: frozenset[str]) -> _TableName | None:
    if node.get("type") != "BASE_TABLE":
        return None
    schema, name = node["schema_name"].lower(), node["table_name"].lower()
    return None if not schema and name in local else _TableName(schema or "main", name)


def _unwatched_table(table: _TableName) -> str | None:
    """Describe the table, if it is not one of the current tables."""
    written = table.name if table.schema == "main" else ".".join(table)
    if written in RUN_TABLES or table.schema == "history":
        return f"{written}, which grows with every run"
    return f"'{written}', which is outside the warehouse" if "." in written else None


def _unwatched_call(node: dict[str, Any], macros: Collection[str]) -> str | None:
    """Describe the node, if it calls a function whose result may change by itself."""
    if node.get("type") == "TABLE_FUNCTION":
        function = node["function"].get("function_name", "unnest").lower()
        if function not in _PURE_TABLE_FUNCTIONS and function not in macros:
            return f"{function}(), which may read from outside the warehouse"
    function = node.get("function_name", "").lower()
    column = ".".join(node.get("column_names", ())).lower()
    if function in _CLOCK_AND_CHANCE or column in _CLOCK_WORDS:
        return f"{function or column}, whose value keeps changing"
    return None
