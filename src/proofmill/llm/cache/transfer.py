"""Exports and imports replies, as gzipped JSON Lines: a header, and then an entry on each line.

An export is a gzipped JSON Lines file. Its first line gives the format's version, and each further
line is one reply. It holds raw responses and the models' names and addresses, but no prompts and no
API keys. `cache export` exits with 1 if it found damage.

An import replaces a damaged reply, but never a sound one. Bad or over-long lines are reported and
left out, and the command then exits with 2. If the file fails gzip's checksum, nothing is imported.

The file also carries the revisions of Hugging Face models and the past `refresh` periods. A
workspace adopts those of any model that it has not used yet.
"""

import gzip
import json
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from io import BufferedIOBase
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError, field_validator

from proofmill.config.settings import Amount
from proofmill.errors import Problem, UserError
from proofmill.files import move_into_place, temporary_file
from proofmill.llm.cache.past_periods import PastPeriods
from proofmill.llm.cache.store import CacheDamaged, ReplyCache
from proofmill.llm.local.weights import adopt_revision, hub_revisions
from proofmill.llm.responses.entry import CacheEntry
from proofmill.llm.responses.loose_json import as_object
from proofmill.progress import Reporter

FORMAT = 1
MAX_LINE = 2**30
"""Most bytes in a line, which is about the size of SQLite's largest value."""
_MAX_HEADER = 2**20
_KIND = "proofmill replies"
_GZIP_START = b"\x1f\x8b"
_MAX_REPORTED = 20


class _ExportHeader(BaseModel):
    revisions: dict[
        Annotated[str, Field(pattern=r"^\w.{0,500}@.{0,200}$")],
        Annotated[str, Field(pattern=r"^[0-9a-f]{40}$")],
    ] = {}
    """The commit of each hub model, which is a part of its replies' keys."""
    periods: dict[str, list[str]] = {}
    """Each model's past refresh periods, which are a part of them too."""


class _ImportedEntry(CacheEntry):
    """An entry from a file, which is checked more strictly than one that this cache wrote."""

    key: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
    seconds: Amount | None

    @field_validator("time")
    @classmethod
    def _iso_8601(cls, time: str) -> str:
        return datetime.fromisoformat(time).isoformat()


@dataclass
class TransferCounts:
    """How many replies an export or an import moved, found present already, and left out."""

    moved: int = 0
    present: int = 0
    left_out: int = 0
    damaged_database: bool = False

    def leave_out(self, problem: Problem, reporter: Reporter) -> None:
        self.left_out += 1
        if self.left_out <= _MAX_REPORTED:
            reporter.warn(str(problem))


def export_replies(cache_dir: Path, target: Path, reporter: Reporter) -> TransferCounts:
    """Write every sound reply to the new file `target`, even from a damaged database."""
    if target.exists():
        raise UserError(f"{target} already exists. Name a new file.")
    counts = TransferCounts()
    revisions, periods = _revisions(cache_dir, reporter), PastPeriods(cache_dir).by_model
    header = {"kind": _KIND, "format": FORMAT, "revisions": revisions, "periods": periods}
    with closing(ReplyCache(cache_dir, reporter)) as cache, temporary_file(target.parent) as path:
        with path.open("wb") as raw, gzip.GzipFile("", "wb", 6, raw) as file:
            file.write(_line(header))
            for entry in _sound_entries(cache, str(cache_dir), counts, reporter):
                file.write(_line(entry.as_json()))
                counts.moved += 1
        move_into_place(path, target)
    if counts.damaged_database:
        reporter.warn(
            f"The database in {cache_dir / 'replies'} is damaged. Every reply that is still sound "
            "was saved. To go on, move that folder aside and run "
            f"`proofmill cache import {target}`; the next run then asks only for what was lost."
        )
    return counts


def _revisions(cache_dir: Path, reporter: Reporter) -> dict[str, str]:
    try:
        return hub_revisions(cache_dir)
    except UserError as error:
        reporter.warn(f"The export has no revisions of hub models. {error}")
        return {}


def _sound_entries(
    cache: ReplyCache, where: str, counts: TransferCounts, reporter: Reporter
) -> Iterator[CacheEntry]:
    seen = set()
    try:
        for row in cache.scan():
            if row.entry:
                seen.add(row.key)
                yield row.entry
            else:
                counts.leave_out(
                    Problem(where, f"reply {row.key[:12]}", "it is damaged."), reporter
                )
        cache.check_database()
    except UserError as error:
        # The file's own pages can be read even where SQLite may not lock or index it.
        counts.damaged_database = isinstance(error, CacheDamaged)
        for entry in cache.salvage():
            if entry.key not in seen:
                seen.add(entry.key)
                yield entry
        if not seen:
            raise


def import_replies(cache_dir: Path, source: Path, reporter: Reporter) -> TransferCounts:
    """Add what the cache lacks. A sound reply or a recorded revision is never replaced."""
    counts = TransferCounts()
    with _opened(source) as file:
        header = _read_header(source, file.readline(_MAX_HEADER))
        start = file.tell()
        # Gzip's checksum comes last, and a reply that was stored wrong would stay for ever.
        while file.read(2**20):
            pass
        file.seek(start)
        with closing(ReplyCache(cache_dir, reporter)) as cache:
            for name, commit in header.revisions.items():
                _adopt_revision(cache_dir, name, commit, reporter)
            _adopt_periods(cache_dir, header.periods)
            for number, line in enumerate(_lines(file), 2):
                if line.isspace() and len(line) <= MAX_LINE:
                    continue
                try:
                    entry = _read_entry(line)
                except ValueError as error:
                    counts.leave_out(Problem(str(source), f"line {number}", str(error)), reporter)
                    continue
                if cache.add(entry):
                    counts.moved += 1
                else:
                    counts.present += 1
    return counts


def _line(value: object) -> bytes:
    return json.dumps(value).encode("ascii") + b"\n"


@contextmanager
def _opened(source: Path) -> Iterator[BufferedIOBase]:
    """Open an export, which a browser or an editor may have unpacked."""
    if not source.is_file():
        raise UserError(f"There is no file {source}. Name one from `proofmill cache export`.")
    try:
        with source.open("rb") as raw:
            yield gzip.GzipFile(fileobj=raw) if raw.peek().startswith(_GZIP_START) else raw
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise UserError(
            f"{source} is cut short or damaged, so nothing was imported. Copy it anew."
        ) from None


def _lines(file: BufferedIOBase) -> Iterator[bytes]:
    """Yield each line, cut just past the limit so that memory stays bounded."""
    while line := file.readline(MAX_LINE + 1):
        yield line
        while line and not line.endswith(b"\n"):
            line = file.readline(MAX_LINE)


def _parsed(line: bytes) -> dict[str, object]:
    try:
        return as_object(json.loads(line))
    except (ValueError, RecursionError):
        return {}


def _read_header(source: Path, line: bytes) -> _ExportHeader:
    fields = _parsed(line)
    found = fields.get("format")
    if fields.get("kind") != _KIND or not isinstance(found, int):
        raise UserError(f"{source} was not written by `proofmill cache export`. Name one that was.")
    if found > FORMAT:
        raise UserError(
            f"{source} has format {found}, and this version reads only up to {FORMAT}. "
            "Upgrade Proofmill."
        )
    try:
        return _ExportHeader.model_validate(fields)
    except ValidationError:
        raise UserError(f"{source}, line 1: its revisions are damaged. Export it anew.") from None


def _read_entry(line: bytes) -> CacheEntry:
    if len(line) > MAX_LINE:
        raise ValueError(f"it is longer than {MAX_LINE // 2**20} MiB.")
    if not (fields := _parsed(line)):
        raise ValueError("it is not a JSON object with a reply's fields.")
    try:
        entry = _ImportedEntry.model_validate(fields)
    except ValidationError as error:
        raise ValueError(f"its '{error.errors()[0]['loc'][0]}' is missing or wrong.") from None
    if not entry.is_readable:
        raise ValueError("its 'body' holds no reply.")
    return entry


def _adopt_periods(cache_dir: Path, periods: dict[str, list[str]]) -> None:
    """Take the periods only of models that have none here, since their own would be newer."""
    own = PastPeriods(cache_dir)
    if new := [(name, each) for name in periods if not own.of(name) for each in periods[name]]:
        own.add(new)


def _adopt_revision(cache_dir: Path, name: str, commit: str, reporter: Reporter) -> None:
    own = adopt_revision(cache_dir, name, commit)
    if own != commit:
        reporter.warn(
            f"{name.rpartition('@')[0]} stays at revision {own[:12]} here. To use its imported "
            f'replies, set revision = "{commit}" for that model.'
        )
