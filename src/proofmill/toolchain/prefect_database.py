"""Which SQLite file the private Prefect server uses. It holds only the history of flow runs.

If Prefect's database in the per-user folder is damaged, or was written by a newer Prefect, the run
continues with a new one. Only the history in Prefect's UI is lost. The old file is left in place,
since another run's server may have it open. The run names it, and you may delete it between runs.
"""

import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Self

from proofmill.files import write_atomically


@dataclass(frozen=True)
class PrefectDatabase:
    """A database file of the private server, which may not exist yet."""

    path: Path
    migrated_to: str | None = None
    """The schema revision that the installed Prefect left it at, if it has used the file."""

    @classmethod
    def last_used(cls, folder: Path) -> Self:
        with suppress(FileNotFoundError, ValueError):
            name, revision = _record(folder).read_text("utf-8").split()
            if (folder / name).exists():
                return cls(folder / name, revision)
        return cls(folder / "prefect.db")

    def fault(self) -> str | None:
        """Say what is wrong with the file, as far as can be told without starting a server."""
        if not self.path.exists():
            return None
        if (revision := self._revision()) is None:
            return "is empty or damaged"
        if self.migrated_to not in (None, revision):
            return "was changed by another version of Prefect"
        return None

    def successor(self) -> Self:
        paths = (self.path.with_name(f"prefect-{number}.db") for number in count(2))
        return replace(self, path=next(p for p in paths if not p.exists()), migrated_to=None)

    def record_as_migrated(self) -> None:
        if self.migrated_to is None:
            write_atomically(_record(self.path.parent), f"{self.path.name} {self._revision()}\n")

    def _revision(self) -> str | None:
        """Return the file's schema revision, or None if any part of it is damaged."""
        with suppress(sqlite3.Error), closing(sqlite3.connect(self.path)) as database:
            if database.execute("pragma quick_check(1)").fetchone() == ("ok",):
                return str(
                    database.execute("select max(version_num) from alembic_version").fetchone()[0]
                )
        return None


def _record(folder: Path) -> Path:
    """Each version of Prefect has a record, so two installations each keep their own database."""
    return folder / f"database-{version('prefect')}"
