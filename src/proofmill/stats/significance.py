"""A paired test over clusters, and Holm's correction.

An item's score is the mean of its repeats. The mean of the items' differences gets SciPy's
one-sample t-test, on the jackknife's pseudo-values over clusters. For clusters of one size, that is
the paired t-test of their means. The interval is never narrower than if all clusters but one had
moved alike.

At least six clusters must change for a result to be significant, since no exact test could do with
fewer. If k clusters change, p is never below 2 / 2ᵏ. With fewer than six, the interval runs from
the largest plausible loss to the largest plausible gain, by Clopper and Pearson's bounds.

Holm's correction covers the rows in which some item flipped, and the unpaired rows.
"""

import math
import warnings
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

LEVEL = 0.05
_ROUNDING_NOISE = 1e-9


class Estimate(NamedTuple):
    """The 95% interval of a mean difference, and the p-value for its being 0."""

    ci_low: float
    ci_high: float
    p: float


class _ClusterSum(NamedTuple):
    total: float
    size: int


def paired_test(differences: Sequence[Sequence[float]]) -> Estimate:
    """Test whether the mean of the items' differences, given by cluster, is 0."""
    clusters = [_ClusterSum(math.fsum(each), len(each)) for each in differences]
    moved = sum(abs(each.total) > _ROUNDING_NOISE for each in clusters)
    # The least p-value that an exact test could give: all that moved go one way by chance.
    least_p = min(2 * 0.5**moved, 1.0)
    if least_p >= LEVEL:
        p = _t_test(clusters).p if moved > 1 else 1.0
        return Estimate(*_exact_bounds(clusters), max(p, least_p))
    low, high, p = _t_test(clusters)
    return Estimate(max(low, -1.0), min(high, 1.0), max(p, least_p))


def _t_test(clusters: Sequence[_ClusterSum]) -> Estimate:
    """Apply Student's t-test to jackknife pseudo-values, which is valid for uneven clusters too."""
    from scipy import stats  # It is slow to import, and most runs compare nothing.

    total, size = map(math.fsum, zip(*clusters, strict=True))
    left_out = [(total - each.total) / (size - each.size) for each in clusters]
    centre = fmean(left_out)
    pseudo_values = [total / size + (len(clusters) - 1) * (centre - each) for each in left_out]
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # If all are equal.
        result, error = stats.ttest_1samp(pseudo_values, 0), stats.sem(pseudo_values)
    mean = total / size
    # Equal moves are no certainty: allow for as much as one cluster that did not move would give.
    error = max(error, abs(mean) / len(clusters))
    reach = float(stats.t.ppf(1 - LEVEL / 2, result.df) * error)
    return Estimate(mean - reach, mean + reach, float(result.pvalue))


def _exact_bounds(clusters: Sequence[_ClusterSum]) -> tuple[float, float]:
    """Return Clopper and Pearson's bounds on how much may be lost, and how much gained."""
    from scipy.special import betaincinv

    count, size = len(clusters), sum(each.size for each in clusters)

    def at_most(sign: int) -> float:
        moved = count * math.fsum(max(sign * each.total, 0) for each in clusters) / size
        return float(betaincinv(moved + 1, count - moved, 1 - LEVEL / 2)) if moved < count else 1.0

    return -at_most(-1), at_most(1)


def holm(p_values: Sequence[float]) -> list[float]:
    """Return the p-values after Holm's correction, in the order given."""
    adjusted, highest = list(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - rank) * p_values[index])
        adjusted[index] = min(highest, 1.0)
    return adjusted
