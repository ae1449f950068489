"""Chooses past questions for a prompt: by lot, or by likeness of wording."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from proofmill.extend.evaluation.dataset import Item
from proofmill.files import digest
from proofmill.reading.values import folded

Bigram = tuple[str, str]


def drawn(
    examples: Sequence[Item], items: Sequence[Item], *, count: int, seed: int
) -> list[list[Item]]:
    """The same examples for every item."""
    return [heapq.nsmallest(count, examples, key=lambda each: digest([seed, each.id]))] * len(items)


def nearest(examples: Sequence[Item], items: Sequence[Item], *, count: int) -> Iterator[list[Item]]:
    index = Index(examples)
    return (index.nearest(item.input, count) for item in items)


class Index:
    """TF-IDF over pairs of characters, since Japanese has no spaces to split words at."""

    def __init__(self, examples: Sequence[Item]) -> None:
        self._examples = examples
        counts = [_bigrams(each.input) for each in examples]
        spread = Counter(bigram for count in counts for bigram in count)
        self._rarity = {gram: math.log((1 + len(counts)) / n) for gram, n in spread.items()}
        self._postings: dict[Bigram, list[tuple[int, float]]] = defaultdict(list)
        for position, count in enumerate(counts):
            for bigram, weight in self._unit_vector(count).items():
                self._postings[bigram].append((position, weight))

    def nearest(self, text: str, count: int) -> list[Item]:
        cosines = [0.0] * len(self._examples)
        for bigram, weight in self._unit_vector(_bigrams(text)).items():
            for position, other in self._postings[bigram]:
                cosines[position] += weight * other
        best = heapq.nlargest(count, range(len(cosines)), key=cosines.__getitem__)
        return [self._examples[position] for position in best]

    def _unit_vector(self, count: Counter[Bigram]) -> dict[Bigram, float]:
        weights = {
            bigram: (1 + math.log(n)) * self._rarity[bigram]
            for bigram, n in count.items()
            if bigram in self._rarity
        }
        length = math.hypot(*weights.values())
        return {bigram: weight / length for bigram, weight in weights.items()}


def _bigrams(text: str) -> Counter[Bigram]:
    return Counter(pairwise(filter(str.isalpha, folded(text))))
