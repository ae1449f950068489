import pytest

from proofmill.report import figures
from proofmill.warehouse.query import Snapshot
from proofmill.warehouse.store import Store

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def parts(dozen):
    [(_, section)] = figures.sections(Snapshot(Store(dozen.project.root / "warehouse")))
    return {each.name: each for each in section.parts}


def texts(figure):
    return [[each.text for each in row] for row in figure.numbers.rows]


def test_each_swept_field_has_a_line_for_each_setting_of_the_others(dozen, parts):
    section = dozen.models[0].partition("@")[0]
    numeric, worded = parts["sweep_temperature"], parts["sweep_reasoning_effort"]
    assert numeric.numbers.columns[2:] == ["0", "0.5", "1"] and len(texts(numeric)) == 4
    line = f"{section}@reasoning_effort=low"
    assert texts(numeric)[0] == ["naive", line, "66.7%", "66.7%", "33.3%"]
    assert worded.numbers.columns[2:] == ["low", "max"] and len(texts(worded)) == 6
    assert texts(worded)[0] == ["naive", f"{section}@temperature=1", "33.3%", "33.3%"]


def test_accuracy_stands_against_cost_and_an_unpriced_cell_never_looks_free(dozen, parts):
    priced = dozen.project.rows("""
        select model, accuracy, 1000 * cost_per_answer from accuracy_against_cost
        where cost_usd is not null
    """)
    shown = {name: (share, float(cost[1:])) for name, share, cost in texts(parts["cost"])}
    assert len(priced) == 6 and "leaves out 6 cells without a price" in parts["cost"].caption
    assert shown == {
        f"{model} · naive": (f"{accuracy:.1%}", pytest.approx(cost, abs=0.005))
        for model, accuracy, cost in priced
    }
