"""The warehouse folder.

Invariant: a file under `data/` is named by its content and never changes, and a run's tables
become visible by one rename, of its manifest. So readers need no lock.

    format                 the layout's version
    data/TABLE/DIGEST.parquet
    stages/FINGERPRINT.json  what a stage, or one piece of it, gave
    catalogs/DIGEST.json   names, types and comments of all tables
    runs/RUN_ID.json       manifests
    damaged/               files that failed their check
    labels/                people's labels
    periods.json           the refresh periods of unfinished cells
    tab                    what the newest run that asked a model had spent, in case it was killed
    proofmill.duckdb       views for the user's tools, and in `views` their digest
    lock                   held by a run
"""

import errno
import glob
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path

import duckdb
from pydantic import TypeAdapter, ValidationError

from proofmill.errors import UserError
from proofmill.files import (
    digest,
    file_digest,
    move_into_place,
    replacing,
    temporary_file,
    write_atomically,
)
from proofmill.progress import Reporter
from proofmill.warehouse.manifest import Files, Manifest, Result, StageRecord, now
from proofmill.warehouse.schema import Table, identifier, literal

FORMAT = 2
# In format 1 a result has one file for each table. That is valid in format 2 as it stands, so the
# migration is the new marker alone, which keeps the older versions out.
_READABLE = ("1", "2")
_OWN_NAMES = (
    *("format", "data", "stages", "catalogs", "runs", "damaged", "labels", "periods.json"),
    *("proofmill.duckdb", "proofmill.duckdb.wal", "views", "lock", "tab"),
)
_DIGEST_LENGTH = 32
_EMPTY = "empty-"
_RUN_ID = "%Y%m%d-%H%M%S-%f"
_CATALOG = TypeAdapter(list[Table])


class Store:
    """The warehouse folder: its Parquet files, stage records, catalogs and manifests.

    It reads and writes files, and knows nothing of queries. A `Snapshot` runs those.
    """

    def __init__(self, folder: Path, reporter: Reporter | None = None) -> None:
        self.folder = folder
        self.reporter = reporter or Reporter()
        self.runs = folder / "runs"
        self.stages = folder / "stages"
        self.catalogs = folder / "catalogs"
        self.damaged = folder / "damaged"
        self.tab = folder / "tab"
        marker = folder / "format"
        self._format = marker.read_text(errors="replace").strip() if marker.exists() else None
        if self._format not in (None, *_READABLE):
            raise UserError(
                f"{marker}: this warehouse has format {self._format!r:.22}, and this Proofmill "
                f"reads up to format {FORMAT}. Upgrade Proofmill; nothing was changed."
            )

    def prepare(self) -> None:
        """Make the folder ready for writing: create it, or migrate it to today's format."""
        if self._format != str(FORMAT):
            write_atomically(self.folder / "format", f"{FORMAT}\n")
            self._format = str(FORMAT)

    def owns(self, path: Path) -> bool:
        """Return whether `path` is part of the layout. A user may keep other files beside it."""
        target = path.resolve()
        return any(target.is_relative_to((self.folder / name).resolve()) for name in _OWN_NAMES)

    def table_folder(self, table: str) -> Path:
        return self.folder.joinpath("data", table)

    def path(self, table: str, content: str) -> Path:
        return self.folder.joinpath("data", table, f"{content}.parquet")

    def add(self, table: str, write: Callable[[Path], object]) -> str:
        """Store the Parquet file that `write` makes, and return its digest."""
        with temporary_file(self.table_folder(table)) as temporary:
            with _full_disk_as_os_error(temporary.parent):
                write(temporary)
            content = file_digest(temporary)[:_DIGEST_LENGTH]
            if not self.is_whole(path := self.path(table, content)):
                move_into_place(temporary, path)
        return content

    def paths(self, table: str, results: Iterable[Result]) -> list[Path]:
        """Return the files that these results have of one table, in order."""
        return [self.path(table, name) for each in results for name in each.files.get(table, ())]

    def is_sound(self, files: Files) -> bool:
        """Return whether all the files are there and whole. Damaged ones are moved aside."""
        paths = (self.path(table, name) for table, names in files.items() for name in names)
        lost = [path for path in paths if not self.is_whole(path)]
        for path in lost:
            self.set_aside(path)
        return not lost

    def is_whole(self, path: Path) -> bool:
        """Return whether a data file is there and matches its name. Nothing is moved."""
        try:
            if path.stem.startswith(_EMPTY):
                return bool(self.shape_of(path))
            return file_digest(path).startswith(path.stem)
        except (FileNotFoundError, duckdb.Error, UnicodeDecodeError):
            return False

    def data_files(self, table: str = "*") -> list[Path]:
        """Return the stored outputs, without the zero-row files."""
        return sorted(self.folder.glob(f"data/{table}/{'[0-9a-f]' * _DIGEST_LENGTH}.parquet"))

    def empty_files(self, table: str = "*") -> list[Path]:
        return sorted(self.folder.glob(f"data/{table}/{_EMPTY}*.parquet"))

    def paths_of(self, results: Iterable[Result]) -> set[Path]:
        tables = {table for each in results for table in each.files.items()}
        return {self.path(*file) for file in {(t, name) for t, names in tables for name in names}}

    def set_aside(self, path: Path) -> None:
        """Move a damaged file to `damaged/`. A missing file needs no moving."""
        if path.exists():
            self.damaged.mkdir(exist_ok=True)
            path.replace(self.damaged / f"{path.parent.name}-{path.name}")
            self.reporter.warn(f"{path} is damaged, and was moved to {self.damaged}.")

    def empty_file(self, table: Table) -> Path:
        """Return a zero-row file that makes the table's glob match, with all of its columns."""
        shape = [(column.name, column.type) for column in table.columns]
        path = self.path(table.name, f"{_EMPTY}{digest(shape)[:12]}")
        if not path.exists():
            with replacing(path) as temporary, duckdb.cursor() as database:
                database.sql(select_no_rows(table)).write_parquet(str(temporary))
        return path

    def shape_of(self, path: Path) -> list[tuple[str, str]]:
        """Return the names and types of a Parquet file's columns."""
        source = f"read_parquet({glob_literal(path)}, hive_partitioning = false)"
        with duckdb.cursor() as database:
            return [row[:2] for row in database.execute(f"describe from {source}").fetchall()]

    def stage_record(self, fingerprint: str) -> StageRecord | None:
        try:
            return StageRecord.model_validate_json(self._record_path(fingerprint).read_bytes())
        except (FileNotFoundError, ValidationError):
            return None  # The stage runs again, which writes the record anew.

    def save_stage_record(self, record: StageRecord) -> None:
        # There are thousands, and to lose one only costs its work again.
        path = self._record_path(record.result.fingerprint)
        write_atomically(path, record.model_dump_json(), flush=False)

    def _record_path(self, fingerprint: str) -> Path:
        return self.stages / f"{fingerprint}.json"

    def catalog(self, manifest: Manifest | None) -> dict[str, Table]:
        """Return the tables that a run published, by name."""
        if manifest is None or manifest.catalog is None:
            return {}
        path = self.catalogs / f"{manifest.catalog}.json"
        try:
            return {table.name: table for table in _CATALOG.validate_json(path.read_bytes())}
        except (FileNotFoundError, ValidationError):
            self.reporter.warn(f"{path} is missing or damaged; `proofmill run` writes it anew.")
            return {}

    def save_catalog(self, tables: Iterable[Table]) -> str:
        text = _CATALOG.dump_json(sorted(tables, key=lambda table: table.name)).decode()
        content = digest(text)[:_DIGEST_LENGTH]
        path = self.catalogs / f"{content}.json"
        if not path.exists() or path.read_bytes() != text.encode():
            write_atomically(path, text)
        return content

    def manifest_names(self) -> list[str]:
        """Return the manifests' file names, the oldest first. Paths would be slow to make."""
        names = os.listdir(self.runs) if self.runs.is_dir() else []  # noqa: PTH208
        return sorted(name for name in names if name.endswith(".json"))

    def manifests(self, starting: str = "") -> Iterator[Manifest]:
        """Yield every run whose id begins with `starting`, the newest first."""
        names = (name for name in reversed(self.manifest_names()) if name.startswith(starting))
        for path in map(self.runs.joinpath, names):
            try:
                yield Manifest.model_validate_json(path.read_bytes())
            except ValidationError:
                self.set_aside(path)

    def newest_published(self) -> Manifest | None:
        return next((each for each in self.manifests() if each.catalog), None)

    def new_manifest(self) -> Manifest:
        started = stamp = now()
        if newest := next(self.manifests(), None):
            # Ids order the runs, so they must rise even if the clock is set back.
            last = datetime.strptime(newest.run_id, _RUN_ID)  # noqa: DTZ007
            stamp = max(stamp, last + timedelta(milliseconds=1))
        return Manifest(run_id=stamp.strftime(_RUN_ID)[:-3], started_at=started)

    def save_manifest(self, manifest: Manifest) -> None:
        text = manifest.model_dump_json(exclude_none=True)
        write_atomically(self.runs / f"{manifest.run_id}.json", text)


def glob_literal(path: Path, wildcard: str = "") -> str:
    """Return `path` as SQL for DuckDB's readers, which take every path as a glob pattern."""
    return literal(glob.escape(path.as_posix()) + (f"/{wildcard}" if wildcard else ""))


def select_no_rows(table: Table) -> str:
    nulls = (f"null::{each.type} as {identifier(each.name)}" for each in table.columns)
    return f"select {', '.join(nulls)} limit 0"


@contextmanager
def _full_disk_as_os_error(folder: Path) -> Iterator[None]:
    """Raise `OSError` for a full disk, which Polars and DuckDB report as errors of their own."""
    try:
        yield
    except Exception as error:
        for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            if os.strerror(code) in str(error):
                raise OSError(code, os.strerror(code), str(folder)) from error
        raise
