"""Every raw reply, kept for ever under its request's key.

Nothing is evicted and nothing is unpickled, so a cache from someone else is only data.
An entry is zlib-compressed JSON, whose checksum shows damage, and lies wholly inside SQLite,
whose transactions make a write whole or absent.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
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
        reply = _unpack(key, packed)
        if reply is None:
            self._reporter.warn(f"{self._folder}: reply {key[:12]} is damaged; asking again.")
        return reply

    def put(self, entry: Entry) -> None:
        packed = zlib.compress(json.dumps(entry.model_dump()).encode("ascii"))
        with self._explained("write to"):
            self._store.set(entry.key, packed)

    def close(self) -> None:
        self._store.close()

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
            if isinstance(error, diskcache.Timeout):
                mend = "Another program holds it locked; close that program"
            elif isinstance(error, OSError | sqlite3.OperationalError):
                mend = "Check the disk's free space and the folder's permissions"
            else:
                mend = "Restore the folder from a backup, or move it aside to ask everything anew"
            raise UserError(
                f"Cannot {action} the reply cache in {self._folder} "
                f"({str(error) or 'timed out'}). {mend}, then run again."
            ) from error


def _unpack(key: str, packed: bytes) -> Reply | None:
    try:
        entry = Entry.model_validate(json.loads(zlib.decompress(packed)))
    except (zlib.error, ValueError, RecursionError):
        return None
    return read_reply(entry.body, entry.seconds, entry.context) if entry.key == key else None
