"""Every raw reply, kept for ever under its request's key.

Nothing is evicted and nothing is unpickled, so a cache from someone else is only data.
An entry is zlib-compressed JSON, whose checksum shows damage, and lies wholly inside SQLite,
whose transactions make a write whole or absent.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import diskcache
from diskcache.core import MODE_RAW
from pydantic import BaseModel, JsonValue

from proofmill.errors import UserError
from proofmill.files import write_atomically
from proofmill.llm.completion import read_reply
from proofmill.llm.reply import Reply
from proofmill.progress import Reporter

FORMAT = 1


class Entry(BaseModel):
    """Frozen: fields may be added with a default, but never renamed or removed."""

    key: str
    body: str
    """The response as it came, so that a better reader needs no new request."""
    seconds: float | None
    time: str
    """When the reply arrived, in ISO 8601."""
    identity: JsonValue
    context: int | None = None
    """The context size that the embedded server ran with."""

    def reply(self) -> Reply | None:
        return read_reply(self.body, self.seconds, self.context)


@dataclass(frozen=True)
class Stored:
    """One row of the cache."""

    key: str
    size: int
    arrived: float
    """When this cache got it, in Unix time. For an imported reply, that is the import."""
    entry: Entry | None
    """None if it is damaged."""


class CacheDamaged(UserError):
    """The database itself is damaged, and not just an entry."""


class _BytesOnly(diskcache.Disk):  # type: ignore[misc]
    """String keys and byte values in the database, whatever a row says about itself."""

    def put(self, key: str) -> tuple[str, bool]:
        return key, True

    def get(self, key: object, raw: bool) -> object:
        return key

    def store(self, value: bytes, read: bool, key: object = None) -> tuple[int, int, None, bytes]:
        return 0, MODE_RAW, None, value

    def fetch(self, mode: int, filename: str | None, value: object, read: bool) -> bytes:
        return value if mode == MODE_RAW and isinstance(value, bytes) else b""

    def remove(self, file_path: str) -> None:
        """No entry has a file, so a row that names one must not get it deleted."""


class ReplyCache:
    def __init__(self, cache_dir: Path, reporter: Reporter) -> None:
        self._folder = cache_dir / "replies"
        self._reporter = reporter
        with self._explained("open"):
            self._check_format()
            self._store = diskcache.Cache(
                self._folder, disk=_BytesOnly, eviction_policy="none", cull_limit=0
            )

    def get(self, key: str) -> Reply | None:
        with self._explained("read"):
            packed = self._store.get(key)
        if packed is None:
            return None
        entry = _unpack(key, packed)
        reply = entry.reply() if entry else None
        if reply is None:
            self._reporter.warn(f"{self._folder}: reply {key[:12]} is damaged; asking again.")
        return reply

    def put(self, *entries: Entry) -> None:
        """All in one transaction, or none."""
        packed = {entry.key: _pack(entry) for entry in entries}
        with self._explained("write to"), self._store.transact():
            for key, value in packed.items():
                self._store.set(key, value)

    def add(self, entry: Entry) -> bool:
        """Store `entry` unless its key has a sound reply, and say whether it was stored."""
        with self._explained("write to"), self._store.transact():
            if _sound(entry.key, self._store.get(entry.key)):
                return False
            self.put(entry)
        return True

    def remove(self, keys: Iterable[str]) -> None:
        with self._explained("write to"):
            for key in keys:
                self._store.delete(key)

    def scan(self) -> Iterator[Stored]:
        """Every row, one at a time. It holds up no run that is writing."""
        rows = """
            select cast(key as blob), cast(iif(mode = ?, value, null) as blob), store_time
            from Cache order by rowid
        """
        with self._database() as database:
            for name, packed, arrived in database.execute(rows, [MODE_RAW]):
                key = (name or b"").decode(errors="replace")
                yield Stored(key, len(packed or b""), arrived or 0, _sound(key, packed))

    def check_database(self) -> None:
        with self._database() as database:
            [(finding,)] = database.execute("pragma integrity_check(1)")
            if finding != "ok":
                raise sqlite3.DatabaseError(" ".join(finding.split()))

    def close(self) -> None:
        self._store.close()

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        """Directly, since diskcache tells neither a row's size nor when it was stored."""
        path = self._folder / diskcache.core.DBNAME
        with self._explained("read"), closing(sqlite3.connect(path)) as database:
            yield database

    def _check_format(self) -> None:
        marker = self._folder / "format"
        if not marker.exists():
            write_atomically(marker, f"{FORMAT}\n")
        found = marker.read_bytes().strip()
        if not found.isdigit():
            raise UserError(f"{marker} is damaged. Remove that one file; the replies are kept.")
        if int(found) > FORMAT:
            raise UserError(
                f"{self._folder} has format {int(found)}, and this version reads only up to "
                f"{FORMAT}. Upgrade Proofmill."
            )

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, diskcache.Timeout) as error:
            fault = UserError
            if isinstance(error, diskcache.Timeout):
                mend = "Another program holds it locked; close that program"
            elif isinstance(error, OSError | sqlite3.OperationalError):
                mend = "Check the disk's free space and the folder's permissions"
            else:
                fault = CacheDamaged
                mend = "Restore the folder from a backup, or move it aside to ask everything anew"
            raise fault(
                f"Cannot {action} the reply cache in {self._folder} "
                f"({str(error) or 'timed out'}). {mend}, then run again."
            ) from error


def _pack(entry: Entry) -> bytes:
    text = json.dumps(entry.model_dump()).encode("ascii")
    # Tables no larger than the text needs: to clear zlib's usual 256 kB is most of the work.
    bits = min(max(len(text).bit_length() + 1, 9), zlib.MAX_WBITS)
    packer = zlib.compressobj(wbits=bits, memLevel=bits - 7)
    return packer.compress(text) + packer.flush()


def _unpack(key: str, packed: bytes) -> Entry | None:
    try:
        entry = Entry.model_validate(json.loads(zlib.decompress(packed)))
    except (zlib.error, ValueError, RecursionError):
        return None
    return entry if entry.key == key else None


def _sound(key: str, packed: bytes | None) -> Entry | None:
    entry = _unpack(key, packed or b"")
    return entry if entry and entry.reply() else None
