"""Splits a job into shards, by a rule that depends on the input alone.

A result may depend on which rows are computed together, as Z3's countermodels do. So neither the
cores nor the cluster have a say, and this file is a part of the stage's fingerprint.
"""

import math
import shutil
import time
import uuid
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import polars as pl

from proofmill.extend.job import Job, Produced
from proofmill.extend.tables import INPUT_PROBLEMS
from proofmill.warehouse.frames import read_frame
from proofmill.warehouse.schema import Table
from proofmill.warehouse.store import Store

ROWS = 10_000  # Seconds of Z3's time, beside which a shard's own cost is small.
_ABANDONED_SECONDS = 24 * 60 * 60


def count(job: Job) -> int:
    """By the longest input. Only the files' footers are read."""
    longest = max(sum(map(_rows_in, paths)) for paths in job.inputs.values())
    return max(math.ceil(longest / ROWS), 1)


def split(job: Job, column: str, folder: Path) -> list[Job]:
    """A job for each shard, which reads and writes in `folder` alone.

    Rows of any table with one value in `column` go to one shard, and keep their order.
    """
    shards: list[dict[Table, list[Path]]] = [{} for _ in range(count(job))]
    for table in job.inputs:
        frame = job.read(table)
        # Polars' own hash may change with its version.
        hashes = pl.Series([zlib.crc32(each.encode()) for each in frame[column]], dtype=pl.Int64)
        parts = frame.with_columns(_shard=hashes % len(shards)).partition_by(
            "_shard", as_dict=True, include_key=False
        )
        for number, shard in enumerate(shards):
            path = folder / f"{table.name}-{number}.parquet"
            with path.open("wb") as file:
                parts.get((number,), frame.clear()).write_parquet(file)
            shard[table] = [path]
    return [replace(job, warehouse=folder, inputs=inputs, problems=[]) for inputs in shards]


def join(job: Job, parts: Sequence[Produced], folder: Path) -> Produced:
    """Store what the jobs of `split` gave, as the result of the whole."""
    scratch, tables = Store(folder), {}
    for table in (*job.outputs, INPUT_PROBLEMS):
        if contents := [part.files[table.name] for part in parts if table.name in part.files]:
            tables[table] = read_frame(table, [scratch.path(table.name, each) for each in contents])
    return replace(job, missing=sum(part.missing for part in parts)).store(tables)


@contextmanager
def scratch_folder(warehouse: Path) -> Iterator[Path]:
    """Inside the warehouse, which a cluster shares. What killed runs left there is cleared too."""
    parent = warehouse / "shards"
    parent.mkdir(exist_ok=True)
    for folder in parent.iterdir():
        # `plan` works without the lock, so a young folder may be in use.
        with suppress(FileNotFoundError):
            if folder.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)
    folder = parent / uuid.uuid4().hex
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _rows_in(path: Path) -> int:
    scan = pl.scan_parquet(path, glob=False, hive_partitioning=False)
    return int(scan.select(pl.len()).collect().item())
