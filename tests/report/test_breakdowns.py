"""The figures of `by`, and the tables and figures that only AAC gets."""

import json
from urllib.parse import parse_qsl

import pytest

from proofmill.report import figures
from proofmill.report.shared.breakdowns import MAX_VALUES
from proofmill.warehouse.query import Snapshot
from proofmill.warehouse.store import Store
from tests.support.model_server import ModelServer
from tests.support.project import Project, endpoint

pytestmark = pytest.mark.slow

MARKUP = "<img src=x>'&"
LONG = "a" * 50 + "{}" + "z" * 50
KINDS = [MARKUP, LONG.format(1), LONG.format(2), None]
ITEMS = 40


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    with ModelServer(lambda body: "True") as server:
        cell = {"models": ["a"], "methods": ["naive"]}
        config = {
            "models.a": endpoint(server),
            "logic.own": cell | {"source": "own.jsonl", "by": ["model", "serial"]},
            "logic.aac": cell | {"limit": 40},
            "exam.mock": {"models": ["a"], "methods": ["zero_shot"], "limit": 6, "by": "subject"},
        }
        project = Project(tmp_path_factory.mktemp("by"), config)
        rows = (
            {"text": f"So {n}.", "label": n % 4 == 0 or n == 1, "model": KINDS[n % 4], "serial": n}
            for n in range(ITEMS)
        )
        project.write("own.jsonl", "\n".join(map(json.dumps, rows)))
        project.run()
    return project


def section_of(project, experiment):
    found = figures.sections(Snapshot(Store(project.root / "warehouse")))
    [section] = (each for _, each in found if each.experiment == experiment)
    return {getattr(part, "name", ""): part for part in section.parts}, list(section.items(None))


def test_each_value_has_a_point_that_leads_to_its_items(studied):
    parts, items = section_of(studied, "own")
    assert list(parts) == ["accuracy", "by_model", "by_serial"]
    rows = parts["by_model"].numbers.rows
    short = "a" * 40 + " … " + "z" * 40
    assert {label.text: entry.text for label, entry in rows} == {
        MARKUP: "100.0%",
        short: "10.0%",
        f"{short} (2)": "0.0%",
        "(none)": "0.0%",
    }
    for _, entry in rows:
        wanted = dict(parse_qsl(entry.link[1:]))["by model"]
        outcomes = [each.facets["outcome"] for each in items if each.facets["by model"] == wanted]
        assert (len(outcomes), f"{outcomes.count('right') / 10:.1%}") == (10, entry.text)


def test_a_column_of_many_values_is_cut_and_says_so(studied):
    parts, items = section_of(studied, "own")
    shown = [row[0].text for row in parts["by_serial"].numbers.rows]
    assert shown == [str(n) for n in range(MAX_VALUES)]
    assert f"commonest of {ITEMS} values" in parts["by_serial"].caption
    assert {each.facets["by serial"] for each in items} == {*shown, None}


def test_the_exam_has_its_figure_and_the_page_keeps_values_as_text(studied):
    parts, items = section_of(studied, "mock")
    subjects = {row[0].text for row in parts["by_subject"].numbers.rows}
    assert subjects == {each.facets["by subject"] for each in items}
    page = studied.call("report", "--output", "-").out
    assert "Accuracy by subject" in page and "&lt;img src=x" in page and "<img" not in page


@pytest.mark.parametrize(
    "table", ["schema_variant_accuracy", "scheme_accuracy", "opening_accuracy"]
)
def test_tables_made_for_aac_have_all_of_its_answers_and_no_others(studied, table):
    assert studied.rows(f"select experiment, sum(n)::int from {table} group by all") == [
        ("aac", 40)
    ]
