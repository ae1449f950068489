"""Content digests, and writes that a reader sees whole or not at all."""

import hashlib
import json
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

TEMPORARY_SUFFIX = ".tmp"
# JSON allows these as they are, but they drive terminals, or end a line for some readers.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def digest(value: object) -> str:
    """SHA-256 over canonical JSON. Cache keys and item ids rest on it, so it never changes."""
    return hashlib.sha256(_canonical(value).encode("ascii")).hexdigest()


def json_line(record: object) -> str:
    """One line of JSON Lines, which is safe to print and to split at line ends."""
    text = json.dumps(record, ensure_ascii=False)
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text) + "\n"


def file_digest(path: Path) -> str:
    """The SHA-256 of a file's bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def temporary_file(folder: Path) -> Iterator[Path]:
    """A fresh name in `folder`. Whatever still has that name afterwards is removed."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f".{uuid.uuid4().hex}{TEMPORARY_SUFFIX}"
    try:
        yield path
    finally:
        path.unlink(missing_ok=True)


def move_into_place(temporary: Path, target: Path) -> None:
    """Rename a finished file to `target`, once its bytes are on the disk."""
    # Without the flush, a power cut could keep the new name and lose the bytes.
    with temporary.open("r+b") as file:
        os.fsync(file.fileno())
    temporary.replace(target)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A temporary file to write to. It takes the place of `target` if the block succeeds."""
    with temporary_file(target.parent) as temporary:
        yield temporary
        move_into_place(temporary, target)


def write_atomically(target: Path, text: str, *, flush: bool = True) -> None:
    """Write `text` as UTF-8, so that a reader sees either the old file or the new one.

    Without `flush`, a power cut may leave it empty.
    """
    with temporary_file(target.parent) as temporary:
        temporary.write_bytes(text.encode())
        (move_into_place if flush else Path.replace)(temporary, target)
