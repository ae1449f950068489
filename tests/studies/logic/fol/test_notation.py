import json
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofmill.studies.logic.fol import jsonfol as fol
from proofmill.studies.logic.fol.notation.formulas import read_formula, show
from proofmill.studies.logic.fol.solver import Prover
from tests.support import notations

names = st.sampled_from(
    ["x", "y", "xy", "a-b.c", "a.", '"', "?", "not", "and", "all", "True", "Ｐ", "Fx"]
) | st.text(min_size=1, max_size=4)
terms = st.recursive(
    st.builds(fol.Var, var=names) | st.builds(fol.Const, const=names),
    lambda inner: st.builds(
        lambda f, args: fol.Function(function=f, args=args),
        names,
        st.lists(inner, min_size=1, max_size=2),
    ),
    max_leaves=2,
)
formulas = st.recursive(
    st.builds(lambda p, args: fol.Atom(predicate=p, args=args), names, st.lists(terms, max_size=3))
    | st.tuples(terms, terms).map(lambda pair: fol.Equals(terms=pair)),
    lambda inner: st.one_of(
        inner.map(lambda f: fol.Not(operand=f)),
        st.builds(
            lambda kind, parts: kind(operands=parts),
            st.sampled_from([fol.And, fol.Or, fol.Iff, fol.Xor]),
            st.tuples(inner, inner),
        ),
        st.builds(lambda a, b: fol.Implies(antecedent=a, consequent=b), inner, inner),
        st.builds(
            lambda q, v, f: fol.Quantified(quantifier=q, variable=v, formula=f),
            st.sampled_from(["forall", "exists"]),
            names,
            inner,
        ),
    ),
    max_leaves=8,
)


@given(formulas)
def test_what_is_shown_is_printable_and_reads_back(formula):
    assert show(formula).isprintable()
    assert read_formula(show(formula)) == formula


@pytest.mark.parametrize("name", notations.NOTATIONS)
def test_random_formulas_read_back_from_every_notation(name):
    rng = Random(name)
    for _ in range(60):
        formula = notations.random_formula(rng)
        text = notations.write(formula, notations.NOTATIONS[name], rng)
        assert read_formula(text) == formula, text
        if "\\" not in text:
            assert read_formula(text.translate(notations.FULL_WIDTH)) == formula, text


@given(st.text('∀∃¬∧∨⊕→↔()=≠,?"\\ xF.:!-[]', max_size=12))
def test_any_text_is_read_or_refused_with_a_column(text):
    try:
        formula = read_formula(text)
    except fol.Malformed as fault:
        assert 1 <= int(fault.path.removeprefix("column ")) <= len(text) + 1
    else:
        assert read_formula(show(formula)) == formula


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("¬A ∧ B ∧ C ∨ D → E ⟷ F", "(((¬A ∧ B ∧ C) ∨ D) → E) ↔ F"),
        ("A → B → C", "A → (B → C)"),
        ("A ∨ B ⊕ C ∨ D", "((A ∨ B) ⊕ C) ∨ D"),
        ("∀x∃y(F(x,y)→x≠Świątek)", "∀x ∃y (F(x, y) → ¬(x = Świątek))"),
    ],
)
def test_precedence(text, shown):
    assert show(read_formula(text)) == shown


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("∀x F(x) → G(x)", "∀x F(x) → G(?x)"),
        ("∀x. F(x) → G(x)", "∀x (F(x) → G(x))"),
        ("∀x. (F(x) ∧ G(x)) → H(x)", "∀x ((F(x) ∧ G(x)) → H(x))"),
        ("(∃x. F(x) ∧ G(x)) → P", "∃x (F(x) ∧ G(x)) → P"),
        ("¬∃x: F(x) ∧ G(x)", "¬∃x (F(x) ∧ G(x))"),
        ("∀x. ∀y. R(x, y) → F(x)", "∀x ∀y (R(x, y) → F(x))"),
        ("∀x ∃y. F(x) → R(x, y)", "∀x ∃y (F(x) → R(x, y))"),
        ("exists x. (F(x)) -> all x. (G(x))", "∃x F(x) → ∀x G(x)"),
        ("-exists x. (F(x) & G(x)) & P", "¬∃x (F(x) ∧ G(x)) ∧ P"),
        ("exists x. F(x) & exists y. G(y)", "∃x F(x) ∧ ∃y G(y)"),
        ("∀x.F(x)", "∀x F(x)"),
        ("∀x∃yR(x,y)", "∀x ∃y R(x, y)"),
        ("∀xy R(x, y)", "∀x ∀y R(x, y)"),
        ("∃ab R(a, b)", "∃a ∃b R(a, b)"),
        ("∀xs F(xs)", "∀xs F(xs)"),
        ("∀(x, y) R(x, y)", "∀x ∀y R(x, y)"),
        ("exists x y R(x, y)", "∃x ∃y R(x, y)"),
        ("all cat, dog (R(cat, dog))", "∀cat ∀dog R(cat, dog)"),
        ("∀x p(x)", "∀x p(x)"),
        ("∀x f(g(x)) = x", "∀x (f(g(x)) = x)"),
        ("∀y ∃x y = x", "∀y ∃x (y = x)"),
        ("∄x F(x)", "¬∃x F(x)"),
        (r"\not\exists x F(x)", "¬∃x F(x)"),
        ("∃x s.t. F(x) • G(x)", "∃x (F(x) ∧ G(x))"),
        ("∀y (F(y) → Dry)", '∀y (F(y) → "Dry")'),
        (r"\forall x_{1} F(x_{1})", "∀x_1 F(x_1)"),
    ],
)
def test_quantifiers_and_their_reach(text, shown):
    assert show(read_formula(text)) == shown


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("ada = bo.", "ada = bo"),
        ("P->Q", "P → Q"),
        ("well-fed(St.Ives, U.S., 4.5m, O'Neil)", 'well-fed(St.Ives, "U.S.", 4.5m, O\'Neil)'),
        ("Born('Ada King', “St Ives”)", 'Born("Ada King", "St Ives")'),
        ("Exists(all) v and(v)", "Exists(all) ∨ and(?v)"),
        ("notable(ada) ∧ not_tall(ada)", "notable(ada) ∧ not_tall(ada)"),
        ("Not(Tall(ada))", "¬Tall(ada)"),
    ],
)
def test_names(text, shown):
    assert show(read_formula(text)) == shown


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("∃!x F(x)", "∃x (F(x) ∧ ∀y (F(y) → y = x))"),
        ("∃!x R(x, u1)", "∃x (R(x, u1) ∧ ∀y (R(y, u1) → y = x))"),
        (r"P \to \bot", "¬P"),
        ("P & Q -> False", "¬(P ∧ Q)"),
        ("⊤ → P", "P"),
    ],
)
def test_abbreviations_mean_what_they_stand_for(text, meaning):
    claim = fol.Iff(operands=(read_formula(text), read_formula(meaning)))
    assert Prover().decide(fol.Argument(premises=(), conclusion=claim)).verdict == "entailed"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("F(a))", "column 5: expected a connective or the end"),
        ("F(a) ∧", "column 7: expected a formula, found the end"),
        ("F(a b)", "column 5: expected ',' or '.', found 'b'"),
        ("F(a,)", "column 5: expected a name, found '.'"),
        ("(F(a), G(a))", "column 6: expected a connective or '.', found ','"),
        ("[P ∧ Q)", "column 7: expected a connective or ']'"),
        ("∀¬P", "column 2: expected a variable, found '¬'"),
        ("?x ∧ P", "column 4: expected '=', found '∧'"),
        ('F("a)', "column 3: expected a quoted name"),
        ("Age(a) > 9", "column 8: expected a connective or the end, found '>'"),
        ("∀x ∈ Cats F(x)", "column 4: expected a formula"),
        ("∀x:Cat (Purrs(x))", "column 14: expected ',' or"),
        ("Implies(F(a), G(a))", "column 10: expected ',' or"),
        ("∀x∃y (Lxy → P)", r"column 7: write the terms of Lxy in brackets: L\(x, y\)"),
        ("F(a) = True", "column 6: expected a connective"),
        ("All cats purr", "column 5: expected a connective or the end, found 'cats'"),
        ("All cats (mostly)", "column 5: expected a connective or the end, found 'cats'"),
        ("∃x. F(x) → P", "column 3: it is unclear how far"),
        ("¬∃x. F(x) ∧ P", "column 4: it is unclear how far"),
        (r"\forall x~F(x)", "column 10: in LaTeX, ~ is a space"),
        ("F(" * 64 + "a" + ")" * 64, "nested"),
        ("∀" + "x," * 5_000 + "y P", "nested"),
        ("(" * 5_000, "nested"),
        ("A → " * 2_000, "nested"),
        ("A ⊕ " * 2_000 + "A", "nested"),
        ("A" * 30_000, "shorten"),
    ],
    ids=lambda value: value[:20],
)
def test_faults(text, message):
    with pytest.raises(fol.Malformed, match=message):
        read_formula(text)


@pytest.mark.parametrize("wrap", ["¬{}", "P ∧ Q ∧ ({})", "∀x. (P → {})", "(∀x)[{}]"])
def test_the_deepest_formula_that_is_read_is_valid_jsonfol(wrap):
    text = "F(f(a))"
    with pytest.raises(fol.Malformed, match="nested"):
        while formula := read_formula(text):
            text = wrap.format(text)
    data = json.loads(fol.Argument(premises=(), conclusion=formula).to_json())
    assert fol.parse_argument(data).conclusion == formula
    assert text.count(wrap[0]) >= fol.MAX_DEPTH // 2 - 1


def test_folio_is_read_but_for_its_five_misprinted_records(reference_data):
    unread = set()
    lines = (reference_data / "folio/folio-validation.jsonl").read_text("utf-8").splitlines()
    for number, record in enumerate(map(json.loads, lines), start=1):
        for text in [*record["premises-FOL"], record["conclusion-FOL"]]:
            try:
                read_formula(text)
            except fol.Malformed:
                unread.add(number)
    assert unread == {3, 88, 109, 110, 111}
