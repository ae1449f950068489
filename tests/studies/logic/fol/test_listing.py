from random import Random

import pytest

from proofmill.studies.logic.fol.jsonfol import Malformed
from proofmill.studies.logic.fol.notation.formulas import show
from proofmill.studies.logic.fol.notation.listing import read_listing
from proofmill.studies.logic.fol.solver import Prover
from tests.support import notations

RULE, FACT, GOAL = "∀x (Cat(x) → Purrs(x))", "Cat(tom)", "Purrs(tom)"
WHOLE = f"Premises:\n{RULE}\n{FACT}\nConclusion:\n{GOAL}"


def shown(text):
    argument = read_listing(text)
    return [*map(show, argument.premises), show(argument.conclusion)]


def test_japanese_names_and_punctuation():
    rule = "∀x（ゴール・キーパー（x） → 褒める（x，ボー氏））。"
    text = f"翻訳：\n{rule}\n結論：\n褒める（アン・リー氏、ボー氏）"
    assert shown(text) == [
        "∀x (ゴール・キーパー(x) → 褒める(x, ボー氏))",
        "褒める(アン・リー氏, ボー氏)",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Sure.\r\n**Premises:**\r\n1. P → Q\r\n2) `P`\r\n\r\n**Conclusion:** Q\r\nThat is all!",
        "```text\n## Premises\n- P → Q ::: if so\n- P\n## Conclusion\n```\n```\nQ\n```",
        "Premise 1: P → Q\nPremise 2: P\n∴ Q",
        "Premises:\nIt rains.\nConclusion: It pours.\nPremises: P → Q\nP\nConclusion:\nQ",
        "Premises:\nP → Q\nP\nConclusion:\nQ\n\nPremises:\nR",
    ],
)
def test_layouts(text):
    assert shown(text) == ["P → Q", "P", "Q"]


LAYOUTS = [
    "\ufeffHere is the translation:\n(1) {0}\n(2) {1}\nTherefore, {2}",
    "**Premises (FOL)**:\n**P1:** {0}\n**Premise 2**: {1}\n---\n### Conclusion\nC: {2}",
    "前提：\n①{0}\n②{1}\n結論：{2}",
    "Premises:\n1.{0}\n2.{1}\nConclusion:\n∴ {2}",
    "Premises:\nRules:\n* {0}  // cats\n# what is known\n* {1}  % given\nConclusion:\n{2} # goal",
    "Premises:\n1. All cats purr.\n   {0}\n2. Tom is a cat.\n   {1}\nConclusion: Tom purrs.\n{2}",
    "TEXT:\tAll cats purr.\nFOL:\t{0}\nTEXT:\tTom is a cat.\nFOL:\t{1}\nConclusion:\nFOL: {2}",
    "formulas(assumptions).\n{0}\n{1}\nend_of_list.\nformulas(goals).\n{2}\nend_of_list.",
    "{0}, {1} ⊢ {2}",
    "{0}; {1} ∴ {2}",
    "1. {0}\n2. {1} / ∴ {2}",
    "Premises:\n{0}<br>\n{1}<br />\nConclusion:\n{2}",
    "Premises:\n1. {0}\n   (Every cat purrs.)\n2. {1}\n   (Tom is one)\nConclusion:\n{2}",
    "Premises:\n{0}\n{1}\nConclusion:\n{2}\n\nFinal answer: {2}",
    "Premises:\n{0}\n{1}\nConclusion:\n{2}\n\nOne common mistake is to infer Z(a).",
    "Premises:\n{0}\n{1}\nConclusion:\nAnswer\n{2}\n\nHere Purrs(x) means that x purrs.",
    "Premises:\n{0}\n{1}\nConclusion:\n{2}\n\nConclusion: The argument is valid.",
    "Premises:\n{0}\n{1}\nConclusion:\n{2}\n\nProof:\nFrom 1 and 2:\nZ(a) → Z(b)\n∴ {2}",
    "Premises:\n{0}\n{1}\nConclusion:\nZ(a)\n\nWait, that is wrong.\nConclusion:\n{2}",
    "Premises:\n{0}\n{1}\nConclusion:\nZ(a)\n\nRevised conclusion: {2}",
    "Premises:\n{0}\n{1}\nConclusion:\n{2}\n\nArgument: Z holds.\nPremises:\nZ\nConclusion:\nZ",
    "Premises:\n{0}\n{1}\nConclusion:\n{2}\nZ(x) ::: x is new\nTherefore, Z(a) follows.",
    "Predicates:\nZ(x) ::: x is new\nPremises:\n{0}\n{1}\nConclusion:\n{2}",
]


@pytest.mark.parametrize("layout", LAYOUTS, ids=range(len(LAYOUTS)))
def test_any_notation_in_any_layout(layout):
    rng = Random(layout)
    assert shown(layout.format(RULE, FACT, GOAL)) == [RULE, FACT, GOAL]
    for notation in notations.NOTATIONS.values():
        formulas = [notations.random_formula(rng) for _ in range(3)]
        texts = [notations.write(formula, notation, rng) for formula in formulas]
        assert shown(layout.format(*texts)) == [*map(show, formulas)], layout.format(*texts)


@pytest.mark.parametrize(
    "premises",
    [
        f"{RULE} (All cats purr)\n{FACT} — Tom is a cat.",
        f"{RULE}  [from sentence one]\n{FACT} (given)",
        f"All cats purr: {RULE}\n{FACT}: Tom is a cat",
        f"Every cat purrs. {RULE}\nTom is a cat. {FACT}",
        f"\\begin{{aligned}}\n1.\\ & {RULE} \\\\\n2.\\ & {FACT}\n\\end{{aligned}}",
        f"{RULE},\n{FACT};",
        f"∀x (Cat(x) →\n    Purrs(x))\n{FACT}",
        f"∀x\n(\nCat(x)\n→ Purrs(x)\n)\n{FACT}",
        f"1. ∀x. Cat(x)\n   → Purrs(x)\n2. {FACT}",
        "$$\n\\begin{aligned}\n& \\forall x (Cat(x) \\to Purrs(x)) \\\\\n"
        "& Cat(tom)\n\\end{aligned}\n$$",
    ],
)
def test_glosses_and_wrapped_lines(premises):
    assert shown(f"Premises:\n{premises}\nConclusion:\n{GOAL}") == [RULE, FACT, GOAL]


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("P -> Q\n- Q\nConclusion:\n- P", ["P → Q", "¬Q", "¬P"]),
        ("- P -> Q\n- -Q\nConclusion:\n- P", ["P → Q", "¬Q", "P"]),
        ("1. P → Q\nConclusion:\n- P", ["P → Q", "P"]),
    ],
)
def test_a_dash_is_a_bullet_or_a_negation(text, formulas):
    assert shown(text) == formulas


@pytest.mark.parametrize(
    "formulas",
    [
        ['"It rains" → Wet', "Wet"],
        ['"It rains" → Wet(tom)', '"It rains"', "Wet(tom)"],
        ["Owner(tom) = ada", "Owner(ada, tom)"],
    ],
)
def test_quoted_propositions_and_functions_named_like_a_relation_are_read(formulas):
    assert shown("\n".join([*formulas[:-1], "Conclusion:", formulas[-1]])) == formulas


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Cat(y) → Purrs(y)\n∴ P", "y"),
        ("Cat(X)\n∴ P", "X"),
        ("∀cat Cat(cat) → Purrs(cat)\n∴ P", "cat"),
        ("∃c Cat(c)\n∴ Purrs(owner(c))", "c"),
    ],
)
def test_an_unbound_variable_gets_a_note(text, name):
    [note] = Prover().decide(read_listing(text)).notes
    assert note.startswith(f"{name} is a free variable")


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (f"{WHOLE}\nCat(rex)", "line 6: a second conclusion"),
        (f"{WHOLE}\n\n∧ Cat(rex)", "line 7: a second conclusion"),
        (f"{WHOLE}\nConclusion:\nCat(rex)", "line 7: a second conclusion"),
        (f"{WHOLE}\nActually, the second premise is\n¬{FACT}", "line 7: this changes"),
        (f"{WHOLE}\nThe last line should be ¬{GOAL}.", "line 6: this changes"),
        (f"{WHOLE}\n\nPremises:\nCat(rex)", "line 8: this changes"),
        (f"{WHOLE} ∧", "line 5, column 13: expected a formula"),
        (f"{WHOLE} (unless it is asleep)", "line 5, column 12"),
        (f"{WHOLE} — or ¬{GOAL}", "line 5, column 12"),
        (f"{WHOLE}\n⇒ valid", "line 6: expected a formula, found 'valid'"),
        (f"Premises:\nCat(rex)\n{WHOLE}", "line 2: this formula is not among"),
        (f"Argument: One.\n{WHOLE}\nArgument: Two.\n{WHOLE}", "line 7: a second argument"),
        (f"{RULE}\nTom is a cat.\n∴ {GOAL}", "line 2, column 5"),
        (f"{RULE}\nIt is not true that: {FACT}\n∴ {GOAL}", "line 2, column 4"),
        (f"{RULE}\n# {FACT}\n∴ {GOAL}", "line 2, column 1"),
        (f'{RULE}\n"{FACT}"\n∴ {GOAL}', "line 2: this is quoted text"),
        (f"{RULE}\nTherefore {FACT}\nConclusion: {GOAL}", "line 2, column 1"),
        (f"{RULE}\nConclusion:\nThe negation of\n{GOAL}", "line 3, column 5"),
        (f"{RULE}\nConclusion:\nAnswer\nwe get {GOAL}", "line 3: expected a formula"),
        (f"{RULE}\nConclusion: Uncertain", "line 2: expected a formula"),
        (f"{RULE}\nConclusion: not true", "line 2: expected a formula"),
        ("1. P -> Q\nConclusion:\n- P", "line 3: this '-' may be a bullet"),
        (f"-{RULE}\n-{FACT}\n∴ {GOAL}", "line 1: this '-' may be a bullet"),
        (f"{WHOLE}\n\nor\n\nCat(rex)", "line 9: this changes"),
        (f"{WHOLE}\nImplicit assumption: Cat(rex)", "line 6: this changes"),
        (f"{WHOLE}\nFinal answer: ¬{GOAL}", "line 6: this changes"),
        (f"{WHOLE}\nThere is a mistake: ¬{FACT}", "line 6: this changes"),
        (f"{WHOLE}: False", "line 5, column 11"),
        (f"{WHOLE} (age > 2)", "line 5, column 12"),
        (f"{RULE}\n(unless it sleeps)\n∴ {GOAL}", "line 2, column 9"),
        (f"{RULE}\n- (Tom is a cat)\n∴ {GOAL}", "line 2, column 8"),
        (f"{RULE}\nNegated conclusion: ¬{GOAL}\n∴ {GOAL}", "line 2, column 9"),
        (f'{FACT}\n"Every cat purrs" → {RULE}\n∴ {GOAL}', "line 2: this opens with quoted"),
        (f"{FACT}\n∀x (Cat(x) = Purrs(x))\n∴ {GOAL}", "line 2, column 12: expected a connective"),
        (f"Both({FACT}, {GOAL})\n∴ {GOAL}", "line 1, column 21: expected ',' or ')', found '('"),
    ],
    ids=lambda value: value[-24:],
)
def test_text_that_bears_on_the_argument_is_never_dropped(text, fault):
    with pytest.raises(Malformed) as raised:
        read_listing(text)
    assert str(raised.value).startswith(fault)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("Premises:\n1. F(x) + G\nConclusion: G", "line 2, column 9: expected a connective"),
        ("(P ∧ Q\nR\n∴ R", "line 1, column 7: expected a connective or ')', found the end"),
        ("(P ∧\nR\n∴ R", "line 1, column 5: expected a formula, found the end"),
        ("P ∧\n  Q R\n∴ R", "line 2, column 5: expected a connective or the end, found 'R'"),
        ("$\\text{P} \\land )$\n∴ R", "line 1, column 17: expected a formula"),
        ("Premises:\nP\nConclusion: (P", "line 3, column 15: expected a connective or ')'"),
        ("Premises:\nP\nConclusion:\n", "line 3: no formula follows"),
        ("Premises:\nP", "no argument found"),
        pytest.param("P ∧ Q\n" * 20_000 + "∴ P", "the formulas have over", id="long"),
    ],
)
def test_faults_name_their_place(text, fault):
    with pytest.raises(Malformed) as raised:
        read_listing(text)
    assert str(raised.value).startswith(fault)
