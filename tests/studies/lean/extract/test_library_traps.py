"""What real Lean gives for the habits of large libraries, in `traps/Library.lean`."""

from pathlib import Path

import pytest

from proofmill.reading.sources import SourceFile
from proofmill.studies.lean.extract.extraction import extract_with_outline

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def extracted(lean):
    path = Path(__file__).with_name("traps") / "Library.lean"
    return extract_with_outline(SourceFile(path, path.name))


@pytest.fixture(scope="module")
def declared(extracted):
    theorems, outline = extracted
    return {each.name: each for each in (*theorems, *outline.definitions)}


def names(premises):
    return [premise.name for premise in premises]


def test_all_is_sound(declared):
    assert {(each.status, each.rests_on_sorry) for each in declared.values()} == {("ok", False)}


def test_a_twin_takes_neither_name_nor_statement_and_counts_as_its_origin(declared):
    assert declared["original"].statement == "theorem original (m : Nat) : min m m = m"
    assert "reflection" not in declared
    assert declared["uses_the_twin"].uses == ("original",)


@pytest.mark.parametrize(
    ("name", "assumption"),
    [("with_an_instance", "[Subsingleton Nat]"), ("with_a_shadow", "(big : 3 < k)")],
)
def test_a_statement_keeps_the_assumptions_of_its_section(declared, name, assumption):
    assert assumption in declared[name].statement


def test_a_complete_statement_stays_as_written(declared):
    assert declared["all_written"].source.startswith(declared["all_written"].statement + " :=")


INNER = {
    "shift.rises": ("∀ (k a b : Nat), a ≤ b → a + k ≤ b + k", "exact Nat.add_le_add_right h k"),
    "same.rises": ("∀ (a b : Nat), a ≤ b → id a ≤ id b", "fun _ _ h => h"),
    "maxIdempotent.idempotent": (
        "∀ (x : Nat), max x x = x",
        "| 0 => rfl\n| n + 1 => Nat.max_self (n + 1)",
    ),
    "someRising.proof": ("Nonempty Rising", "⟨same⟩"),
    "last.proof#2": ("∀ (n : Nat), 0 < n → n - 1 < n", "omega"),
}


@pytest.mark.parametrize("name", INNER)
def test_a_proof_inside_a_definition_is_a_theorem(declared, name):
    theorem = declared[name]
    [step] = theorem.steps
    assert theorem.kind == "theorem"
    assert (theorem.statement.partition(" : ")[2], step.tactic.replace("  ", "")) == INNER[name]


def test_data_is_no_proof_and_a_written_name_comes_first(declared):
    assert "shift.apply" not in declared
    assert declared["last.proof"].statement == "theorem last.proof : 1 = 1"


def test_definitions_and_module_docs(extracted):
    _, outline = extracted
    kinds = {each.name: each.kind for each in outline.definitions}
    assert kinds.pop("oracle") == "axiom"
    assert kinds == dict.fromkeys(
        [
            "Rising",
            "shift",
            "same",
            "maxIdempotent",
            "someRising",
            "last",
            "Small",
            "Divides",
            "Common",
        ],
        "definition",
    )
    assert outline.definitions[0].doc == "A function that keeps the order."
    assert outline.definitions[0].source.startswith("structure Rising where\n  apply")
    assert [(line, text.splitlines()[0]) for line, text in outline.docs] == [
        (3, "# What large libraries do"),
        (39, "## Inside definitions"),
        (67, "## Steps"),
    ]


@pytest.mark.parametrize(
    ("name", "kinds"),
    [("listed", ["constructor", "rfl", "assumption"]), ("unpacked", ["obtain", "let", "exact"])],
)
def test_kinds(declared, name, kinds):
    assert [step.kind for step in declared[name].steps] == kinds


@pytest.mark.parametrize(("name", "cases"), [("any_case", "eq gt"), ("two_cases", "lt gt")])
def test_a_shared_alternative_has_all_its_cases(declared, name, cases):
    shown = [step.goals_before for step in declared[name].steps if step.kind == "|"]
    assert any(all(f"case {case}\n" in goals for case in cases.split()) for goals in shown)


def test_number_types_are_given_beside_the_goal_and_only_where_it_hides_them(declared):
    step = declared["numerals"].steps[1]
    assert step.goals_before.endswith("⊢ 2 - 5 < 0")
    assert step.number_types == ("2 - 5 : Int",)
    assert declared["no_numerals"].steps[0].number_types == ()


def test_found_lemmas_belong_to_the_step_that_found_them(declared):
    assert [names(step.found) for step in declared["by_simp"].steps] == [
        [],
        ["List.append_nil"],
        ["divides_self", "List.length_reverse"],
    ]
    assert [each.own for each in declared["by_simp"].steps[2].found] == [True, False]
    assert names(declared["by_bare_grind"].steps[0].found) == ["common_self"]
    assert names(declared["by_grind"].steps[0].found) == []


def test_hypotheses_are_those_that_the_proof_term_uses(declared):
    assert declared["by_omega"].steps[1].hypotheses == ("ab", "a✝")
    assert declared["by_bare_grind"].steps[0].hypotheses == ("h",)


def test_a_step_has_the_definitions_beneath_its_goal(declared):
    assert names(declared["by_bare_grind"].steps[0].definitions) == ["Common", "Divides"]


def test_only_the_axioms_of_the_project_are_listed(declared):
    assert declared["on_the_oracle"].axioms == ("oracle",)
    assert declared["by_bare_grind"].axioms == ()
