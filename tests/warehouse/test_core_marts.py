"""The marts over every evaluation, against values that are worked out here by enumeration."""

import json
from collections import defaultdict
from itertools import combinations, product
from random import Random
from statistics import mean

import pytest

from proofmill.warehouse.query import Snapshot
from tests.support.filled_workspace import FilledWorkspace

pytestmark = pytest.mark.slow

MODELS, ITEMS, REPEATS = ("a", "b", "c"), 60, 4
MARTS = ("accuracy_against_cost", "consistency_over_repeats", "agreed_against_label")


def score(item_id, said, repeat=1):
    """`said` is an answer, of which "x" is right, or else a status."""
    row = {"item_id": item_id, "repeat": repeat}
    if said in ("error", "unparsed"):
        return row | {"status": said, "correct": None if said == "error" else False}
    return row | {"status": "ok", "answer": said, "correct": said == "x"}


def filled(root, cells, text="A question."):
    """`cells` has the tables of each model and method."""
    workspace = FilledWorkspace(root, {})
    ids = sorted({row["item_id"] for tables in cells.values() for row in tables["_scores"]})
    items = [{"item_id": each, "input": text, "target": json.dumps("x")} for each in ids]
    workspace.put(("logic.ingest", "e"), {"_inputs": items, "_targets": items})
    for cell, tables in cells.items():
        workspace.put(("logic.check", "e", *cell), tables)
    workspace.publish()
    return Snapshot(workspace.store)


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    rng, cells = Random(0), {}
    for model in MODELS:
        scores, calls = [], []
        for item, repeat in product(range(ITEMS), range(1, REPEATS + 1)):
            said = rng.choices(["x", "y", "unparsed", "error"], [item % 7, 2, 1, 1])[0]
            scores.append(score(str(item), said, repeat))
            # An answer that failed at its second step has still paid for its first.
            for purpose in ("draft", "answer"):
                call = {"item_id": str(item), "repeat": repeat, "purpose": purpose, "status": "ok"}
                call |= {"input_tokens": rng.randrange(99), "output_tokens": rng.randrange(99)}
                calls.append(call | {"cost_usd": rng.random()})
        cells[model, "cot"] = {"_scores": scores, "llm_calls": calls}
    return cells, filled(tmp_path_factory.mktemp("planted"), cells)


def test_pass_at_k_is_the_mean_over_every_choice_of_k_answers(planted):
    cells, snapshot = planted
    rows = snapshot.query("from consistency_over_repeats").records()
    assert [(row["model"], row["k"]) for row in rows] == [*product(MODELS, range(1, REPEATS + 1))]
    for row in rows:
        tries = defaultdict(list)
        for each in cells[row["model"], "cot"]["_scores"]:
            tries[each["item_id"]] += [] if each["status"] == "error" else [each["correct"]]
        draws = [[*combinations(own, row["k"])] for own in tries.values() if len(own) >= row["k"]]
        assert (row["items"], row["items_left_out"]) == (len(draws), ITEMS - len(draws))
        assert row["pass_at_k"] == pytest.approx(mean(mean(map(any, each)) for each in draws))
        assert row["pass_hat_k"] == pytest.approx(mean(mean(map(all, each)) for each in draws))
    assert rows[-1]["items_left_out"] > 0


def test_costs_are_those_of_the_answers_that_count(planted):
    cells, snapshot = planted
    rows = snapshot.query(
        "select * exclude (experiment, method, ci_low, ci_high) from accuracy_against_cost"
    )
    assert len(rows.rows) == len(MODELS)
    for row in rows.records():
        tables = cells[row.pop("model"), "cot"]
        scores = [each for each in tables["_scores"] if each["status"] != "error"]
        keys = {(each["item_id"], each["repeat"]) for each in scores}
        calls = [each for each in tables["llm_calls"] if (each["item_id"], each["repeat"]) in keys]
        read, written, cost = (
            sum(each[name] for each in calls)
            for name in ("input_tokens", "output_tokens", "cost_usd")
        )
        assert row == pytest.approx(
            {
                "n": len(scores),
                "errors": ITEMS * REPEATS - len(scores),
                "accuracy": mean(each["correct"] for each in scores),
                "input_tokens": read,
                "output_tokens": written,
                "cost_usd": cost,
                "tokens_per_answer": (read + written) / len(scores),
                "cost_per_answer": cost / len(scores),
                "cost_per_right_answer": cost / sum(each["correct"] for each in scores),
            }
        )


def test_a_run_gives_the_studys_own_interval_and_the_cost_of_its_requests(project):
    project.config["models.a"]["price"] = {"input": 1e6, "output": 2e6}
    project.config["logic.aac"] |= {"limit": 12, "repeats": 2}
    project.run()
    [found] = project.rows(
        "select n, accuracy, ci_low, ci_high, cost_usd from accuracy_against_cost"
    )
    [own] = project.rows("select n, overall_accuracy, ci_low, ci_high from logic_accuracy")
    cost = project.value("select sum(input_tokens + 2 * output_tokens)::int from llm_calls")
    assert found == pytest.approx((*own, cost))


def test_a_cost_that_is_known_only_in_part_is_null(tmp_path):
    call = {"item_id": "1", "repeat": 1, "status": "ok"}
    counted = call | {"input_tokens": 3, "output_tokens": 4}
    priced = counted | {"cost_usd": 2.0}
    calls = {
        "recorded": [call],
        "unpriced helper": [priced, counted],
        "turned away": [priced, call | {"status": "too_long"}],
    }
    cells = {
        (model, "cot"): {"_scores": [score("1", "y")], "llm_calls": [*map(dict, own)]}
        for model, own in calls.items()
    }
    assert filled(tmp_path, cells).query("""
        select model, tokens_per_answer, cost_usd, cost_per_right_answer from accuracy_against_cost
    """).rows == [
        ("recorded", None, None, None),
        ("turned away", 7, 2, None),
        ("unpriced helper", 14, None, None),
    ]


def test_a_label_is_doubted_only_if_two_models_agree_and_none_objects(tmp_path):
    cells = [("a", "cot"), ("a", "fol"), ("b", "cot"), ("c", "cot"), ("dataset", "gold")]
    said = {
        "all": "y y y y x",
        "two": "y unparsed y error y",
        "one model twice": "y y error unparsed x",
        "one model and gold": "y error error error y",
        "one is right": "y y y x y",
        "different": "y y y z y",
        "right": "x x x x x",
    }
    tables = {
        cell: {"_scores": [score(item, words.split()[at]) for item, words in said.items()]}
        for at, cell in enumerate(cells)
    }
    snapshot = filled(tmp_path, tables, "First\n\tline. " + "論" * 99 + " Last.")
    words = "First line. " + "論" * 28 + " … " + "論" * 34 + " Last."
    assert snapshot.query("select * exclude (experiment) from agreed_against_label").rows == [
        ("all", words, "x", "y", 3, 4, 0),
        ("two", words, "x", "y", 2, 2, 2),
    ]


def test_they_are_empty_beside_lean_alone(tmp_path):
    workspace = FilledWorkspace(tmp_path, {"a": 0})
    workspace.lean(theorems=1)
    workspace.publish()
    assert [Snapshot(workspace.store).query(f"from {name}").rows for name in MARTS] == [[]] * 3
