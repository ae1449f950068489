import json
import random
import re
from itertools import combinations, product

import pytest

from proofmill.studies.logic.fol import jsonfol as fol
from proofmill.studies.logic.fol.countermodel import NONE_SMALL_ENOUGH
from proofmill.studies.logic.fol.notation.formulas import read_formula
from proofmill.studies.logic.fol.solver import Prover


def argue(*texts):
    *premises, conclusion = map(read_formula, texts)
    return fol.Argument(premises=premises, conclusion=conclusion)


def holds(formula, world, bound=None):
    """An evaluator that shares nothing with the prover."""
    domain, referents, facts = world
    bound = bound or {}

    def value(term):
        if isinstance(term, fol.Function):
            return referents[term.function, *map(value, term.args)]
        return bound[term.var] if isinstance(term, fol.Var) else referents[term.const]

    match formula:
        case fol.Atom():
            return (formula.predicate, *map(value, formula.args)) in facts
        case fol.Equals():
            return value(formula.terms[0]) == value(formula.terms[1])
        case fol.Quantified():
            cases = (holds(formula.formula, world, bound | {formula.variable: i}) for i in domain)
            return all(cases) if formula.quantifier == "forall" else any(cases)
        case fol.Not():
            return not holds(formula.operand, world, bound)
        case fol.Implies():
            return holds(formula.antecedent, world, bound) <= holds(
                formula.consequent, world, bound
            )
    truths = [holds(part, world, bound) for part in formula.operands]
    table = {fol.And: all(truths), fol.Or: any(truths), fol.Xor: sum(truths) == 1}
    return table.get(type(formula), sum(truths) != 1)


def assert_refutes(words, argument):
    """Rebuilds the world from the words that a user reads."""
    everyone = re.search(r"individuals?: (.*?)\. ", words)[1]
    people = [person.split(" = ") for person in everyone.split(", ")]
    listed = re.search(r"holds: (.*?)\. ", words)
    facts = set()
    for clause in listed[1].split("; ") if listed else ():
        if every := re.fullmatch(r"every case of (\w+)(?: but (.*))?", clause):
            # Of either arity that these tests use.
            cases = (case for n in (1, 2) for case in product([p[0] for p in people], repeat=n))
            false = {tuple(re.findall(r"\w+", each)) for each in (every[2] or "").split(")")}
            facts |= {(every[1], *case) for case in cases} - false
        else:
            facts.add(tuple(re.findall(r"\w+", clause)))
    referents = {name: p[0] for p in people for name in p}
    given = re.search(r"functions give: (.*?)\. ", words)
    for clause in given[1].split("; ") if given else ():
        *call, result = re.findall(r"\w+", clause)
        referents[tuple(call)] = result
    world = [p[0] for p in people], referents, facts
    assert all(holds(premise, world) for premise in argument.premises)
    assert not holds(argument.conclusion, world)
    return len(people)


def outcomes(argument, worlds):
    models = (world for world in worlds if all(holds(p, world) for p in argument.premises))
    return {holds(argument.conclusion, world) for world in models}


OUTCOMES = {
    "entailed": {True},
    "contradicted": {False},
    "undetermined": {True, False},
    "inconsistent": set(),
}


def random_formula(rng, atoms, terms=("a",), depth=3):
    kind = rng.choice(["atom", *"¬∀∃∀∃∧∨→↔⊕"]) if depth else "atom"
    if kind == "atom":
        return rng.choice(atoms).format(rng.choice(terms), rng.choice(terms))
    if kind in "∀∃":
        variable = rng.choice("xy")
        return f"{kind}{variable} ({random_formula(rng, atoms, (*terms, variable), depth - 1)})"
    left, right = (random_formula(rng, atoms, terms, depth - 1) for _ in range(2))
    return f"¬({left})" if kind == "¬" else f"({left}) {kind} ({right})"


def subsets(items):
    return [set(some) for size in range(len(items) + 1) for some in combinations(items, size)]


def test_monadic_arguments_are_decided_as_enumeration_decides_them():
    # Without equality, a monadic world is fixed by which kinds of individual it has.
    worlds = [
        (kinds, {"a": a}, {(predicate, kind) for kind in kinds for predicate in kind})
        for kinds in subsets(["", "F", "G", "FG"])
        for a in kinds
    ]
    rng, prover, seen = random.Random(1), Prover(), set()
    for _ in range(150):
        argument = argue(*(random_formula(rng, ["F({})", "G({})"]) for _ in range(3)))
        decision = prover.decide(argument)
        assert OUTCOMES[decision.verdict] == outcomes(argument, worlds)
        seen.add(decision.verdict)
        if decision.countermodel:
            sizes = [len(world[0]) for world in worlds if False in outcomes(argument, [world])]
            assert assert_refutes(decision.countermodel, argument) == min(sizes)
    assert seen == set(OUTCOMES)


def test_relations_and_equality_never_disagree_with_a_small_world():
    worlds = [
        (range(size), {"a": 0, "b": b}, facts)
        for size in (1, 2)
        for b in range(size)
        for facts in subsets(list(product("R", range(size), range(size))))
    ]
    rng, prover, atoms = random.Random(2), Prover(), ["R({}, {})", "R({}, {})", "{} = {}"]
    for _ in range(100):
        argument = argue(*(random_formula(rng, atoms, ("a", "b")) for _ in range(3)))
        decision = prover.decide(argument)
        assert outcomes(argument, worlds) <= OUTCOMES[decision.verdict]
        if False in OUTCOMES[decision.verdict]:
            assert_refutes(decision.countermodel, argument)


def test_function_terms_never_disagree_with_a_small_world():
    worlds = [
        (range(size), {"a": 0} | {("f", i): image for i, image in enumerate(images)}, facts)
        for size in (1, 2)
        for images in product(range(size), repeat=size)
        for facts in subsets(list(product("F", range(size))))
    ]
    rng, prover, atoms = random.Random(3), Prover(50_000), ["F({})", "F(f({}))", "f(f({})) = {}"]
    seen = set()
    for _ in range(60):
        argument = argue(*(random_formula(rng, atoms, depth=2) for _ in range(3)))
        decision = prover.decide(argument)
        seen.add(decision.verdict)
        if decision.verdict != "unknown":
            assert outcomes(argument, worlds) <= OUTCOMES[decision.verdict]
        if decision.countermodel:
            assert_refutes(decision.countermodel, argument)
    assert seen >= set(OUTCOMES)


def from_aac(text):
    text = re.sub(r"([A-Z])([a-z])(?!\):)", r"\1(\2)", text)
    text = text.replace("->", "→").replace("&", "∧").replace(" v ", " ∨ ")
    return re.sub(r"^\((E?)x\): (.*)", lambda m: f"{'∃' if m[1] else '∀'}x ({m[2]})", text)


def test_every_aac_scheme_and_its_flipped_twin(reference_data):
    lines = (reference_data / "aac/schemes.expected.jsonl").read_text("utf-8").splitlines()
    prover = Prover()
    assert len(lines) == 71
    for scheme in map(json.loads, lines):
        for conclusion, verdict in [("conclusion", "verdict"), ("flipped", "flipped_verdict")]:
            argument = argue(*map(from_aac, [*scheme["premises"], scheme[conclusion]]))
            decision = prover.decide(argument)
            assert decision.verdict == scheme[verdict], scheme["scheme_id"]
            if conclusion == "flipped":
                assert_refutes(decision.countermodel, argument)


def test_a_world_that_must_be_infinite_is_unknown_each_time_and_harms_nothing():
    order = ["∀x ∃y R(x, y)", "∀x ¬R(x, x)", "∀x ∀y ∀z (R(x, y) ∧ R(y, z) → R(x, z))"]
    for prover in (Prover(50_000), Prover(50_000)):
        assert prover.decide(argue(*order, "P")).verdict == "unknown"
        assert prover.decide(argue("P", "P")).verdict == "entailed"


@pytest.mark.parametrize("limit", [1, 20, 100, 300])
def test_running_out_at_any_step_is_no_crash(limit):
    decision = Prover(limit).decide(argue("∀x (F(x) → G(x))", "G(a)", "F(a)"))
    assert decision.verdict in ("unknown", "undetermined")


def test_a_countermodel_may_be_too_large_to_show():
    decision = Prover().decide(argue("R(a, b, c, d, e, f)", "P"))
    assert (decision.verdict, decision.countermodel) == ("undetermined", NONE_SMALL_ENOUGH)


def test_a_predicate_that_nearly_always_holds_is_told_by_its_exceptions():
    argument = argue("∀x ∀y (R(x, y) ⊕ (F(x) ∧ F(y)))", "F(a) ∧ ¬F(b) ∧ ¬F(c)", "R(a, a)")
    words = Prover().decide(argument).countermodel
    assert "Only this holds: every case of R but R(a, a); F(a)." in words
    assert_refutes(words, argument)


def test_a_remembered_result_is_worded_with_each_arguments_own_names():
    prover = Prover()
    assert "Only this holds: F(a)." in prover.decide(argue("F(a)", "G(a)")).countermodel
    assert "Only this holds: H(b)." in prover.decide(argue("H(b)", "F(b)")).countermodel


@pytest.mark.parametrize(
    ("texts", "verdict", "note"),
    [
        (["F(?x)", "F(x)"], "entailed", "x is a free variable"),
        (["F(?x)", "F(a)"], "undetermined", "x is a free variable"),
        (['∀x F("x")', "F(a)"], "undetermined", "x is a constant"),
        (["F(a)", "F(a, a)"], "undetermined", "F has 2 arities"),
        (["F(F)", "∃x F(x)"], "entailed", "F is both"),
        (["F(F(a))", "∃x F(x)"], "entailed", "F is both a predicate and a function"),
        (["F(f(f))", "F(f)"], "undetermined", "f is both a function and a constant"),
        (["F(f(a))", "F(f(a, a))"], "undetermined", "f has 2 arities, read as 2 functions"),
        (["P", "¬P", "Q"], "inconsistent", "contradict each other"),
    ],
)
def test_each_doubtful_reading_gives_a_note(texts, verdict, note):
    decision = Prover().decide(argue(*texts))
    assert decision.verdict == verdict
    assert len(decision.notes) == 1
    assert note in decision.notes[0]


@pytest.mark.parametrize("name", ["a) (assert false", "|", "true", "U", "p0", "\0", "雪;\n"])
def test_names_stay_names(name):
    odd = json.dumps(name)
    assert Prover().decide(argue(f"∀{odd} {odd}(?{odd})", f"{odd}({odd})")).verdict == "entailed"
    assert Prover().decide(argue("P", odd)).verdict == "undetermined"
