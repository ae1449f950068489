from random import Random

import pytest

from benchmarks.interval_coverage import DESIGNS, HIGHEST, LOWEST, Simulation
from proofmill.errors import UserError
from proofmill.warehouse.query import Snapshot
from proofmill.warehouse.store import Store
from tests.support.intervals import estimate, wilson


@pytest.fixture
def figures(tmp_path):
    snapshot = Snapshot(Store(tmp_path))

    def of(scores, repeats=1):
        rows = [
            {"item_id": number, "cluster": cluster, "score": score}
            for number, (cluster, score) in enumerate(scores)
        ]
        sql = """
            with scores as (select unnest(?, recursive := true))
            select mean, ci_low, ci_high from Clustered_Mean (scores)
        """
        return snapshot.query(sql, [rows * repeats]).rows[0]

    return of


@pytest.mark.parametrize("seed", range(8))
def test_it_follows_the_documented_method(figures, seed):
    random, parts = Random(seed), 1 + seed % 3
    chances = [random.betavariate(3, 1) for _ in range(random.randint(8, 40))]
    scores = [
        (cluster, sum(random.random() < chance for _ in range(parts)) / parts)
        for cluster, chance in enumerate(chances)
        for _ in range(random.randint(1, 20))
    ]
    assert figures(scores) == pytest.approx(estimate(scores), abs=5e-4)


@pytest.mark.parametrize("right", [0, 1, 12, 30])
@pytest.mark.parametrize("named", [False, True])
def test_unrelated_right_or_wrong_items_get_wilsons_interval(figures, right, named):
    scores = [(number if named else None, number < right) for number in range(30)]
    assert figures(scores) == pytest.approx((right / 30, *wilson(right / 30, 30)), abs=1e-9)


def test_items_that_always_agree_count_once(figures):
    scores = [(cluster, cluster < 7) for cluster in range(10) for _ in range(25)]
    assert figures(scores) == pytest.approx((0.7, *wilson(0.7, 10)))
    assert figures([(0, True), (0, False)] * 9) == pytest.approx((0.5, *wilson(0.5, 1)))


def test_twins_that_always_differ_count_as_no_more_than_unrelated_items(figures):
    scores = [(pair, valid) for pair in range(20) for valid in (True, False)]
    for repeats in (1, 5):
        assert figures(scores, repeats) == pytest.approx((0.5, *wilson(0.5, 35.08)), abs=1e-4)


def test_two_clusters_that_happen_to_agree_prove_little(figures):
    _, low, high = figures([(cluster, n % 2) for cluster in "ab" for n in range(1000)])
    assert high - low > 0.2


def test_a_few_equal_fractions_are_no_certainty(figures):
    assert figures([(number, 0.75) for number in range(3)]) == pytest.approx(
        (0.75, *wilson(0.75, 9))
    )


def test_null_scores_are_in_no_figure(figures):
    scores = [(number // 3, number % 4 == 0) for number in range(30)]
    assert figures([*scores, (0, None), (99, None)]) == figures(scores)
    assert figures([(0, None)]) == (None, None, None)


def test_scores_beyond_one_are_refused(figures):
    with pytest.raises(UserError, match="scores from 0 to 1"):
        figures([(0, 3), (1, 0)])


@pytest.mark.slow
@pytest.mark.parametrize("design", DESIGNS)
def test_intervals_cover_the_truth_at_the_papers_sizes(design):
    simulation = Simulation(DESIGNS[design], related=0.3, studies=1500)
    assert LOWEST <= simulation.coverage_of_means() <= HIGHEST
    assert LOWEST <= simulation.coverage_of_differences() <= HIGHEST
