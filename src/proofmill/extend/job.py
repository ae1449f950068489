"""What a stage's function is given, and how its rows reach the warehouse."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from proofmill.errors import Problem
from proofmill.extend.tables import INPUT_PROBLEMS
from proofmill.llm.prompts import Prompts
from proofmill.llm.tables import LLM_CALLS
from proofmill.reading.sources import SourceFile
from proofmill.warehouse.manifest import Files, StageId
from proofmill.warehouse.pieces import Piece
from proofmill.warehouse.schema import Table
from proofmill.warehouse.store import Store

# Every study imports this module, and a run with nothing to do should not wait for Polars.
if TYPE_CHECKING:
    import polars as pl

    from proofmill.warehouse.frames import Rows

Tables = Mapping[Table, "Rows"]


class Produced(NamedTuple):
    """What a stage stored."""

    files: Files
    missing: int = 0
    pieces: Sequence[str] = ()
    """The fingerprints of its pieces, if it ran piece by piece."""
    pieces_reused: int = 0


@dataclass
class Job:
    """What a stage's function is given. It holds only file references, so a worker can run it."""

    id: StageId
    warehouse: Path
    inputs: Mapping[Table, Sequence[Path]]
    outputs: Sequence[Table]
    files: Sequence[SourceFile]
    """The stage's files, each with a `path` and a `name`."""
    prompts: Prompts
    problems: list[Problem] = field(default_factory=list)
    missing: int = 0
    """Items that another try may give, such as after a timeout. Above 0, the stage stays stale."""
    piece: Piece | None = None
    """Of a piecewise stage: the items to work on. The job sees no other rows of a split table."""

    @property
    def repeat(self) -> int:
        """The repeat that this piece belongs to."""
        return (self.piece and self.piece.repeat) or 1

    def read(self, table: Table, *names: str) -> "pl.DataFrame":
        """An input table as a Polars frame, or only the named columns of it."""
        from proofmill.warehouse.frames import read_frame, read_piece

        if self.piece:
            return read_piece(table, self.inputs[table], names, self.piece)
        return read_frame(table, self.inputs[table], names)

    def rows(self, table: Table) -> list[dict[str, Any]]:
        """An input table as a list of dicts."""
        return self.read(table).to_dicts()

    def columns(self, table: Table, *names: str) -> Iterator[tuple[Any, ...]]:
        """The named columns of an input table, as a tuple for each row."""
        return self.read(table, *names).iter_rows()

    def report(self, problems: Iterable[Problem]) -> None:
        """Record bad items. Every run repeats them until they are mended."""
        self.problems.extend(problems)

    def store(self, tables: Tables) -> Produced:
        from proofmill.warehouse.frames import store_rows

        if absent := [table.name for table in self.outputs if table not in tables]:
            raise ValueError(f"{self.id} returned no rows for {', '.join(absent)}")
        store = Store(self.warehouse)
        files = {
            table.name: store_rows(
                store,
                table,
                self.id,
                rows,
                unique=_must_be_unique(table),
                is_piece=self.piece is not None,
            )
            for table, rows in tables.items()
        }
        if self.problems:  # Only now are all known, since rows may come from generators.
            rows = map(asdict, self.problems)
            files[INPUT_PROBLEMS.name] = store_rows(store, INPUT_PROBLEMS, self.id, rows)
        return Produced(files, self.missing)


def _must_be_unique(table: Table) -> bool:
    """A method may ask one thing twice, and an internal table may hold what a later stage sifts."""
    return table != LLM_CALLS and not table.internal


def compute(function: Callable[[Job], Tables], job: Job) -> Produced:
    return job.store(function(job))


def compute_each(function: Callable[[Job], Tables], jobs: Sequence[Job]) -> list[Produced]:
    return [compute(function, job) for job in jobs]
