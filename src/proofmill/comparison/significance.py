"""A paired test over clusters, and Holm's correction. docs/compare.md explains the method."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

LEVEL = 0.05
_ROUNDING_NOISE = 1e-9


class Estimate(NamedTuple):
    ci_low: float
    ci_high: float
    p: float


def paired_test(clusters: Sequence[Sequence[float]]) -> Estimate:
    """Test whether the mean of the items' differences, given by cluster, is 0."""
    from scipy.special import stdtr, stdtrit  # Student's t, without the slow import of scipy.stats.

    totals = [(math.fsum(cluster), float(len(cluster))) for cluster in clusters]
    moved = sum(abs(total) > _ROUNDING_NOISE for total, _ in totals)
    # One made-up cluster each way, so that a few items that agree never look like certainty.
    usual_size = fmean(size for _, size in totals)
    totals += [(usual_size, usual_size), (-usual_size, usual_size)]

    mean, error = _jackknife(totals)
    freedom = len(totals) - 1
    reach = float(stdtrit(freedom, 1 - LEVEL / 2)) * error
    by_t = 2 * float(stdtr(freedom, -abs(mean) / error))
    all_one_way_by_chance = 2 * 0.5**moved
    p = min(max(by_t, all_one_way_by_chance), 1.0)
    return Estimate(max(mean - reach, -1.0), min(mean + reach, 1.0), p)


def _jackknife(totals: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """The mean and its standard error. Unlike the usual formula, it holds for uneven clusters."""
    whole, items = map(math.fsum, zip(*totals, strict=True))
    mean = whole / items
    spread = math.fsum(((whole - total) / (items - size) - mean) ** 2 for total, size in totals)
    return mean, math.sqrt(spread * (1 - 1 / len(totals)))


def holm(p_values: Sequence[float]) -> list[float]:
    adjusted, highest = list(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - rank) * p_values[index])
        adjusted[index] = min(highest, 1.0)
    return adjusted
