"""Ranks any number of sides, and says which of them cannot be told apart.

Each cell and measure has a ranking of its own, with the highest `mean` first. Every pair is tested,
and Holm's correction covers all the pairs. `rank` is 1 plus the number of sides that are
significantly better. `tied_with` lists those that the test cannot tell from this one.

`n` counts the items with a score on every side, and `left_out` the others. A side with no score at
all is not ranked. A ranking has no baseline, so it cannot be gated.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice
from statistics import fmean

from proofmill.stats.differences import Contest, Difference, Pairing, Side, compare


@dataclass(frozen=True)
class Standing:
    """One side's place in a ranking. A side with no score to rank has no `rank` or `mean`."""

    rank: int | None
    """One more than the number of sides that are significantly better."""
    name: str
    n: int
    left_out: int
    mean: float | None
    tied_with: tuple[str, ...] = ()


def rank(contests: Sequence[Contest]) -> list[list[Standing]]:
    """Return each contest's standings, the highest mean first.

    Every pair of sides is tested, and Holm's correction covers the pairs of all the contests.
    """
    fields = [_on_shared_items(each.sides) for each in contests]
    pairings = [
        [Pairing(contest.subject, a, b) for a, b in combinations(sides, 2)]
        for contest, sides in zip(contests, fields, strict=True)
    ]
    differences = iter(compare(pairing for each in pairings for pairing in each))
    return [
        list(_standings(contest, sides, list(islice(differences, len(pairs)))))
        for contest, sides, pairs in zip(contests, fields, pairings, strict=True)
    ]


def _on_shared_items(sides: Sequence[Side]) -> list[Side]:
    """Keep the items that every side has a score for, so that the means can be compared.

    A side with no score at all is set aside, or it would leave nothing to rank the others by.
    """
    scored = [
        (side, ids)
        for side in sides
        if (ids := {each for each, score in side.scores.items() if score.value is not None})
    ]
    shared = sorted(set.intersection(*(ids for _, ids in scored))) if scored else []
    return [side.on(shared) for side, _ in scored if shared]


def _standings(
    contest: Contest, sides: Sequence[Side], differences: Sequence[Difference]
) -> Iterator[Standing]:
    items = len({item_id for side in contest.sides for item_id in side.scores})
    means = {side.name: fmean(each.value or 0 for each in side.scores.values()) for side in sides}
    beats = {(each.b, each.a) for each in differences if each.verdict == "better"}
    beats |= {(each.a, each.b) for each in differences if each.verdict == "worse"}
    names = sorted(means, key=lambda name: -means[name])
    for name in names:
        better = [other for other in names if (other, name) in beats]
        others = (other for other in names if other != name and other not in better)
        tied = tuple(other for other in others if (name, other) not in beats)
        n = len(sides[0].scores)
        yield Standing(1 + len(better), name, n, items - n, means[name], tied)
    for side in contest.sides:
        if side.name not in means:
            yield Standing(None, side.name, 0, items, None)
