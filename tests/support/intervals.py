"""The interval of docs/statistics.md, worked out without SQL, for items that are asked once."""

import math
from statistics import fmean, pvariance

from scipy import stats

Z = stats.norm.ppf(0.975)


def wilson(share, n):
    """The roots of (p - share)² = z² p (1 - p) / n."""
    k = Z**2 / n
    a, b, c = 1 + k, -(2 * share + k), share**2
    root = math.sqrt(b * b - 4 * a * c)
    return (-b - root) / 2 / a, (-b + root) / 2 / a


def estimate(scores):
    """The mean and the ends of its interval, from each item's cluster and score."""
    if not scores:
        return None, None, None
    clusters = {}
    for cluster, score in scores:
        clusters.setdefault(cluster, []).append(float(score))
    values = [float(score) for _, score in scores]
    n, total, mean = len(values), sum(values), fmean(values)
    worth = n**2 / sum(len(each) ** 2 for each in clusters.values())
    if len(clusters) > 1 and 0 < mean < 1:
        shifts = [(total - sum(each)) / (n - len(each)) - mean for each in clusters.values()]
        variance = sum(shift**2 for shift in shifts)
        if variance > 1e-20:
            freedom = min(2 * variance**2 / sum(shift**4 for shift in shifts), worth - 1)
            variance *= (stats.t.ppf(0.975, freedom) / Z) ** 2
        widest = mean * (1 - mean)
        unrelated = pvariance(values) / n * (stats.t.ppf(0.975, worth - 1) / Z) ** 2
        worth = max(worth, widest / max(variance, unrelated, widest / n**2))
    return mean, *wilson(mean, worth)
