"""Fault location: planted faults over every scheme, and the cases that define its behaviour."""

from collections import Counter
from dataclasses import astuple
from random import Random

import pytest

from proofmill.studies.logic.faults.locator import Locator
from proofmill.studies.logic.fol.jsonfol import Argument, parse_argument
from proofmill.studies.logic.fol.notation.formulas import read_formula
from tests.support import planting

pytestmark = pytest.mark.slow

LOCATOR = Locator()
BARBARA = (
    '∀x ("pupil of Zeno"(x) → "reader of Ann"(x)); "pupil of Zeno"(Cleo); "reader of Ann"(Cleo)'
)
PETS = "∀x (Cat(x) → Pet(x)); Cat(rex); Pet(rex)"


@pytest.fixture(scope="module")
def golds():
    return planting.golds(per_scheme=2)


def argument(text):
    *premises, conclusion = map(read_formula, text.split(";"))
    return Argument(premises=premises, conclusion=conclusion)


def faults(answer, gold):
    found = LOCATOR.faults(argument(answer), argument(gold))
    return found and [astuple(fault)[1:] for fault in found]


@pytest.mark.parametrize("style", planting.STYLES)
def test_planted_faults_get_their_place_and_kind(golds, style):
    rng, planted, located = Random(3), Counter(), Counter()
    for gold in golds:
        for kind in planting.KINDS:
            if not (result := planting.plant(gold, kind, rng)):
                continue
            sentences, faulty = result
            answer = planting.disguised(sentences, style, rng)
            premise = next((n for n, p in enumerate(answer["premises"], 1) if p is faulty), None)
            found = LOCATOR.faults(parse_argument(answer), parse_argument(gold))
            wanted = ("premise" if premise else "conclusion", premise, kind)
            planted[kind] += 1
            located[kind] += [(f.place, f.premise, f.kind) for f in found] == [wanted]
    print(style, {kind: f"{located[kind]}/{planted[kind]}" for kind in planted})
    assert min(planted[kind] for kind in planting.KINDS) > 50
    assert located.total() >= 0.95 * planted.total()
    if style == "recognisable":
        assert all(located[kind] >= 0.95 * planted[kind] for kind in planted)


@pytest.mark.parametrize("style", planting.STYLES)
def test_equivalent_rewritings_have_no_fault(golds, style):
    rng = Random(4)
    for gold in golds:
        sentences = [planting.rewritten(each, rng) for each in planting.sentences_of(gold)]
        answer = planting.disguised(sentences, style, rng)
        assert LOCATOR.faults(parse_argument(answer), parse_argument(gold)) == [], answer


@pytest.mark.parametrize(
    ("answer", "gold"),
    [
        ("∀y (pupil(y, zeno) → reads(y, ann)); pupil(cleo, zeno); reads(cleo, ann)", BARBARA),
        ("∀y (taught(zeno, y) → R(y)); taught(zeno, cleo); R(cleo)", BARBARA),
        ("∀x (Cat(x) → Pet(x)) ∧ Cat(rex); Pet(rex)", PETS),
        ("Cat(rex); ∀x (Cat(x) → Pet(x)); Cat(rex); Pet(rex)", PETS),
        ("∀x (P(x) → R(x)); Q(c); ∀x (Q(x) → R(x)); R(c)", "∀x (F(x) ∨ G(x) → H(x)); F(a); H(a)"),
        ("∀u ∃v L(u, v); ¬∀v ¬L(c, v)", "∀x ∃y Likes(x, y); ∃y Likes(ann, y)"),
    ],
)
def test_other_ways_to_say_it_are_faithful(answer, gold):
    assert faults(answer, gold) == []


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        (
            "cat(r); ∀y (cat(y) → ¬pet(y)); pet(r)",
            (2, "premises[1].formula.then", "negation", "Pet(x)", "¬Pet(x)"),
        ),
        (
            "∀x (Cat(x) → Pet(x)) ∧ ¬Cat(rex); Pet(rex)",
            (1, "premises[0].and[1]", "negation", "Cat(rex)", "¬Cat(rex)"),
        ),
        (
            "Cat(?x) → Pet(?x); Cat(rex); Pet(rex)",
            (1, "premises[0]", "quantifier", "∀x (Cat(x) → Pet(x))", "Cat(x) → Pet(x)"),
        ),
        ("∀x (Cat(x) → Pet(x)); Pet(rex)", (None, "premises", "missing", "Cat(rex)", None)),
        (f"Old(rex); {PETS}", (1, "premises[0]", "extra", None, "Old(rex)")),
        (
            "∀x (Cat(x) → Pet(x)); Cat(rex); notPet(rex)",
            (None, "conclusion", "symbol", "Pet(rex)", "notPet(rex)"),
        ),
        (
            "∀x (Cat(x) → Pet(x)); Cat(rex); ∃x (Cat(x) ∧ ¬Pet(x))",
            (None, "conclusion", "other", "Pet(rex)", "∃x (Cat(x) ∧ ¬Pet(x))"),
        ),
    ],
)
def test_a_fault_names_its_place(answer, fault):
    assert faults(answer, PETS) == [fault]


def test_only_opaque_names_can_explain_swapped_directions_away():
    gold = "∀x (Cat(x) → ¬Dog(x)); ∀x (Dog(x) → Pet(x))"
    swapped = "∀x ({0}(x) → ¬{1}(x)); ∀x ({1}(x) → {2}(x))"
    assert faults(swapped.format("Q", "P", "R"), gold) == []
    assert faults(swapped.format("dog", "cat", "pet"), gold)
    both = "∀x (Cat(x) → Pet(x)); ∀x (¬Pet(x) → ¬Cat(x))"
    found = faults("∀x (pet(x) → cat(x)); ∀x (¬cat(x) → ¬pet(x))", both)
    assert [fault[2] for fault in found] == ["direction", "direction"]


def test_no_name_stands_for_a_negation():
    found = faults("∀x (P(x) → Q(x)); P(c); Q(c)", "∀x (¬Cat(x) → Pet(x)); ¬Cat(rex); Pet(rex)")
    assert [fault[2] for fault in found] == ["negation", "negation"]


def test_what_is_past_the_bounds_is_not_judged():
    assert faults(" ∧ ".join(["Cat(rex)"] * 61), PETS) is None
    assert faults("; ".join(["Cat(rex)"] * 402), PETS) is None


def test_an_answer_that_needs_too_many_proofs_is_not_judged_whatever_came_before():
    # So long a conjunction is false in every sample world, which leaves each edit to Z3.
    answer, gold = (" ∧ ".join(f"P{n}({name})" for n in range(28)) for name in "ab")
    hard = (f"{answer}; R(a, b); S(a)", f"{gold}; R(a, b); S(a)")
    assert [faults(*hard) for _ in range(3)] == [None] * 3


def test_too_many_alignments_of_a_long_answer_are_not_ranked():
    def sentences(letter, copies):
        body = " ∨ ".join(f"{letter}{n}(x, y)" for n in range(7))
        return "; ".join([f"∀x ∀y ∀z ∀u ({body})"] * copies)

    assert faults(sentences("P", 20), sentences("Q", 20)) == []
    assert faults(sentences("P", 4), sentences("Q", 4)) is None


def test_too_many_edits_are_not_tried():
    def chains(op, count):
        bodies = (f" {op} ".join(f"P{n + k}(x, u)" for k in range(6)) for n in range(count))
        return "; ".join(f"∀x ∀y ∃z ∃u (R(y, z) → ({body}))" for body in bodies)

    assert [fault[2] for fault in faults(chains("∧", 2), chains("∨", 2))] == ["connective"] * 2
    assert faults(chains("∧", 30), chains("∨", 30)) is None


@pytest.mark.parametrize(
    ("premise", "expected"),
    [
        ("∀y ¬¬Loves(motherOf(y), y)", []),
        ("∀x Loves(x, mother(x))", [("direction", "Loves(mother(x), x)", "Loves(x, mother(x))")]),
        ("∀x Loves(x, x)", [("symbol", "Loves(mother(x), x)", "Loves(x, x)")]),
        (
            "Loves(mother(ann), ann)",
            [("quantifier", "∀x Loves(mother(x), x)", "Loves(mother(ann), ann)")],
        ),
    ],
)
def test_faults_are_found_among_function_terms(premise, expected):
    found = faults(f"{premise}; Calm(ann)", "∀x Loves(mother(x), x); Calm(ann)")
    assert [fault[2:] for fault in found] == expected
