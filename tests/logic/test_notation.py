import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofmill.logic import jsonfol as fol
from proofmill.logic.notation import read_formula, show

names = st.sampled_from(["x", "y", "a-b.c", '"', "?"]) | st.text(min_size=1, max_size=4)
terms = st.builds(fol.Var, var=names) | st.builds(fol.Const, const=names)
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


@given(st.text('∀∃¬∧∨⊕→↔()=≠,?"\\ xF', max_size=12))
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


def test_a_name_outside_its_quantifier_is_a_constant():
    formula = read_formula("∀x F(x) → G(x)")
    assert formula.antecedent.formula.args == (fol.Var(var="x"),)
    assert formula.consequent.args == (fol.Const(const="x"),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("F(a))", "column 5: expected a connective or the end"),
        ("F(a) ∧", "column 7: expected a formula, found the end"),
        ("F(g(a))", "column 4: expected ',' or"),
        ("(" * 5_000, "nested"),
        ("A → " * 2_000, "nested"),
        ("A ⊕ " * 2_000 + "A", "nested"),
        ("A" * 30_000, "shorten"),
    ],
    ids=range(7),
)
def test_faults(text, message):
    with pytest.raises(fol.Malformed, match=message):
        read_formula(text)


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
