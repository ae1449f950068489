from random import Random

import pytest
from scipy import stats

from benchmarks.gate_simulation import FreshSimulation
from proofmill.stats.differences import Pairing, Side, compare
from proofmill.stats.scores import ItemScore, Subject


def night(draw, size=1, **strata):
    """Each value is a cluster of `size` items that agree."""
    scores = {
        f"{draw} {stratum} {n} {item}": ItemScore(f"{stratum} {n}", value, draw, stratum)
        for stratum, values in strata.items()
        for n, value in enumerate(values)
        for item in range(size)
    }
    return Side(draw, scores, draw)


def difference(a, b):
    [found] = compare([Pairing(Subject("e", "m", "naive", "correct"), a, b)])
    return found


@pytest.mark.parametrize("size", [1, 3])
def test_one_stratum_gets_students_test_of_its_clusters(size):
    random = Random(0)
    a, b = ([random.random() * top for _ in range(40)] for top in (1, 0.7))
    found, theirs = difference(night("1", size, x=a), night("2", size, x=b)), stats.ttest_ind(b, a)
    assert (found.test, found.n, found.clusters, found.flips) == ("unpaired", 40 * size, 40, ())
    expected = (theirs.pvalue, *theirs.confidence_interval())
    assert (found.p, found.ci_low, found.ci_high) == pytest.approx(expected)


def test_another_mix_of_strata_is_no_drop():
    before = night("1", easy=[1] * 90, hard=[0] * 10)
    found = difference(before, night("2", easy=[1] * 10, hard=[0] * 90, harder=[0] * 50))
    assert (found.n, found.left_out, found.difference, found.verdict) == (20, 210, 0, "unclear")
    assert found.ci_low < 0 < found.ci_high
    assert difference(before, night("2", harder=[0] * 50)).verdict == "no shared items"


@pytest.mark.parametrize("clusters", [1, 2, 3])
def test_a_few_clusters_prove_nothing(clusters):
    found = difference(night("1", 3, x=[1] * clusters), night("2", 3, x=[0] * clusters))
    assert (found.difference, found.verdict) == (-1, "unclear")


def test_other_items_that_are_not_declared_fresh_are_not_compared():
    found = difference(night("1", x=[1] * 50)._replace(draw=None), night("2", x=[0] * 50))
    assert (found.test, found.verdict) == ("paired", "no shared items")


def test_the_gate_is_quiet_on_fresh_nights_and_catches_a_drop():
    simulation = FreshSimulation(accuracy=0.7, shared=0.95, per_depth=(60, 60), cells=2)
    assert simulation.alarms(300) <= 0.05
    assert simulation.alarms(50, drop=0.3) >= 0.90
    assert FreshSimulation(0.98, shared=0.95, per_depth=(60, 6), cells=2).alarms(200) <= 0.05
