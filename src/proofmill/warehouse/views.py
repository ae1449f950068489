"""Writes the SQL of the views over Parquet files and manifests."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from proofmill.warehouse.manifest import RUNS, STAGE_RUNS, STALE_TABLES, Manifest
from proofmill.warehouse.schema import RUN_ID, TYPE_MARK, Column, Table, identifier, literal
from proofmill.warehouse.store import Store, glob_literal, select_no_rows

RUN_TABLES = {table.name: table for table in (RUNS, STAGE_RUNS, STALE_TABLES)}

_STAGE_ID = "struct(stage text, experiment text, model text, method text, shard text)"
_STAGE_FACTS = (
    "reused bool, reason text, seconds double, missing bigint, error text, pieces bigint, "
    "pieces_reused bigint"
)
_STAGES = f"struct(id {_STAGE_ID}, {_STAGE_FACTS})[]"
_STALE = "struct(tables text[], experiment text, run_id text, reason text)[]"


def files_of(store: Store, manifest: Manifest | None, table: str) -> list[Path]:
    """Return the files that make up a table in a run."""
    return store.paths(table, manifest.results if manifest else [])


def select_files(store: Store, table: Table, paths: Iterable[Path]) -> str:
    """Return a query that reads these files as the table."""
    patterns = [glob_literal(path) for path in (store.empty_file(_as_stored(table)), *paths)]
    return f"select {_columns(table)} from {_parquet(table, '[' + ', '.join(patterns) + ']')}"


def select_published(store: Store, table: Table, *, history: bool) -> str:
    """Return a query that reads the table through globs, and so follows later runs."""
    if table.name in RUN_TABLES:
        return _select_runs(store, table)
    store.empty_file(_as_stored(table))
    manifests = _manifests(
        store, {"run_id": "text", "catalog": "text", "results": "struct(files map(text, text))[]"}
    )
    newest = "" if history else "order by run_id desc limit 1"
    files = _parquet(
        table, glob_literal(store.table_folder(table.name), "*.parquet"), "filename = '_path'"
    )
    run_id = "_parts._run_id as run_id, " if history and _lacks_run_id(table) else ""
    # Manifests are listed before data files, so a listed manifest's files are all there.
    return f"""
        with _published as (
            select run_id, results from {manifests} where catalog is not null {newest}
        ), _results as (
            select run_id, unnest(results).files[{literal(table.name)}] as digests from _published
        ), _parts as (
            select run_id as _run_id, unnest(string_split(digests, ' ')) as _digest from _results
        )
        select {run_id}{_columns(table)}
        from _parts inner join {files} on _parts._digest = parse_filename(_path, true)
    """


def view_statements(table: Table, select: str, *, history: bool) -> Iterator[str]:
    name = f"{'history' if history else 'main'}.{identifier(table.name)}"
    if table.retired and not history:
        yield f"drop view if exists {name}"
        return
    yield f"create or replace view {name} as {select}"
    yield f"comment on view {name} is {literal(table.comment)}"
    added: tuple[Column, ...] = (RUN_ID,) if history and _lacks_run_id(table) else ()
    for column in added + table.columns:
        yield f"comment on column {name}.{identifier(column.name)} is {literal(column.comment)}"


def _select_runs(store: Store, table: Table) -> str:
    if not store.manifest_names():
        return select_no_rows(table)
    if table is RUNS:
        types = {column.name: column.type for column in table.columns}
        return f"select {_columns(table)} from {_manifests(store, types)} order by run_id"
    if table is STALE_TABLES:
        return _select_stale(store)
    manifests = _manifests(store, {"run_id": "text", "stages": _STAGES})
    flattened = f"(select run_id, unnest(stages, recursive := true) from {manifests})"
    return f"select {_columns(table)} from {flattened}"


def _select_stale(store: Store) -> str:
    """Return the query of `stale_tables`. Of several reasons, the oldest is given."""
    manifests = _manifests(store, {"run_id": "text", "status": "text", "stale": _STALE})
    return f"""
        with _last as (
            select stale from {manifests} where status != 'running' order by run_id desc limit 1
        ), _entries as (
            select unnest(stale, max_depth := 2) from _last
        )
        select distinct on (table_name, experiment) table_name, experiment, run_id, reason
        from _entries, unnest(tables) as _names (table_name)
        order by all
    """


def _lacks_run_id(table: Table) -> bool:
    return all(column.name.lower() != RUN_ID.name for column in table.columns)


def _as_stored(table: Table) -> Table:
    if not table.own:
        return table
    marked = (replace(each, name=each.name + TYPE_MARK + each.type) for each in table.columns)
    return replace(table, columns=tuple(marked))


def _columns(table: Table) -> str:
    """Return the select list. A value from an older run that does not fit today's type is null."""
    selected = []
    for column, stored in zip(table.columns, _as_stored(table).columns, strict=True):
        value = f"try_cast({identifier(stored.name)} as {column.type})"
        if table.own:
            prefix = literal(column.name + TYPE_MARK)
            every_type = f"columns(lambda name: starts_with(lower(name), lower({prefix})))"
            value = f"coalesce({value}, unpack(try_cast({every_type}::text as {column.type})))"
        selected.append(f"{value} as {identifier(column.name)}")
    return ", ".join(selected)


def _shape_option(table: Table) -> str:
    """Return how DuckDB learns the files' columns. Those that a file lacks are null.

    A split table has too many files to open them all beforehand.
    """
    if not table.split_by:
        return "union_by_name = true"
    entries = (
        f"{literal(each.name)}: {{name: {literal(each.name)}, type: {literal(each.type)}, "
        "default_value: null::text}"
        for each in table.columns
    )
    return f"schema = map {{{', '.join(entries)}}}"


def _parquet(table: Table, patterns: str, *options: str) -> str:
    arguments = [patterns, _shape_option(table), "hive_partitioning = false", *options]
    return f"read_parquet({', '.join(arguments)})"


def _manifests(store: Store, types: dict[str, str]) -> str:
    columns = ", ".join(f"{literal(name)}: {literal(kind)}" for name, kind in types.items())
    return (
        f"read_json({glob_literal(store.runs, '*.json')}, columns = {{{columns}}}, "
        "format = 'newline_delimited', hive_partitioning = false)"
    )
