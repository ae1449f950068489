"""Reads a whole table in the order of its key, without holding it in memory.

`export` writes a table that a stage fills, such as `llm_calls`, in the order of its key. It is
sorted in a temporary file, so it need not fit in memory, except for LaTeX. A mart's or a query's
rows are held in memory, except for Parquet. An export replaces an existing file, but never the
config, the cache or the warehouse's own files.
"""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from proofmill.files import replacing
from proofmill.warehouse.query import Answer, Snapshot, connect
from proofmill.warehouse.schema import RUN_ID, Table, literal
from proofmill.warehouse.store import glob_literal
from proofmill.warehouse.views import files_of, select_files, select_published

ROWS_A_BATCH = 1024


def batches_by_key(snapshot: Snapshot, table: Table, *, history: bool) -> Iterator[Answer]:
    """Yield the rows in at least one batch. In `history`, the run comes before the key.

    SQLite sorts them on disk, since DuckDB runs out of memory when it sorts long texts there.
    """
    store = snapshot.store
    if history:
        select = select_published(store, table, history=True)
    else:
        select = select_files(store, table, files_of(store, snapshot.manifest, table.name))
    with connect() as database, closing(sqlite3.connect("")) as spool:
        source = database.execute(f"set threads = 1; {select}")
        columns = [each[0] for each in source.description]
        key = [columns.index(name) for name in (RUN_ID.name,) * history + table.key]
        names = ", ".join(f"key_{at}" for at in range(len(key)))
        spool.execute(f"create table rows ({names}, row)")
        spool.execute(f"create index by_key on rows ({names})")
        while rows := source.fetchmany(ROWS_A_BATCH):
            spool.executemany(
                f"insert into rows values ({'?, ' * len(key)}?)",
                ((*(row[at] for at in key), pickle.dumps(row)) for row in rows),
            )
        ordered = spool.execute(f"select row from rows order by {names}")
        while True:
            rows = [pickle.loads(row) for (row,) in ordered.fetchmany(ROWS_A_BATCH)]
            yield Answer(columns, rows)
            if len(rows) < ROWS_A_BATCH:
                return


def write_batches(snapshot: Snapshot, query: str, batches: Iterable[Answer], target: Path) -> int:
    """Write the batches as one Parquet file with the types of `query`, and count the rows."""
    import polars as pl  # It is slow to import, and the other formats do not need it.

    with TemporaryDirectory() as name, replacing(target) as temporary, connect() as database:
        folder = Path(name)
        snapshot.write_parquet(f"{query} limit 0", folder / "empty")
        types = pl.scan_parquet(folder / "empty", glob=False).collect_schema()
        for number, batch in enumerate(batches):
            frame = pl.DataFrame(batch.rows, schema=types, orient="row")
            frame.write_parquet(folder / f"{number:09}.parquet")
        parts = f"read_parquet({glob_literal(folder, '*.parquet')}, hive_partitioning = false)"
        options = f"format parquet, row_group_size {2 * ROWS_A_BATCH}"
        copy = f"set threads = 1; copy (from {parts}) to {literal(temporary)} ({options})"
        return int(database.execute(copy).fetchall()[0][0])
