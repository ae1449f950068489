"""Writes `proofmill.duckdb`, the file of views that the user's own tools can open.

`warehouse/proofmill.duckdb` holds the tables as views over Parquet files. A connection that is left
open on it, even for writing, sees each new run and never blocks one. If the set of tables changes
or the workspace moves while it is open, the views are updated by the first command after it closes.
Proofmill's macros are not in this file.
"""

import duckdb

from proofmill.files import digest, write_atomically
from proofmill.warehouse.query import connect
from proofmill.warehouse.store import Store
from proofmill.warehouse.views import RUN_TABLES, select_published, view_statements

DATABASE_NAME = "proofmill.duckdb"


def refresh_database(store: Store) -> None:
    """Rewrite the views if they differ. Otherwise the file is not even opened: it may be in use."""
    tables = store.catalog(store.newest_published())
    if not tables:
        return
    statements = [
        statement
        for table in (tables | RUN_TABLES).values()
        for history in (False, True)
        for statement in view_statements(
            table, select_published(store, table, history=history), history=history
        )
    ]
    path, stamp = store.folder / DATABASE_NAME, store.folder / "views"
    wanted = digest(statements)
    if path.exists() and stamp.exists() and stamp.read_bytes() == wanted.encode():
        return
    try:
        # In place: replacing the file by a rename would orphan a user's write-ahead log.
        with connect(str(path)) as database:
            script = ["begin", "create schema if not exists history", *statements, "commit"]
            database.execute(";".join(script))
        write_atomically(stamp, wanted)
    except (duckdb.Error, OSError) as error:
        locked = "lock" in str(error).lower() or "already open" in str(error).lower()
        cause = "another program has it open" if locked else str(error).partition("\n")[0]
        store.reporter.warn(
            f"The views in {path} could not be updated, and may lack rows or columns: {cause}. "
            "The next command tries again."
        )
