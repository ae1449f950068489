"""Aligns names by their places in the argument, where there are too many alignments to try."""

# An alignment grows from sentence to sentence, the likeliest match first. What is left round the
# faults is then undone and grown again in other ways. It only proposes: the comparer has the
# verdict.

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from heapq import heappop, heappush
from itertools import islice, product
from random import Random

from proofmill.studies.logic.faults.alignment import Alignment, pairings, types_of
from proofmill.studies.logic.faults.budget import StepBudget
from proofmill.studies.logic.faults.comparing import Comparer
from proofmill.studies.logic.faults.network import Network
from proofmill.studies.logic.faults.symbols import NumberedArgument
from proofmill.studies.logic.faults.trees import aligned, signature

ROUNDS = 24
"""Attempts at matching the names of a larger argument."""
_SEEDS = 3  # gold names from which one name may start to grow
_PARTNERS = 3  # gold sentences that one unmatched sentence is tried against
_MAX_PAIRINGS = 12  # of the names that are left in two such sentences
_COMMON = 12  # A feature of more gold names than this suggests none of them.
_ANCHORED = 0.2  # what a match gains by touching the alignment so far
_IN_PLACE = 0.01  # and by its position, since most answers keep the premises' order

_Pairs = tuple[tuple[int, int], ...]
_Match = tuple[float, int, int, _Pairs]  # its score, both sentences, and their names


class Grower:
    """Proposes alignments of one answer. It draws from a fixed seed, so they are repeatable."""

    def __init__(
        self, answer: NumberedArgument, gold: NumberedArgument, budget: StepBudget
    ) -> None:
        self._types = types_of(answer.symbols, gold.symbols)
        self._ours, self._theirs = (Network(each, self._types, budget) for each in (answer, gold))
        self._budget, self._comparer, self._random = budget, Comparer(budget), Random(0)
        self._features = self._ours.features() | self._theirs.features()
        counts = Counter(each for features in self._features.values() for each in features)
        self._weights = {feature: 1_000_000 // max(2, count) for feature, count in counts.items()}
        self._totals = {name: self._weight(each) for name, each in self._features.items()}
        self._likeness = cache(self._shared_features)
        self._matches = cache(self._matches_at)
        self._seeds = self._likeliest()

    def alignments(self, pinned: Alignment) -> Iterator[Alignment]:
        """Those that leave about as few sentences unmatched as any so far."""
        start, best, fewest = pinned, pinned, None
        for number in range(ROUNDS):
            alignment = self._completed(self._grown(start, noise=number and 0.3 * (1 + number % 3)))
            left = sum(map(len, self._unmatched(alignment)))
            if fewest is None or left <= fewest:
                best, fewest = alignment, left
            if left <= fewest + 1:
                yield alignment
            start = self._loosened(best, reach=number % 4) | pinned

    def _weight(self, features: Iterable[int]) -> int:
        return sum(map(self._weights.__getitem__, features))

    def _shared_features(self, ours: int, theirs: int) -> float:
        shared = self._weight(self._features[ours] & self._features[theirs])
        return float(shared / (self._totals[ours] * self._totals[theirs]) ** 0.5)

    def _likeliest(self) -> dict[int, list[int]]:
        holders = defaultdict(list)
        for name in self._theirs.mentions:
            for feature in self._features[name]:
                holders[feature].append(name)
        seeds = {}
        for name in self._ours.mentions:
            lists = (holders.get(feature, ()) for feature in self._features[name])
            others = {other for each in lists if len(each) <= _COMMON for other in each}
            ranked = sorted((-self._likeness(name, other), other) for other in others)
            seeds[name] = [other for _, other in ranked[:_SEEDS]]
        return seeds

    def _matches_at(self, ours: int, theirs: int) -> list[_Match]:
        """The ways to line up two sentences of one shape so that these two names meet."""
        matches = []
        for at, n in product(self._ours.mentions[ours], self._theirs.mentions[theirs]):
            found, gold = self._ours.sentences[at], self._theirs.sentences[n]
            for order in found.orders if found.shape == gold.shape else ():
                if (ours, theirs) in (pairs := tuple(zip(order, gold.orders[0], strict=True))):
                    score = sum(self._likeness(*pair) for pair in pairs) / len(pairs)
                    matches.append((score + _IN_PLACE * (at == n), at, n, pairs))
            self._budget.spend((ours, theirs, at, n), len(found.orders))
        return matches

    def _grown(self, start: Alignment, noise: float) -> Alignment:
        alignment, taken = dict(start), set(start.values())
        queue: list[_Match] = []

        def offer(pairs: Iterable[tuple[int, int]], bonus: float) -> None:
            for pair in pairs:
                for score, at, n, names in self._matches(*pair):
                    if _additions(names, alignment, taken):
                        chance = noise * self._random.random()
                        heappush(queue, (-score - bonus - chance, at, n, names))

        offer(start.items(), _ANCHORED)
        offer(((n, seed) for n, each in self._seeds.items() if n not in start for seed in each), 0)
        while queue:
            new = _additions(heappop(queue)[-1], alignment, taken)
            alignment |= new
            taken.update(new.values())
            offer(new.items(), _ANCHORED)
        return alignment

    def _unmatched(self, alignment: Alignment) -> tuple[list[int], list[int]]:
        found, gold = (
            [
                (each is side.sentences[-1], signature(aligned(each.tree, names)))
                for each in side.sentences
            ]
            for side, names in ((self._ours, alignment), (self._theirs, {}))
        )
        shared = set(found).intersection(gold)
        return (
            [at for at, each in enumerate(found) if each not in shared],
            [at for at, each in enumerate(gold) if each not in shared],
        )

    def _completed(self, alignment: Alignment) -> Alignment:
        """Adds the names that only unmatched sentences have, best so that one edit repairs each."""
        while options := sorted(self._completions(alignment)):
            alignment, taken = dict(alignment), set(alignment.values())
            for *_, pairs in options:
                new = _additions(pairs, alignment, taken)
                alignment |= new
                taken.update(new.values())
            alignment = self._grown(alignment, noise=0)
        return alignment

    def _completions(self, alignment: Alignment) -> Iterator[tuple[int, int, float, _Pairs]]:
        ours, theirs = self._unmatched(alignment)
        taken = set(alignment.values())
        spare = {n: [each for each in self._theirs.names(n) if each not in taken] for n in theirs}
        for at in ours:
            names, tree = self._ours.names(at), self._ours.sentences[at].tree
            free = [name for name in names if name not in alignment]
            known = {alignment.get(name) for name in names}
            partners = sorted(
                (-len(known.intersection(self._theirs.names(n))), abs(len(spare[n]) - len(free)), n)
                for n in theirs
                if free and spare[n]
            )
            for overlap, _, n in partners[:_PARTNERS]:
                for new in islice(pairings(free, spare[n], self._types), _MAX_PAIRINGS):
                    found = aligned(tree, {name: alignment.get(name, name) for name in names} | new)
                    distance = self._comparer.distance(found, self._theirs.sentences[n].tree)
                    if new and (overlap or distance < Comparer.FAR):
                        likeness = sum(self._likeness(*pair) for pair in new.items())
                        yield distance, overlap, -likeness, tuple(new.items())

    def _loosened(self, alignment: Alignment, reach: int) -> Alignment:
        """Without the names within `reach` sentences of an unmatched one."""
        near = set[int]()
        for side, unmatched in zip(
            (self._ours, self._theirs), self._unmatched(alignment), strict=True
        ):
            names = {name for at in unmatched for name in side.names(at)}
            for _ in range(reach):
                names = {
                    each for name in names for at in side.mentions[name] for each in side.names(at)
                }
            near |= names
        return {ours: theirs for ours, theirs in alignment.items() if not {ours, theirs} & near}


def _additions(pairs: _Pairs, alignment: Alignment, taken: set[int]) -> Alignment:
    """What the pairs add to the alignment: nothing, if one of them goes against it."""
    new = {ours: theirs for ours, theirs in pairs if alignment.get(ours) != theirs}
    return new if alignment.keys().isdisjoint(new) and taken.isdisjoint(new.values()) else {}
