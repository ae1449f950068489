"""Finds the values in an SQLite file that SQLite itself cannot read to the end.

It walks the pages as sqlite.org/fileformat.html lays them out, and follows no tree, so a lost
page costs only its own rows. What it gives may be junk: the caller must check each value.
"""

import re
import struct
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

_USUAL_PAGE_SIZE = 4096
_SMALLEST_PAGE_SIZE = 512
_TABLE_LEAF = b"\x0d"
_LEAF_HEADER, _LOG_HEADER, _FRAME_HEADER = 8, 32, 24
_FIRST_BLOB_TYPE = 12

_Places = dict[int, tuple[BinaryIO, int]]


def last_columns(path: Path, opening: re.Pattern[bytes]) -> Iterator[bytes]:
    """Yield the last column of every row that has a blob there.

    On a page that has lost its list of rows, each match of `opening` is taken to begin a blob.
    """
    with path.open("rb") as database:
        stated = int.from_bytes(database.read(18)[16:])
    # The header may be what is damaged.
    for size in {_USUAL_PAGE_SIZE, stated if stated >= _SMALLEST_PAGE_SIZE else _USUAL_PAGE_SIZE}:
        yield from _last_columns(path, size, opening)


def _last_columns(path: Path, size: int, opening: re.Pattern[bytes]) -> Iterator[bytes]:
    with ExitStack() as files:
        database = files.enter_context(path.open("rb"))
        starts = range(0, path.stat().st_size, size)
        places: _Places = {number: (database, start) for number, start in enumerate(starts, 1)}
        with suppress(FileNotFoundError):
            places |= _logged_pages(files.enter_context(Path(f"{path}-wal").open("rb")), size)

        def page(number: int) -> bytes:
            file, start = places[number]
            file.seek(start)
            return file.read(size)

        for number in sorted(places):
            content = page(number)
            yield from _blobs_on(content, page, len(places) * size)
            if content.startswith(bytes(_LEAF_HEADER)):
                yield from (content[match.start() :] for match in opening.finditer(content))


def _logged_pages(log: BinaryIO, size: int) -> _Places:
    """Locate the pages in the write-ahead log, which are newer than those in the database."""
    salt, places = log.read(_LOG_HEADER)[16:24], _Places()
    while len(frame := log.read(_FRAME_HEADER)) == _FRAME_HEADER:
        if frame[8:16] == salt:
            places[int.from_bytes(frame[:4])] = (log, log.tell())
        log.seek(size, 1)
    return places


def _blobs_on(leaf: bytes, page: Callable[[int], bytes], file_size: int) -> Iterator[bytes]:
    cells = int.from_bytes(leaf[3:5]) if leaf.startswith(_TABLE_LEAF) else 0
    for index in range(cells):
        with suppress(LookupError, struct.error):
            [start] = struct.unpack_from(">H", leaf, _LEAF_HEADER + 2 * index)
            if blob := _last_blob(_record(leaf, start, page, file_size)):
                yield blob


def _record(leaf: bytes, start: int, page: Callable[[int], bytes], file_size: int) -> bytes:
    length, start = _varint(leaf, start)
    _, start = _varint(leaf, start)  # The row's id.
    most, fewest = len(leaf) - 35, (len(leaf) - 12) * 32 // 255 - 23
    if length <= most or length > file_size:
        return leaf[start : start + length]
    local = fewest + (length - fewest) % (len(leaf) - 4)
    end = start + (local if local <= most else fewest)
    record, following = bytearray(leaf[start:end]), leaf[end : end + 4]
    while len(record) < length and len(overflow := page(int.from_bytes(following))) > 4:
        following = overflow[:4]
        record += overflow[4:]
    return bytes(record[:length])


def _last_blob(record: bytes) -> bytes:
    header_size, position = _varint(record, 0)
    kind = 0
    while position < header_size:
        kind, position = _varint(record, position)
    is_blob = kind > _FIRST_BLOB_TYPE and kind % 2 == 0
    return record[-((kind - _FIRST_BLOB_TYPE) // 2) :] if is_blob else b""


def _varint(data: bytes, start: int) -> tuple[int, int]:
    """Return the number at `start`, and the position after it."""
    value = 0
    for position in range(start, start + 8):
        value = value << 7 | data[position] & 0x7F
        if data[position] < 0x80:
            return value, position + 1
    return value << 8 | data[start + 8], start + 9
