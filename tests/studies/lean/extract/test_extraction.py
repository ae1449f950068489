"""What real Lean gives for the proofs in `traps/`."""

from pathlib import Path

import pytest

from proofmill.reading.sources import SourceFile
from proofmill.studies.lean.extract.extraction import extract_file
from proofmill.studies.lean.proofs import NO_GOALS, Premise

pytestmark = pytest.mark.slow

TRAPS = Path(__file__).with_name("traps")
DOUBLE = Premise(
    name="Shapes.double",
    statement="Shapes.double (n : Nat) : Nat := n + n",
    doc="Twice a number.",
    module="Declarations",
    own=True,
)


@pytest.fixture(scope="module")
def theorems(lean):
    names = ("Declarations.lean", "Module.lean", "Tactics.lean")
    files = [SourceFile(TRAPS / name, name) for name in names]
    return {theorem.name: theorem for file in files for theorem in extract_file(file)}


def outline(theorem, parent=None):
    """The tactics in order, each followed by the list of those under it, if it has any."""
    lines = []
    for step in (step for step in theorem.steps if step.parent_step == parent):
        lines.append(step.tactic)
        if below := outline(theorem, step.step):
            lines.append(below)
    return lines


def targets(goals):
    return [] if goals == NO_GOALS else [goal.split("⊢ ")[1] for goal in goals.split("\n\n")]


def changes(theorem):
    return [(targets(step.goals_before), targets(step.goals_after)) for step in theorem.steps]


OUTLINES = {
    "own_macro": ["split_and_close"],
    "core_macros": ["rw [Nat.add_zero, h]"],
    "first_rolled_back": ["right", "exact hq"],
    "try_rolled_back": ["apply Or.inr", "exact hq"],
    "on_every_goal": ["constructor", "assumption"],
    "nested_have": [
        "have hq : q := by …",
        ["have again : p := by …", ["exact hp"], "exact hpq again"],
        "exact hq",
    ],
    "focus_dots": [
        "constructor",
        ["· …", ["constructor", ["· …", ["exact hp"], "· …", ["exact hq"]]], "· …", ["exact hq"]],
    ],
    "named_cases": [
        "cases h",
        ["case inr hq => …", ["exact Or.inl hq"], "next hp => …", ["exact Or.inr hp"]],
    ],
    "by_cases_with": [
        "cases h with …",
        ["| inl hp => …", ["exact Or.inr hp"], "| inr hq => …", ["left", "exact hq"]],
    ],
    "by_induction": [
        "induction n with …",
        ["| zero => …", ["rfl"], "| succ k ih => …", ["rw [Nat.add_succ, ih]"]],
    ],
    "by_match": [
        "match n with …",
        ["| 0 => …", ["exact Or.inl rfl"], "| k + 1 => …", ["exact Or.inr (Nat.succ_pos k)"]],
    ],
    "by_if": ["if h : p …", ["then …", ["exact Or.inl h"], "else …", ["exact Or.inr h"]]],
    "by_suffices": ["suffices h : p by …", ["exact hpq h"], "exact hp"],
    "by_show": ["exact show n = n by …", ["rfl"]],
    "by_obtain": [
        "obtain ⟨m, hm⟩ : ∃ m, n < m := by …",
        ["exact ⟨n + 1, Nat.lt_succ_self n⟩"],
        "exact ⟨m, Nat.le_of_lt hm⟩",
    ],
    "by_calc": ["calc …", ["a + b = b + a := Nat.add_comm a b", "_ = c + a := by …", ["rw [h]"]]],
    "by_conv": ["conv =>\n  lhs\n  rw [Nat.add_comm]"],
    "as_term": ["Nat.add_comm a b"],
    "as_term_with_tactics": ["⟨by …, Nat.le_refl a⟩", ["omega"]],
    "as_equations": ["| 0 => rfl\n| n + 1 => congrArg Nat.succ (as_equations n)"],
}


@pytest.mark.parametrize("name", OUTLINES)
def test_the_steps_are_what_was_written_and_took_effect(theorems, name):
    assert (theorems[name].status, outline(theorems[name])) == ("ok", OUTLINES[name])


CHANGES = {
    "on_every_goal": [(["p ∧ q"], ["p", "q"]), (["p", "q"], [])],
    "repeat_rolled_back": [
        (["p ∧ q ∧ p"], ["p", "q ∧ p"]),
        (["p", "q ∧ p"], ["q ∧ p"]),
        (["q ∧ p"], []),
    ],
    "any_goals_rolled_back": [
        (["(p ∨ False) ∧ (False ∨ p)"], ["p ∨ False", "False ∨ p"]),
        (["p ∨ False"], ["p"]),
        (["p"], []),
        (["False ∨ p"], []),
    ],
    "by_suffices": [(["q"], ["p"]), (["q"], []), (["p"], [])],
    "by_calc": [
        (["a + b = c + a"], []),
        (["a + b = b + a"], []),
        (["b + a = c + a"], []),
        (["b + a = c + a"], []),
    ],
    "by_conv": [(["a + b = b + a"], [])],
    "as_term": [(["a + b = b + a"], [])],
}


@pytest.mark.parametrize("name", CHANGES)
def test_each_step_has_the_goals_of_the_runs_that_took_effect(theorems, name):
    assert (theorems[name].status, changes(theorems[name])) == ("ok", CHANGES[name])


def test_a_have_adds_its_hypothesis(theorems):
    step = theorems["nested_have"].steps[0]
    assert step.goals_before == "p q : Prop\nhp : p\nhpq : p → q\n⊢ q"
    assert step.goals_after == "p q : Prop\nhp : p\nhpq : p → q\nhq : q\n⊢ q"


def test_an_induction_leaves_its_cases_open(theorems):
    step = theorems["by_induction"].steps[0]
    assert targets(step.goals_after) == ["0 + 0 = 0", "0 + (k + 1) = k + 1"]
    assert "ih : 0 + k = k" in step.goals_after


def test_a_focus_dot_shows_only_its_own_goal(theorems):
    dots = [step for step in theorems["focus_dots"].steps if step.kind == "·"]
    assert [targets(dot.goals_before) for dot in dots] == [["p ∧ q"], ["p"], ["q"], ["q"]]


@pytest.mark.parametrize(
    ("name", "kind"), [("by_calc", "calc_step"), ("by_conv", "conv"), ("as_term", "term")]
)
def test_premises_are_found_where_lean_records_no_tactic(theorems, name, kind):
    using = [
        (step.kind, premise.name) for step in theorems[name].steps for premise in step.premises
    ]
    assert using == [(kind, "Nat.add_comm")]


def test_a_premise_belongs_to_the_step_that_names_it(theorems):
    claim, inner, last = theorems["Shapes.uses_premises"].steps
    assert claim.premises == (DOUBLE,)
    assert inner.premises == (
        Premise(
            name="Shapes.double_eq",
            statement="Shapes.double_eq (n : Nat) : Shapes.double n = n + n",
            doc="Doubling adds a number to itself.",
            module="Declarations",
            own=True,
        ),
    )
    assert [(premise.statement, premise.module) for premise in last.premises] == [
        ("Nat.le_add_right (n k : Nat) : n ≤ n + k", "Init.Data.Nat.Basic")
    ]


def test_a_theorem_has_its_statement_docstring_and_definitions(theorems):
    theorem = theorems["Shapes.double_eq"]
    assert theorem.statement == "theorem double_eq (n : Nat) : double n = n + n"
    assert theorem.source == f"@[simp] {theorem.statement} := by rfl"
    assert (theorem.doc, theorem.line) == ("Doubling adds a number to itself.", 9)
    assert theorem.definitions == (DOUBLE,)


def test_a_statement_shows_its_section_variables(theorems):
    assert theorems["with_variable"].statement == "theorem with_variable (k : Nat) : k + 0 = k"


def test_private_theorems_and_examples_get_plain_names(theorems):
    assert theorems["Shapes.hidden"].status == "ok"
    examples = [each.statement for name, each in theorems.items() if name.startswith("example_")]
    assert examples == ["example : 2 = 2"]


def test_a_lemma_macro_declares_a_theorem(theorems):
    lemma = theorems["with_the_macro"]
    assert (lemma.status, lemma.doc) == ("ok", "Declared by a macro.")
    assert outline(lemma) == ["exact Nat.le_refl n"]


def test_a_module_file_sees_imported_theorems_and_docstrings(theorems):
    theorem = theorems["in_a_module"]
    [premise], [definition] = theorem.steps[0].premises, theorem.definitions
    assert (premise.statement, premise.module) == (
        "Classical.em (p : Prop) : p ∨ ¬p",
        "Init.Classical",
    )
    assert "excluded middle" in premise.doc
    assert definition.name == "Nat.gcd"
    assert "greatest common divisor" in definition.doc


FAULTS = {
    "wrong_step": ("error", "Type mismatch"),
    "unfinished": ("error", "unsolved goals"),
    "admitted": ("sorry", "uses `sorry`"),
    "wrong_statement": ("error", "Nat.no_such_thing"),
    "unreadable_tactic": ("error", "unknown tactic"),
    "unreadable_end": ("error", "unexpected token ')'"),
    "without_the_macro": ("error", "expected command"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_faulty_theorem_is_recorded_with_what_lean_said(theorems, name):
    status, said = FAULTS[name]
    assert theorems[name].status == status
    assert said in theorems[name].message


def test_a_fault_spoils_no_other_theorem(theorems):
    assert {name for name, each in theorems.items() if each.status != "ok"} == set(FAULTS)
    assert outline(theorems["after_the_faults"]) == ["rfl"]


def test_a_theorem_that_only_uses_an_admitted_one_is_ok(theorems):
    theorem = theorems["uses_admitted"]
    assert (theorem.status, theorem.rests_on_sorry) == ("ok", True)
    assert [premise.name for premise in theorem.steps[0].premises] == ["admitted"]


STRAYS = """\
theorem first : 1 = 1 := by rfl
theorm mistyped : 2 = 2 := by rfl
def number : Nat := "text"
@[simp] lemma tagged : 2 = 2 := by rfl
namespace Indented
  theorem innocent : ∀ n : Nat, n + 0 = n
    | 0 => by rfl
    | n + 1 => by rfl
  lemma guilty : 1 = 1 := by rfl
end Indented
/- never closed
theorem swallowed : 1 = 1 := by rfl
"""


@pytest.fixture(scope="module")
def strays(lean, tmp_path_factory):
    path = tmp_path_factory.mktemp("strays") / "Strays.lean"
    path.write_text(STRAYS, "utf-8")
    problems = []
    return extract_file(SourceFile(path, path.name), report=problems.extend), problems


def test_an_error_outside_all_theorems_is_a_warning(strays):
    _, problems = strays
    assert [(each.place, each.warning) for each in problems] == [
        (f"line {line}", True) for line in (2, 3, 4, 10, 13)
    ]
    assert "unterminated comment" in problems[-1].message


def test_an_indented_neighbour_is_not_blamed(strays):
    assert [(each.name, each.status) for each in strays[0]] == [
        ("first", "ok"),
        ("Indented.innocent", "ok"),
        ("guilty", "error"),
    ]


def test_a_proof_by_equations_shows_its_patterns(strays):
    assert strays[0][1].steps[0].tactic == "| 0 => by …\n| n + 1 => by …"


def test_a_file_saved_on_windows_under_a_japanese_name_gives_the_same(theorems, tmp_path):
    path = tmp_path / "証明 é" / "罠.lean"
    path.parent.mkdir()
    path.write_text((TRAPS / "Tactics.lean").read_text("utf-8"), "utf-8-sig", newline="\r\n")
    expected = [theorem for theorem in theorems.values() if theorem.file == "Tactics.lean"]
    assert extract_file(SourceFile(path, "Tactics.lean")) == expected
