"""Cuts a table's items into pieces, so that a change to one item leaves the other pieces alone.

The cut depends on the items' ids and on nothing else, so any run makes the same pieces of the same
items. It goes by a hash, so each piece is a fair sample: a run that stops early is not biased, and
bad prompts side by side in a file do not pass for a fault of the cell.
"""

import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

# One more item costs a piece, and each piece costs a few files.
MAX_ITEMS = 512
_POSITIONS = 2**32


class Piece(NamedTuple):
    """The items whose positions lie from `low` to `high`, in one repeat if there are repeats."""

    low: int
    high: int
    repeat: int | None = None


class Extent(NamedTuple):
    """Which items and repeats one file holds."""

    rows: int
    positions: Sequence[int]
    """Sorted, and each once."""
    repeats: frozenset[int]


def position(item: str | None) -> int:
    """Return the hash of an id. Polars' own hash may change with its version."""
    return zlib.crc32((item or "").encode())


def cut(positions: Iterable[int], max_items: int | None = None) -> list[Piece]:
    """Halve the range of positions until no part holds too many. Empty parts are left out."""
    return list(_halved(sorted(set(positions)), 0, _POSITIONS, max_items or MAX_ITEMS))


def _halved(positions: Sequence[int], start: int, end: int, max_items: int) -> Iterator[Piece]:
    if len(positions) > max_items:
        middle = (start + end) // 2
        below = bisect_left(positions, middle)
        yield from _halved(positions[:below], start, middle, max_items)
        yield from _halved(positions[below:], middle, end, max_items)
    elif positions:
        yield Piece(positions[0], positions[-1])
