"""What a stage's function is given, and how its rows reach the warehouse."""

import pkgutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from proofmill.errors import Problem
from proofmill.extend.tables import INPUT_PROBLEMS
from proofmill.llm.prompts import Prompts
from proofmill.llm.tables import LLM_CALLS
from proofmill.reading.sources import SourceFile
from proofmill.warehouse.frames import Rows, read_frame, store_rows
from proofmill.warehouse.manifest import StageId
from proofmill.warehouse.schema import Table
from proofmill.warehouse.store import Store

Tables = Mapping[Table, Rows]


class Produced(NamedTuple):
    files: dict[str, str]
    """A digest for each table."""
    missing: int = 0


@dataclass
class Job:
    """It holds file references only, so it is cheap to send to another process."""

    id: StageId
    warehouse: Path
    inputs: Mapping[Table, Sequence[Path]]
    outputs: Sequence[Table]
    files: Sequence[SourceFile]
    prompts: Prompts
    problems: list[Problem] = field(default_factory=list)
    missing: int = 0
    """Items that another try may give, such as after a timeout. Above 0, the stage stays stale."""

    def read(self, table: Table) -> pl.DataFrame:
        return read_frame(table, self.inputs[table])

    def rows(self, table: Table) -> list[dict[str, Any]]:
        return self.read(table).to_dicts()

    def columns(self, table: Table, *names: str) -> Iterator[tuple[Any, ...]]:
        """Row by row, and without reading the other columns."""
        for path in self.inputs[table]:
            frame = pl.read_parquet(path, columns=list(names), glob=False, hive_partitioning=False)
            yield from frame.select(names).iter_rows()

    def report(self, problems: Iterable[Problem]) -> None:
        """Record bad items. Every run repeats them until they are mended."""
        self.problems.extend(problems)

    def store(self, tables: Tables) -> Produced:
        if absent := [table.name for table in self.outputs if table not in tables]:
            raise ValueError(f"{self.id} returned no rows for {', '.join(absent)}")
        if self.problems:
            tables = {**tables, INPUT_PROBLEMS: [asdict(each) for each in self.problems]}
        store = Store(self.warehouse)
        files = {
            table.name: store_rows(store, table, self.id, rows, unique=_must_be_unique(table))
            for table, rows in tables.items()
        }
        return Produced(files, self.missing)


def _must_be_unique(table: Table) -> bool:
    """A method may ask one thing twice, and an internal table may hold what a later stage sifts."""
    return table != LLM_CALLS and not table.internal


def compute(function: str, job: Job, settings: Mapping[str, object]) -> Produced:
    return job.store(pkgutil.resolve_name(function)(job, **settings))
