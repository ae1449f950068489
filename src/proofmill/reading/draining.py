"""Goes through a long list without holding what has been read."""

from collections.abc import Iterator
from typing import TypeVar

T = TypeVar("T")


def drained(entries: list[T]) -> Iterator[T]:
    """Take each entry out of the list in turn, so that its memory serves what is made from it."""
    entries.reverse()
    while entries:
        yield entries.pop()
