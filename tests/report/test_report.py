import json
from dataclasses import replace

import pytest

from proofmill.extend.registry import installed_studies
from proofmill.report import figures
from proofmill.report.items.replies import opened
from proofmill.report.opening.overview import what_changed, what_failed
from proofmill.report.parts import Block, Figure
from proofmill.studies.logic.report.items import _formulas
from proofmill.warehouse.manifest import StageId, StageRun
from proofmill.warehouse.query import Snapshot
from tests.support import made_up_results as made_up
from tests.support.filled_workspace import FilledWorkspace
from tests.support.project import proofmill

pytestmark = pytest.mark.slow


def blocks_in(outer):
    yield outer
    for each in outer.content:
        if isinstance(each, Block):
            yield from blocks_in(each)


def test_every_study_has_its_figures_and_they_can_be_pictures(sample):
    charts = figures.figures(Snapshot(sample.store))
    assert set(charts) == {
        *("aac-accuracy", "aac-schema_variant", "aac-contraposition", "aac-term_count"),
        *("aac-term_schemes", "aac-fault_kinds", "aac-trend_correct"),
        *("analysis-step_errors_judge", "analysis-key_points"),
        *("bar-points_2024", "bar-gains_2024", "bar-verification_2024"),
    }
    assert b"Total, of 175" in figures.render(charts["bar-points_2024"], "svg")
    assert figures.render(charts["analysis-key_points"], "png").startswith(b"\x89PNG")


def test_figures_give_the_marts_numbers_and_mark_partial_cells(sample):
    snapshot = Snapshot(sample.store)
    parts = (part for _, section in figures.sections(snapshot) for part in section.parts)
    accuracy = next(each for each in parts if isinstance(each, Figure) and each.name == "accuracy")
    shown = {row[0].text: row[1] for row in accuracy.numbers.rows}
    [(value, low, high)] = snapshot.query(
        "select overall_accuracy, ci_low, ci_high from logic_accuracy where errors > 0"
    ).rows
    [partial] = [name for name in shown if name.endswith("(partial)")]
    assert accuracy.partial and partial.startswith(f"{sample.model} · naive")
    assert shown[partial][:2] == (f"{value:.1%}", f"{100 * low:.1f}–{100 * high:.1f}")


@pytest.fixture(scope="module")
def logic_figures(sample):
    [section] = figures.declared_sections(Snapshot(sample.store), "logic")
    return {each.name: each for each in section.parts}


@pytest.mark.parametrize(
    ("name", "table", "forms"),
    [
        ("contraposition", "scheme_accuracy", "scheme_id similar to 'gcontrap[0-3]'"),
        ("term_schemes", "scheme_accuracy", "scheme_id similar to 'hyps1[4578]'"),
        ("term_count", "term_count_accuracy", "true"),
    ],
)
def test_the_analysis_of_errors_names_its_metric(sample, logic_figures, name, table, forms):
    figure, snapshot = logic_figures[name], Snapshot(sample.store)
    assert "For jsonfol, this is conditional accuracy" in figure.caption
    assert "naive, this is overall accuracy" in figure.caption
    shown = {row[0].text: [each.text for each in row[1:]] for row in figure.numbers.rows}
    for model in ("a", sample.model):
        for method, metric in {"cot": "overall", "jsonfol": "conditional"}.items():
            query = f"select {metric}_accuracy from {table} where model = ? and method = ?"
            form = "term_group" if name == "term_count" else "scheme_id"
            values = snapshot.query(f"{query} and {forms} order by {form}", [model, method]).rows
            assert shown[f"{model} · {method} ({metric})"] == [f"{x:.1%}" for (x,) in values]


def test_a_study_without_a_report_gets_its_headline_tables(sample, monkeypatch):
    monkeypatch.setitem(
        installed_studies(), "exam", replace(installed_studies()["exam"], report=None)
    )
    section = dict(figures.sections(Snapshot(sample.store)))["exam"]
    assert [each.title for each in section.parts] == [
        each.title for each in installed_studies()["exam"].headlines
    ]


def test_the_opening_names_a_drop_and_what_failed(sample):
    snapshot = Snapshot(sample.store)
    changed, moved = what_changed(snapshot, snapshot.manifest)
    assert (changed.headline, moved[0].cell) == ("1 worse", "aac/a/cot")
    stage = StageRun(id=StageId(stage="exam.ingest"), reused=False, reason="", error="Bad PDF.")
    failed = what_failed(snapshot, snapshot.manifest.model_copy(update={"stages": [stage]}))
    assert failed.headline == "1 stage, 3 requests, 1 input"


def test_there_is_a_message_before_a_run_and_a_report_without_marts(tmp_path):
    workspace = FilledWorkspace(tmp_path, {"a": 0})
    early = proofmill("-C", tmp_path, "report")
    assert (early.status, "proofmill run" in early.err) == (2, True)
    assert "is a folder" in proofmill("-C", tmp_path, "report", "--output", tmp_path).err
    workspace.lean(theorems=1)
    workspace.publish(marts=False)
    page = proofmill("-C", tmp_path, "report", "--output", "-").out
    assert "First run" in page and "bound_0" in page


def texts_in(snapshot, section):
    """Those of the section's first item."""
    [body] = opened(snapshot, [(section.experiment, next(iter(section.items(None))))])
    found = blocks_in(body)
    return [part for each in found for part in (each.label, *each.content) if isinstance(part, str)]


def test_three_labels_modifiers_and_new_scores_are_shown(tmp_path):
    workspace = FilledWorkspace(tmp_path, {"a": 0})
    labels = ["True", "False", "Uncertain", "Uncertain"]
    unread = {"text": "So.", "label_count": 3, "gold_text": "P(a", "origin": "f.jsonl:1"}
    samples = [unread | {"sample_id": str(n), "label": each} for n, each in enumerate(labels)]
    workspace.put(("logic.ingest", "folio"), {"logic_samples": samples})
    workspace.publish(days_ago=1, marts=False)
    for method, right in {"fol": 1, "fol+vote": 3}.items():
        cell = {"repeat": 1, "status": "ok"}
        answers = [
            cell | {"sample_id": str(n), "label": each, "correct": n < right}
            for n, each in enumerate(labels)
        ]
        calls = [cell | {"item_id": "0", "messages": "[]"} for _ in range(right)]
        tables = {"logic_answers": answers, "llm_calls": calls}
        workspace.put(("logic.check", "folio", "a", method), tables)
    workspace.publish()

    snapshot = Snapshot(workspace.store)
    section = dict(figures.sections(snapshot))["logic"]
    _, by_label, gains, costs = section.parts
    assert by_label.numbers.columns == ["", "True", "False", "Uncertain"]
    assert [each.text for each in by_label.numbers.rows[1][1:]] == ["100.0%", "100.0%", "50.0%"]
    [gain], [cost] = gains.numbers.rows, costs.rows
    assert gains.numbers.columns == ["", "Overall accuracy", "Success rate"]
    assert [float(each.text) for each in gain[1:]] == [50, 0] and gain[1].aside
    assert [each.text for each in cost[:3]] == ["a · fol+vote", "fol", "+2"]
    assert {"P(a", "f.jsonl:1"} <= set(texts_in(snapshot, section))
    assert what_changed(snapshot, snapshot.manifest)[0].headline == "2 new scores"


def test_a_proof_leads_to_its_replies_and_the_judges_reasons(tmp_path):
    workspace = FilledWorkspace(tmp_path, {"a": 0})
    source = made_up.lean_source(1, "A.lean")
    tables = made_up.lean_cell(source, "a", 0)
    asked = {
        "told": f"A.lean::{source['lean_theorems'][0]['theorem']}",
        "step judged": tables["lean_steps_to_label"][0]["label_id"],
        "point judged": tables["lean_points_to_label"][0]["label_id"],
    }
    call = {"repeat": 1, "status": "ok", "messages": "[]"}
    tables["llm_calls"] = [call | {"item_id": name, "reply": text} for text, name in asked.items()]
    workspace.put(("lean.ingest", "analysis"), source)
    workspace.put(("lean.generate", "analysis", "a", "stepwise"), tables)
    workspace.publish()
    snapshot = Snapshot(workspace.store)
    assert set(asked) <= set(texts_in(snapshot, dict(figures.sections(snapshot))["lean"]))


def test_the_faulty_part_of_a_formula_is_marked():
    f, g = ({"predicate": name, "args": [{"var": "x"}]} for name in "FG")
    body = {"if": {"or": [f, g]}, "then": g}
    premise = {"quantifier": "forall", "variable": "x", "formula": body}
    argument = json.dumps({"premises": [premise, premise], "conclusion": premise})
    shown = _formulas("", argument, ("premises[1].formula.if.or[1]", "premises"))
    before, mark, _ = shown.content
    assert before.endswith("\n2  ∀x ((F(x) ∨ ") and mark == Block("mark", "", ("G(x)",))
