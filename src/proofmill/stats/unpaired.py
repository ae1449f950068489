"""Compares two draws of items, like with like.

With `fresh`, runs of different periods have different problems, so `compare`, the gate and the
report use an unpaired test. No item can flip, and no verdict is `same`. Runs of one period stay
paired, as do the models, methods and experiments of one run, and all rankings.

Clusters are sorted into strata by their depth, kind of edit, `distractors`, `language`, `names` and
number of scored items. Each stratum keeps equally many clusters from both sides, chosen by id. So a
new depth or a higher `per_depth` counts only from its second period. `n` counts the items of one
side, and `left_out` the unused items of both.

The clusters' total scores get Student's two-sample t-test, with a variance for each stratum. The
interval is never narrower than if one cluster on each side had gone the other way. The p-value is
never below the least that a permutation test within the strata could give.
"""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from proofmill.stats.scores import Scores
from proofmill.stats.significance import LEVEL, Estimate


class Stratum(NamedTuple):
    """The total scores of equally many clusters from each side, all of one kind and size."""

    size: int
    a: Sequence[float]
    b: Sequence[float]


def shared_strata(a: Scores, b: Scores) -> Iterator[Stratum]:
    """Leave out what one side has more of, so that both have the same mix of items.

    Equal numbers also keep the test valid near a score of 1, where a few clusters set against many
    would raise an alarm at their first mistake.
    """
    of_a, of_b = _totals(a), _totals(b)
    for key in sorted(of_a.keys() & of_b.keys()):
        count = min(len(of_a[key]), len(of_b[key]))
        yield Stratum(key[1], of_a[key][:count], of_b[key][:count])


def unpaired_test(strata: Sequence[Stratum]) -> Estimate:
    """Apply Student's two-sample t-test to the clusters, with a variance for each stratum."""
    from scipy.special import stdtr, stdtrit  # It is slow to import.

    items = sum(each.size * len(each.a) for each in strata)
    mean = math.fsum(math.fsum(each.b) - math.fsum(each.a) for each in strata) / items
    freedom = sum(2 * len(each.a) - 1 for each in strata) - 1
    if not freedom:
        return Estimate(-1.0, 1.0, 1.0)
    unshifted = ([*a, *(total - mean * size for total in b)] for size, a, b in strata)
    spread = sum(map(_variance_of_difference, unshifted)) * (freedom + 1) / freedom
    # Equal scores are no certainty: allow for one cluster on each side that goes the other way.
    error = math.sqrt(max(spread, 2 * max(each.size for each in strata) ** 2)) / items
    reach = float(stdtrit(freedom, 1 - LEVEL / 2)) * error
    p = 2 * float(stdtr(freedom, -abs(mean) / error))
    least_p = min(2 * math.prod(map(_chance_of_the_extreme, strata)), 1.0)
    return Estimate(max(mean - reach, -1.0), min(mean + reach, 1.0), max(p, least_p))


def _variance_of_difference(totals: Sequence[float]) -> float:
    """Return the variance of one half's sum less the other's, over random splits."""
    mean = fmean(totals)
    return sum((each - mean) ** 2 for each in totals) * len(totals) / (len(totals) - 1)


def _chance_of_the_extreme(stratum: Stratum) -> float:
    """Return how often a random split would give one side all the lowest scores."""
    totals, half = sorted([*stratum.a, *stratum.b]), len(stratum.a)
    tied = totals[half]
    return math.comb(totals.count(tied), totals[:half].count(tied)) / math.comb(2 * half, half)


def _totals(scores: Scores) -> dict[tuple[str, int], list[float]]:
    """Return the clusters' totals by stratum and size, in an order that no score decides."""
    clusters: dict[tuple[str, str], list[float]] = {}
    for each in scores.values():
        if each.value is not None:
            clusters.setdefault((each.stratum or "", each.cluster), []).append(each.value)
    totals: dict[tuple[str, int], list[float]] = {}
    for (stratum, _), values in sorted(clusters.items()):
        totals.setdefault((stratum, len(values)), []).append(round(math.fsum(values), 9))
    return totals
