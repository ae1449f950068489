"""Keeps every raw reply for ever, under its request's key.

Nothing is evicted and nothing is unpickled, so a cache from someone else is only data. An entry is
zlib-compressed JSON, whose checksum shows damage, and lies wholly inside SQLite, whose transactions
make a write whole or absent.
"""

import json
import os
import re
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import diskcache
from diskcache.core import MODE_RAW
from pydantic import JsonValue

from proofmill.errors import UserError
from proofmill.files import digest, write_atomically
from proofmill.llm.cache.salvage import last_columns
from proofmill.llm.responses.entry import CacheEntry
from proofmill.progress import Reporter

FORMAT = 1
_SAMPLED_ROWS = 2000
# It takes two thirds of the time of zlib's default, for 6% more bytes.
_ZLIB_LEVEL = 3
# The second byte tells the level: this one, or the default, which earlier releases used.
_ZLIB_HEADER = re.compile(rb"[\x18\x28\x38\x48\x58\x68\x78](?=[\x40-\x5f\x80-\x9f])")
_RECOVERY = (
    "Restore the folder from a backup. Or save its sound replies with `proofmill cache export "
    "FILE`, move it aside, and bring them back with `proofmill cache import FILE`"
)


@dataclass(frozen=True)
class CacheRow:
    """One row of the cache."""

    key: str
    size: int
    arrived: float
    """When this cache got it, in Unix time. For an imported reply, that is the import."""
    entry: CacheEntry | None
    """It is None if the row is damaged."""


class CacheDamaged(UserError):
    """The database itself is damaged, and not just an entry."""


class _BytesOnly(diskcache.Disk):  # type: ignore[misc]
    """Makes diskcache treat keys as strings and values as bytes, whatever a row says of itself."""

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
    """The database of stored replies. Its methods raise `UserError` if it cannot be used."""

    def __init__(self, cache_dir: Path, reporter: Reporter) -> None:
        self._folder = cache_dir / "replies"
        self._reporter = reporter
        with self._as_user_error("open"):
            self._check_format()

    def get(self, key: str) -> CacheEntry | None:
        """Return the entry for `key`. A damaged one is reported, and counts as missing."""
        with self._as_user_error("read"):
            packed = self._store.get(key)
        if packed is None:
            return None
        entry = _entry_if_sound(key, packed)
        if entry is None:
            self._reporter.warn(f"{self._folder}: reply {key[:12]} is damaged; asking again.")
        return entry

    def put(self, *entries: CacheEntry) -> None:
        """Store all of the entries in one transaction, or none of them."""
        packed = {entry.key: _pack(entry) for entry in entries}
        with self._as_user_error("write to"), self._store.transact():
            for key, value in packed.items():
                self._store.set(key, value)

    def add(self, entry: CacheEntry) -> bool:
        """Store `entry` unless its key has a sound reply, and say whether it was stored."""
        with self._as_user_error("write to"), self._store.transact():
            held = _entry_if_sound(entry.key, self._store.get(entry.key))
            if held and (held.was_finished or not entry.was_finished):
                return False
            self.put(entry)
        return True

    def remove(self, keys: Iterable[str]) -> None:
        with self._as_user_error("write to"):
            for key in keys:
                self._store.delete(key)

    def scan(self, stride: int = 1) -> Iterator[CacheRow]:
        """Yield every `stride`th row, without holding up a run that is writing."""
        rows = """
            select cast(key as blob), cast(iif(mode = ?, value, null) as blob), store_time
            from Cache where rowid % ? = 0 order by rowid
        """
        for name, packed, arrived in self._query(rows, MODE_RAW, stride):
            key = (name or b"").decode(errors="replace")
            yield CacheRow(key, len(packed or b""), arrived or 0, _entry_if_sound(key, packed))

    def salvage(self) -> Iterator[CacheEntry]:
        """Yield the sound entries of a database that cannot be scanned. Some may come twice."""
        with self._as_user_error("read"):
            path = self._folder / diskcache.core.DBNAME
            entries = map(_unpack, last_columns(path, _ZLIB_HEADER))
            yield from (entry for entry in entries if entry and entry.is_readable)

    def identities(self) -> list[JsonValue]:
        """Return the models that have replies here. A large cache is only sampled."""
        last = max((row or 0 for (row,) in self._query("select max(rowid) from Cache")), default=0)
        entries = (row.entry for row in self.scan(stride=last // _SAMPLED_ROWS + 1) if row.entry)
        return [*{digest(each.identity): each.identity for each in entries}.values()]

    def check_database(self) -> None:
        """Raise `CacheDamaged` if SQLite finds the database damaged."""
        for (finding,) in self._query("pragma integrity_check(1)"):
            if finding != "ok":
                with self._as_user_error("read"):
                    raise sqlite3.DatabaseError(" ".join(finding.split()))

    def close(self) -> None:
        if "_store" in vars(self):
            self._store.close()

    @cached_property
    def _store(self) -> diskcache.Cache:
        """It is opened late, because opening writes to the folder, which a scan need not do."""
        with self._as_user_error("open"):
            if not (marker := self._folder / "format").exists():
                write_atomically(marker, f"{FORMAT}\n")
            return diskcache.Cache(
                self._folder, disk=_BytesOnly, eviction_policy="none", cull_limit=0
            )

    def _query(self, sql: str, *values: object) -> Iterator[tuple[Any, ...]]:
        """Query SQLite directly, since diskcache gives neither a row's size nor its time."""
        path = self._folder / diskcache.core.DBNAME
        if not path.exists():
            return
        # SQLite keeps an index of its log beside the file, unless it is told that nobody writes.
        frozen = not os.access(self._folder, os.W_OK) and not Path(f"{path}-wal").exists()
        address = path.absolute().as_uri() + ("?immutable=1" if frozen else "")
        with self._as_user_error("read"), closing(sqlite3.connect(address, uri=True)) as database:
            yield from database.execute(sql, values)

    def _check_format(self) -> None:
        marker = self._folder / "format"
        found = marker.read_bytes().strip() if marker.exists() else b"%d" % FORMAT
        if not found.isdigit():
            raise UserError(f"{marker} is damaged. Remove that one file; the replies are kept.")
        if int(found) > FORMAT:
            raise UserError(
                f"{self._folder} has format {int(found)}, and this version reads only up to "
                f"{FORMAT}. Upgrade Proofmill."
            )

    @contextmanager
    def _as_user_error(self, action: str) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, diskcache.Timeout) as error:
            fault = UserError
            if isinstance(error, diskcache.Timeout):
                advice = "Another program holds it locked; close that program"
            elif isinstance(error, OSError | sqlite3.OperationalError):
                advice = "Check the disk's free space and the folder's permissions"
            else:
                fault, advice = CacheDamaged, _RECOVERY
            raise fault(
                f"Cannot {action} the reply cache in {self._folder} "
                f"({str(error) or 'timed out'}). {advice}, then run again."
            ) from error


def _pack(entry: CacheEntry) -> bytes:
    text = json.dumps(entry.as_json()).encode("ascii")
    # Tables no larger than the text needs: to clear zlib's usual 256 kB is most of the work.
    bits = min(max(len(text).bit_length() + 1, 9), zlib.MAX_WBITS)
    packer = zlib.compressobj(_ZLIB_LEVEL, wbits=bits, memLevel=bits - 7)
    return packer.compress(text) + packer.flush()


def _unpack(packed: bytes) -> CacheEntry | None:
    try:
        return CacheEntry.model_validate(json.loads(zlib.decompress(packed)))
    except (zlib.error, ValueError, RecursionError):
        return None


def _entry_if_sound(key: str, packed: bytes | None) -> CacheEntry | None:
    entry = _unpack(packed or b"")
    return entry if entry and entry.key == key and entry.is_readable else None
