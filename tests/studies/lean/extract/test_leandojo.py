import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofmill.reading.sources import SourceFile
from proofmill.studies.lean.extract.leandojo import read_leandojo


def tactic(text, before="⊢ True", after="no goals", *used):
    premises = [{"full_name": name, "def_path": ".lake/packages/lib/A/B.lean"} for name in used]
    return {
        "tactic": text.replace("<a>", "").replace("</a>", ""),
        "annotated_tactic": [text, premises],
        "state_before": before,
        "state_after": after,
    }


def record(*tactics, **keys):
    return {"file_path": "A/C.lean", "full_name": "t", "traced_tactics": tactics, **keys}


def read(folder, content):
    path = folder / "trace.json"
    path.write_text(content if isinstance(content, str) else json.dumps(content, indent=1))
    return read_leandojo(SourceFile(path, path.name))


def only(folder, *tactics, **keys):
    [theorem], problems = read(folder, [record(*tactics, **keys)])
    assert problems == []
    return theorem


def test_a_real_excerpt(reference_data):
    file = SourceFile(reference_data / "lean" / "leandojo-excerpt.json", "excerpt.json")
    theorems, problems = read_leandojo(file)
    assert problems == []
    assert [(t.status, len(t.steps)) for t in theorems] == [("ok", 2), ("error", 0), ("ok", 1)]
    assert [len(step.premises) for t in theorems for step in t.steps] == [0, 1, 3]


def test_inner_tactics_hang_under_their_parent_with_their_own_premises(tmp_path):
    theorem = only(
        tmp_path,
        tactic(
            "have h : <a>Even</a> n := by\n  rw [<a>foo</a>]\n  simp", "⊢ P", "⊢ Q", "Even", "foo"
        ),
        tactic("rw [<a>foo</a>]", "⊢ Even n", "⊢ R", "foo"),
        tactic("simp", "⊢ R"),
        tactic("cases n with\n| zero => simp\n| succ k => simp", "⊢ Q"),
        tactic("simp", "⊢ Q 0"),
        tactic("simp", "⊢ Q (k + 1)"),
    )
    assert [(s.parent_step, s.kind, s.tactic) for s in theorem.steps] == [
        (None, "have", "have h : Even n := by\n  …"),
        (1, "rw", "rw [foo]"),
        (1, "simp", "simp"),
        (None, "cases", "cases n with\n| zero => …\n| succ k => …"),
        (4, "simp", "simp"),
        (4, "simp", "simp"),
    ]
    used = [[(each.name, each.module) for each in step.premises] for step in theorem.steps[:2]]
    assert used == [[("Even", "A.B")], [("foo", "A.B")]]
    assert theorem.source.count("rw [foo]") == 1


@pytest.mark.parametrize("first", ["have h : Q := by simp", "simp [h]", "cases h <;> simp"])
def test_a_following_tactic_is_not_taken_for_an_inner_one(tmp_path, first):
    theorem = only(tmp_path, tactic(first, "⊢ P", "⊢ Q"), tactic("simp", "⊢ Q"))
    assert [(s.parent_step, s.tactic) for s in theorem.steps] == [(None, first), (None, "simp")]


def test_the_statement_is_the_given_one_or_else_the_first_goal(tmp_path):
    step = tactic("simp", "case a\nG : Type\ninst✝ : Group G\na b : G\nh :\n  a = b\n⊢ b =\n    a")
    derived = "theorem t (G : Type) [Group G] (a b : G) (h : a = b) : b = a"
    assert only(tmp_path, step).statement == derived
    assert only(tmp_path, step, theorem_statement="lemma t : P :=").statement == "lemma t : P"


@pytest.mark.parametrize(
    ("tactics", "status", "word"),
    [([], "error", "no tactics"), ([tactic("exact sorry")], "sorry", "sorry")],
)
def test_what_cannot_be_translated_is_recorded(tmp_path, tactics, status, word):
    theorem = only(tmp_path, *tactics)
    assert (theorem.status, theorem.steps) == (status, ())
    assert word in theorem.message


def test_bad_records_are_named_and_the_rest_is_read(tmp_path):
    items = [record({"tactic": "simp"}), 3, record(tactic("rfl"))]
    theorems, problems = read(tmp_path, "\n".join([*map(json.dumps, items), "{broken"]))
    assert [theorem.id for theorem in theorems] == ["A/C.lean::t"]
    assert [problem.place for problem in problems] == ["line 1", "line 2", "line 4"]
    assert "`traced_tactics[0].state_before`: this key is required" in problems[0].message


def test_other_json_is_skipped_with_one_warning(tmp_path):
    theorems, [problem] = read(tmp_path, [{"a": 1}, {"a": 2}])
    assert (theorems, problem.warning) == ([], True)


@given(st.recursive(st.just([]), lambda inner: st.lists(inner, max_size=3), max_leaves=8))
def test_any_tree_of_haves_is_recovered(tmp_path_factory, tree):
    tactics, parents = [], []

    def write(branches, parent):
        tactics.append(None)
        parents.append(parent)
        number = len(tactics)
        inner = "\n".join(write(branch, number) for branch in branches)
        text = f"have h{number} := by\n{inner}" if inner else "simp"
        tactics[number - 1] = tactic(text, f"⊢ before {number}", f"⊢ after {number}")
        return text

    write(tree, None)
    theorem = only(tmp_path_factory.mktemp("tree"), *tactics)
    assert [step.parent_step for step in theorem.steps] == parents
