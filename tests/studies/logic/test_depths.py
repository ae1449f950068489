"""Where a model breaks, with scripted reasoners that can follow only so many steps."""

import random
from collections import Counter
from functools import cache
from itertools import combinations

import pytest
import z3

from benchmarks.breaking_depth_coverage import CURVES, DESIGNS, coverage
from proofmill.studies.logic.datasets.chains.generator import generate
from proofmill.studies.logic.fol.jsonfol import Argument
from proofmill.studies.logic.fol.smtlib import encode
from proofmill.studies.logic.settings import Generate
from proofmill.warehouse.query import connect
from proofmill.warehouse.sql.macros import Macros
from tests.support.model_server import ModelServer, prompt_of
from tests.support.project import Project, endpoint

pytestmark = pytest.mark.slow

SETTINGS = {"depths": [1, 2, 3, 4], "per_depth": 21, "distractors": 1, "names": "ordinary"}
STEPS = {"two": 2, "guesser": 3, "nine": 9}
LABELS = ["True", "False", "Uncertain"]


@cache
def proof(formulas):
    """The label that can be proved, and the fewest premises that it takes."""
    encoding = encode(Argument.model_validate_json(formulas))
    script = f"(declare-sort U 0){encoding.premises}(assert {encoding.conclusion})"
    *premises, conclusion = z3.parse_smt2_string(script)
    solver, held = z3.SimpleSolver(), z3.BoolVector("held", len(premises))
    solver.add(*map(z3.Implies, held, premises))
    for label, denial in (("True", z3.Not(conclusion)), ("False", conclusion)):
        if solver.check(denial, *held) == z3.unsat:
            # If the premises that no proof can spare are enough, no proof is shorter.
            core = [each for each in solver.unsat_core() if not each.eq(denial)]
            needed = [x for x in core if solver.check(denial, *(set(held) - {x})) == z3.sat]
            assert solver.check(denial, *needed) == z3.unsat
            return label, len(needed)
    return "Uncertain", 0


def reply(model, formulas, translating):
    label, premises = proof(formulas)
    follows = premises <= STEPS[model] + 1
    if translating:
        argument = Argument.model_validate_json(formulas)
        kept = argument.premises if follows else argument.premises[:1]
        return Argument(premises=kept, conclusion=argument.conclusion).to_json()
    lost = random.Random(formulas).choice(LABELS) if model == "guesser" else "Uncertain"
    return label if follows and premises else lost


@pytest.fixture(scope="module")
def deep(tmp_path_factory):
    formulas = {each.text: each.formulas for each in generate(Generate(**SETTINGS), "0")}

    def script(body):
        prompt = prompt_of(body)
        [own] = [each for text, each in formulas.items() if text in prompt]
        return reply(body["model"], own, "JSON" in prompt)

    with ModelServer(script) as server:
        config = {f"models.{name}": endpoint(server, name) for name in STEPS}
        config["logic.deep"] = {
            "generate": SETTINGS,
            "models": [*STEPS],
            "methods": ["naive"],
            "by": ["belief"],
        }
        config["logic.gaps"] = {
            "generate": SETTINGS | {"depths": [1, 4]},
            "models": ["two"],
            "methods": ["naive"],
        }
        config["logic.translated"] = {
            "generate": SETTINGS | {"depths": [2, 3], "per_depth": 4},
            "models": ["two"],
            "methods": ["jsonfol", "gold"],
        }
        project = Project(tmp_path_factory.mktemp("deep"), config)
        project.printed = project.run().out
    return project


def test_a_reasoner_of_k_steps_breaks_at_k(deep):
    query = "select model, status, breaking_depth from breaking_depths where experiment = 'deep'"
    assert set(deep.rows(query)) == {
        ("two", "found", 2),
        ("guesser", "found", 3),
        ("nine", "beyond the deepest tried", None),
    }
    [(low, high)] = deep.rows(
        "select ci_low, ci_high from breaking_depths where experiment = 'gaps'"
    )
    assert low <= STEPS["two"] <= high < 4
    assert "breaking_depths" in deep.printed and "beyond the deepest tried" in deep.printed


def test_accuracy_and_faithful_translations_by_depth(deep):
    query = "select depth, n, overall_accuracy, faithful_rate from depth_accuracy"
    assert deep.rows(f"{query} where model = 'two' and experiment = 'deep'") == [
        (depth, 21, 1 if depth <= 2 else 1 / 3, None) for depth in SETTINGS["depths"]
    ]
    shallow, deeper = deep.rows(f"{query} where method = 'jsonfol'")
    assert shallow == (2, 4, 1, 1)
    assert deeper[2] == deeper[3] <= 0.5


def test_overlooked_edits_are_the_pairs_with_one_answer(deep):
    answers = deep.sql("""
        select pair_id, edit_kind, edit_distance, label, predicted
        from logic_answers join logic_samples using (experiment, sample_id) where model = 'guesser'
    """)
    pairs, same = Counter(), Counter()
    for a, b in combinations(answers, 2):
        if a["pair_id"] == b["pair_id"] and any(x["label"] == x["predicted"] for x in (a, b)):
            for field in ("edit_kind", "edit_distance"):
                pairs[field, str(a[field])] += 1
                same[field, str(a[field])] += a["predicted"] == b["predicted"]
    assert same.total()
    found = deep.rows(
        "select field, value, n, overlooked_rate from overlooked_edits where model = 'guesser'"
    )
    assert set(found) == {(*key, n, same[key] / n) for key, n in pairs.items()}


def test_beliefs_can_be_compared_and_aac_marts_stay_empty(deep):
    assert deep.rows("select distinct value from accuracy_by order by all") == [
        ("agrees",),
        ("clashes",),
    ]
    for mart in ("scheme", "schema_variant", "opening", "term_count"):
        assert not deep.rows(f"from {mart}_accuracy")


def test_the_report_and_show_give_curves_and_twins(deep):
    assert deep.call("report").status == 0
    page = (deep.root / "report.html").read_text()
    for words in ("Accuracy by depth", "halfway", "Faithful translations", "edits, by kind"):
        assert words in page
    own, *twins = deep.sql(
        "from logic_samples where experiment = 'deep' and depth = 3 order by sample_id limit 3"
    )
    shown = deep.call("show", own["sample_id"], "--only", "deep").out
    assert " → ".join(map(str, own["chain"])) in shown
    assert f"Edit: {own['edit_kind']}" in shown
    for twin in twins:
        assert shown.count(f"Twin {twin['sample_id']}: {twin['label']}") == 1


def fitted(curve):
    """`curve` gives each depth's right answers of 60, and then any failed requests among them."""
    rows = []
    for depth, counts in curve.items():
        right, failed = counts if isinstance(counts, tuple) else (counts, 0)
        marks = ["true"] * right + ["null"] * failed + ["false"] * (60 - right - failed)
        rows += [f"({depth}, {i}, {i % 20}, {mark}::bool)" for i, mark in enumerate(marks)]
    with connect() as database:
        database.execute(";".join(Macros().needed_by("halfway_depth()")))
        return database.sql(f"""
            with marks (depth, item_id, cluster, correct) as (values {", ".join(rows)})
            select status, breaking_depth, ci_low, ci_high from halfway_depth(marks)
        """).fetchall()[0]


@pytest.mark.parametrize(
    ("curve", "expected"),
    [
        ({1: 60, 2: 60, 4: 60, 8: 20}, ("found", 5, 4, 7)),
        ({1: 60, 2: 30, 3: 60, 4: 60, 5: 20, 6: 45, 7: 20}, ("found", 4, 4, 4)),
        ({1: 60, 2: 20, 3: 60, 4: 20}, ("found", 1, 1, 3)),
        ({1: 60, 2: 40}, ("found", 1, 1, None)),
        ({1: 60, 2: 42}, ("beyond the deepest tried", None, 1, None)),
        ({4: 20, 8: 20}, ("already at the shallowest", None, 0, 3)),
        ({1: (58, 2), 2: (20, 2)}, ("found", 1, 1, 1)),
        ({1: 60, 2: (0, 60), 3: 20}, ("unknown", None, None, None)),
        ({1: 60, 2: (10, 50)}, ("unknown", None, None, None)),
        ({1: (0, 60)}, ("unknown", None, None, None)),
    ],
)
def test_gaps_dips_and_failed_requests(curve, expected):
    assert fitted(curve) == expected


def test_the_interval_holds_the_true_depth():
    design = DESIGNS["1, 2, 4, 8, 16, 60 each"]
    assert coverage(CURVES["Shallow, and barely up at 8"], *design, studies=200) >= 0.93
