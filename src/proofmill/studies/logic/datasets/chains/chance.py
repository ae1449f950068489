"""Seeded draws that are the same on every version of Python."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import TypeVar

from proofmill.files import digest

T = TypeVar("T")


class Chance:
    """Python promises a stable sequence for `random()` alone, so every draw is made from it."""

    def __init__(self, *seed: str | int | None) -> None:
        self._random = Random(int(digest(seed), 16)).random

    def below(self, count: int) -> int:
        return int(self._random() * count)

    def coin(self) -> bool:
        return self._random() < 0.5

    def choice(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self._random())
