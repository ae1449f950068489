from random import Random

import pytest
from scipy import stats

from benchmarks.gate_simulation import DROPPED, USUAL, Simulation
from proofmill.stats.differences import Flip, Pairing, Side, compare
from proofmill.stats.scores import ItemScore, Subject
from proofmill.stats.significance import holm, paired_test


def pairing(before, after, cluster_size=1):
    def side(values):
        return Side(
            "", {str(n): ItemScore(str(n // cluster_size), v) for n, v in enumerate(values)}
        )

    return Pairing(Subject("e", "m", "naive", "correct"), side(before), side(after))


@pytest.mark.slow
def test_the_gate_is_quiet_on_noise_and_catches_a_five_point_drop():
    simulation = Simulation(luck=0.5)
    assert simulation.alarms(200, USUAL) <= 0.05
    assert simulation.alarms(200, DROPPED) >= 0.90


@pytest.mark.parametrize(("clusters", "size"), [(1, 1), (3, 1), (5, 1), (3, 40)])
def test_a_few_clusters_that_all_flip_prove_nothing(clusters, size):
    [found] = compare([pairing([1] * clusters * size, [0] * clusters * size, size)])
    assert (found.difference, found.clusters, found.verdict) == (-1, clusters, "unclear")
    assert found.ci_low == -1 and found.ci_high > 0


def test_clusters_that_all_move_alike_are_no_certainty():
    assert paired_test([[-1]] * 6) == pytest.approx((-1, -0.572, 1 / 32), abs=1e-3)


def test_one_long_proof_does_not_decide_for_the_short_ones():
    assert paired_test([[-1] * 100, *[[1], [-1]] * 5]).p > 0.2


def test_lone_items_agree_with_the_paired_t_test():
    random = Random(1)
    changes = [random.choice([-1, 0, 0, 1, 1]) for _ in range(60)]
    expected = stats.ttest_1samp(changes, 0)
    found = paired_test([[each] for each in changes])
    assert found == pytest.approx((*expected.confidence_interval(), expected.pvalue))


@pytest.mark.parametrize("noise", [0, 0.01])
def test_a_steady_drop_in_a_fractional_score_is_caught(noise):
    random = Random(1)
    before = [random.uniform(0.3, 1) for _ in range(40)]
    [found] = compare([pairing(before, [each - random.gauss(0.05, noise) for each in before])])
    assert found.verdict == "worse"
    assert found.p < 1e-9
    assert (found.ci_low, found.ci_high) == pytest.approx((-0.05, -0.05), abs=0.006)


def test_even_clusters_agree_with_the_t_test_of_their_means():
    random = Random(2)
    clusters = [[random.choice([-1, 0, 1, 1]) for _ in range(3)] for _ in range(30)]
    expected = stats.ttest_1samp([sum(each) / 3 for each in clusters], 0)
    assert paired_test(clusters) == pytest.approx(
        (*expected.confidence_interval(), expected.pvalue)
    )


@pytest.mark.parametrize("fell", range(6))
def test_a_few_moves_get_exact_bounds_that_include_no_change(fell):
    lost, gained = (stats.binomtest(count, 77).proportion_ci().high for count in (fell, 0))
    found = paired_test([[-1]] * fell + [[0]] * (77 - fell))
    assert found[:2] == pytest.approx((-lost, gained))
    assert found.p > 0.05


def test_holm_steps_down_and_keeps_the_order():
    assert holm([0.04, 0.01, 0.03, 0.005, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.025, 0.9])


def test_only_cells_that_moved_count_in_the_correction():
    drop = pairing([1] * 50, [0] * 6 + [1] * 44)
    still, noisy = pairing([1, 0], [1, 0]), pairing([1, 0], [0, 1])
    assert [each.verdict for each in compare([drop, still])] == ["worse", "same"]
    assert [each.verdict for each in compare([drop, noisy])] == ["unclear", "unclear"]


def test_items_without_both_scores_are_counted_and_left_out():
    found, empty = compare([pairing([1, None, 1, 0, 0], [0, 0, None, 0]), pairing([1], [None])])
    assert (found.n, found.left_out, found.mean_a, found.mean_b) == (2, 3, 0.5, 0)
    assert found.flips == (Flip("0", 1, 0),)
    assert (empty.verdict, empty.left_out, empty.p) == ("no shared items", 1, None)
