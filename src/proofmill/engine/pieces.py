"""Splits a stale stage into its pieces, finds those that are stored, and joins their results.

Items and answers are stored, asked and checked in *pieces*. A piece is up to 512 items in one
repeat, or for Lean one file in one repeat. A run redoes only the pieces whose items changed or lack
a reply. So one more item costs one piece, and one more repeat or Lean file costs only its own work.
`stage_runs` counts `pieces` and `pieces_reused`.

- A hash of an item's id decides its piece, so the tables are always the same as those of a run from
  scratch. Rows have no fixed order across pieces, so use `order by`.
- A source is read whole, and a mart is built whole, whenever anything in it changes.
  `logic_samples` gives the line of each FOLIO record, so records that move in their file are stored
  again.
- The replies to at most about 4,000 items are in memory for each model. A model with `batch`, and a
  file of replies, have all of theirs in memory.
- A long reply is stored once for each row of `llm_calls`. Cells that share a request each have such
  a row, and the `messages` of a later turn quote the reply again.
- `history` keeps the old version of each piece that changed, until you prune it.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, product
from pathlib import Path
from typing import NamedTuple

from proofmill.engine.fingerprints.fingerprint import Fingerprinter, shared_by_pieces, watched
from proofmill.engine.fingerprints.staleness import Work
from proofmill.extend.job import Job, Produced
from proofmill.extend.stage import AskStage, ComputeStage
from proofmill.files import digest
from proofmill.warehouse.manifest import Result, StageRecord
from proofmill.warehouse.pieces import Extent, Piece, cut
from proofmill.warehouse.schema import Table
from proofmill.warehouse.store import Store


@dataclass
class Part:
    """One job of a stage: a piece, or else the whole stage."""

    job: Job
    rows: int = 0
    """How many of the first input it has."""
    fingerprint: str = ""
    produced: Produced | None = None
    reused: bool = False


class _InputFile(NamedTuple):
    table: str
    path: Path
    extent: Extent


class Pieces:
    """A warehouse's stored pieces. A piece's fingerprint covers only the files that it reads."""

    def __init__(self, store: Store, fingerprinter: Fingerprinter, *, force: bool) -> None:
        self._store = store
        self._fingerprinter = fingerprinter
        self._force = force

    def split(self, stage: AskStage | ComputeStage, work: Work, job: Job) -> list[Part]:
        """The stage's parts in order. Those that need no work have their `produced`."""
        if not stage.piecewise:
            return [Part(job)]
        shared = digest([stage.id.model_dump(), shared_by_pieces(work.ingredients)])
        parts = []
        for piece, files in _pieces_of(stage, job):
            inputs = {
                table: [each.path for each in files if each.table == table.name]
                if table.split_by
                else paths
                for table, paths in job.inputs.items()
            }
            names = {table: [path.stem for path in paths] for table, paths in inputs.items()}
            fingerprint = digest([shared, piece, watched(stage, names)])[:32]
            rows = sum(each.extent.rows for each in files if each.table == files[0].table)
            stored = self._stored(fingerprint)
            own = replace(job, inputs=inputs, piece=piece, problems=[])
            parts.append(Part(own, rows, fingerprint, stored, reused=stored is not None))
        return parts

    def record(self, stage: AskStage | ComputeStage, part: Part, produced: Produced) -> None:
        """Store a piece at once, so that neither a kill nor a lost worker undoes it."""
        part.produced = produced
        if not stage.piecewise:
            return
        self._fingerprinter.check_unchanged(stage)
        files, missing = produced.files, produced.missing
        result = Result(id=stage.id, fingerprint=part.fingerprint, files=files, missing=missing)
        self._store.save_stage_record(StageRecord(result=result))

    def _stored(self, fingerprint: str) -> Produced | None:
        record = None if self._force else self._store.stage_record(fingerprint)
        if record and not record.result.missing and self._store.is_sound(record.result.files):
            return Produced(record.result.files)
        return None


def joined(outputs: Sequence[Table], parts: Sequence[Part]) -> Produced:
    """The result of the whole stage. No row is read or written."""
    results = [part.produced for part in parts if part.produced]
    tables = dict.fromkeys(chain((each.name for each in outputs), *(r.files for r in results)))
    return Produced(
        # Pieces that report the same problems store the same file, which counts once.
        {
            t: (*dict.fromkeys(name for r in results for name in r.files.get(t, ())),)
            for t in tables
        },
        missing=sum(each.missing for each in results),
        pieces=[part.fingerprint for part in parts if part.fingerprint],
        pieces_reused=sum(part.reused for part in parts),
    )


def _pieces_of(
    stage: AskStage | ComputeStage, job: Job
) -> Iterator[tuple[Piece, list[_InputFile]]]:
    """Each piece with the files that may hold its rows, in the order of those files."""
    from proofmill.warehouse.frames import extent_of  # It loads Polars.

    split = [table for table in job.inputs if table.split_by]
    if not split:
        raise ValueError("a piecewise stage needs an input whose table has split_by")
    files = [
        _InputFile(table.name, path, extent_of(table, path))
        for table in split
        for path in job.inputs[table]
    ]
    pieces = cut(chain.from_iterable(each.extent.positions for each in files), split[0].piece_size)
    lows, highs = [each.low for each in pieces], [each.high for each in pieces]
    files_of: dict[Piece, list[_InputFile]] = {}
    for file in files:
        at = file.extent.positions
        for piece in pieces[bisect_left(highs, at[0]) : bisect_right(lows, at[-1])]:
            files_of.setdefault(piece, []).append(file)
    found = sorted({repeat for each in files for repeat in each.extent.repeats})
    repeats: Sequence[int | None] = found or [None]
    if isinstance(stage, AskStage) and stage.repeats:
        repeats = range(1, stage.repeats + 1)
    for repeat, (piece, near) in product(repeats, files_of.items()):
        if own := [f for f in near if not f.extent.repeats or repeat in f.extent.repeats]:
            yield piece._replace(repeat=repeat), own
