"""What a `select` reads and calls, as DuckDB's own parser sees it."""

import json
from collections.abc import Iterator
from typing import Any

import duckdb

from proofmill.errors import UserError
from proofmill.warehouse.schema import literal
from proofmill.warehouse.sql.macros import macro_names
from proofmill.warehouse.views import RUN_TABLES

_PURE_TABLE_FUNCTIONS = {"range", "generate_series", "unnest", "repeat", "json_each", "json_tree"}
_CLOCK_WORDS = {"current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"}
_CLOCK_AND_CHANCE = _CLOCK_WORDS | {
    *("now", "today", "ago", "get_current_time", "get_current_timestamp", "transaction_timestamp"),
    *("current_localtime", "current_localtimestamp"),
    *("random", "uuid", "uuidv4", "uuidv7", "gen_random_uuid"),
}


def analyze(sql: str, file: str) -> tuple[set[str], set[str]]:
    """The tables that `sql` reads, and the functions that it calls."""
    reads, calls = set(), set()
    for node, local in _nodes(_parse(sql, file)):
        if unwatched := _unwatched(node, local):
            raise UserError(
                f"{file}: it uses {unwatched}, so a stored result would go out of date unseen. "
                "Read only current tables here, and run this query with `proofmill sql`."
            )
        if name := _table_read(node, local):
            reads.add(name)
        calls.add(node.get("function_name", "").lower())
    return reads, calls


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
    """Each node, with the names that `with` has defined there. They may hide a table's."""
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
        if function not in _PURE_TABLE_FUNCTIONS | macro_names():
            return f"{function}(), which may read from outside the warehouse"
    function = node.get("function_name", "").lower()
    column = ".".join(node.get("column_names", ())).lower()
    if function in _CLOCK_AND_CHANCE or column in _CLOCK_WORDS:
        return f"{function or column}, whose value keeps changing"
    return None
