"""Marts: one `select` per file, under a comment that documents the table.

    -- One row per cell: what the table holds.
    -- some_column: What it means.
    select ...

A column that the comment leaves out takes its comment from a macro or an input that has it.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from proofmill.errors import UserError
from proofmill.reading.text import read_text
from proofmill.warehouse.query import connect
from proofmill.warehouse.schema import Column, Table, identifier, literal
from proofmill.warehouse.store import Store
from proofmill.warehouse.views import select_files


@dataclass(frozen=True)
class Mart:
    name: str
    file: str
    sql: str
    reads: tuple[str, ...]
    macros: tuple[str, ...]
    """The definitions of the macros that `sql` calls."""

    def describe(self, store: Store, content: str, inputs: Sequence[Table]) -> Table:
        comment, own = _header(self.sql)
        inherited = {column.name: column.comment for table in inputs for column in table.columns}
        for macro in self.macros:
            inherited |= _header(macro)[1]
        comments = inherited | own
        path = store.path(self.name, content)
        columns = tuple(
            Column(name, kind, comments.get(name) or f"See {self.file}.")
            for name, kind in store.shape_of(path)
        )
        return Table(self.name, comment or f"Defined by {self.file}.", columns)

    def build(self, store: Store, inputs: Mapping[Table, Sequence[Path]]) -> str:
        with connect() as database:
            # One thread adds floats in one order, so equal inputs give the same file.
            database.execute(";".join(["set threads = 1", *self.macros]))
            try:
                for table, paths in inputs.items():
                    select = select_files(store, table, paths)
                    database.execute(f"create view {identifier(table.name)} as {select}")
                database.sql(self.sql).create("_mart")
                return store.add(
                    self.name,
                    lambda path: database.execute(
                        f"copy _mart to {literal(path)} (format parquet, compression zstd)"
                    ),
                )
            except duckdb.Error as error:
                raise UserError(f"{self.file}: {error}") from None


def load_marts(files: Mapping[Path, str], macros: Sequence[Path]) -> list[Mart]:
    """Read mart files, given with the names to show for them."""
    definitions = {path.stem: read_text(path, path.name) for path in macros}
    with connect() as parser:
        return [_load(parser, path, shown, definitions) for path, shown in files.items()]


def _load(
    parser: duckdb.DuckDBPyConnection, path: Path, shown: str, macros: Mapping[str, str]
) -> Mart:
    sql = read_text(path, shown)
    [(serialized,)] = parser.execute(f"select json_serialize_sql({literal(sql)})").fetchall()
    tree = json.loads(serialized)
    if tree["error"] or len(tree["statements"]) != 1:
        line = sql.count("\n", 0, int(tree.get("position", 0))) + 1
        fault = tree.get("error_message", "it does not hold exactly one statement")
        raise UserError(f"{shown}, line {line}: {fault}. A mart is one select statement.")
    nodes = list(_nodes(tree))
    named = {node["table_name"].lower() for node in nodes if node.get("type") == "BASE_TABLE"}
    local = {
        entry["key"].lower() for node in nodes for entry in node.get("cte_map", {}).get("map", [])
    }
    called = {node.get("function_name") for node in nodes}
    used = tuple(text for name, text in macros.items() if name in called)
    return Mart(path.stem.lower(), shown, sql, tuple(sorted(named - local)), used)


def _nodes(tree: object) -> Iterator[dict[str, Any]]:
    pending = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, dict):
            yield node
            pending.extend(node.values())
        elif isinstance(node, list):
            pending.extend(node)


def _header(sql: str) -> tuple[str, dict[str, str]]:
    """The table's comment and its columns'. A line that names no column continues the last."""
    texts, current = {"": ""}, ""
    for line in sql.strip().split("\n"):
        if not line.startswith("--"):
            break
        text = line.removeprefix("--").strip()
        if column := re.match(r"([a-z_][a-z0-9_]*): (.*)", text):
            current, text = column[1], column[2]
        texts[current] = f"{texts.get(current, '')} {text}".strip()
    return texts.pop(""), texts
