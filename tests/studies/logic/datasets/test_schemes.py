import re
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from proofmill.studies.logic.datasets.aac.config import read_form
from proofmill.studies.logic.datasets.aac.schemes import SCHEMES
from proofmill.studies.logic.datasets.aac.statements import follows, gold_formulas
from proofmill.studies.logic.fol.jsonfol import Argument
from proofmill.studies.logic.fol.solver import Prover
from tests.support.samples import read_lines

STATEMENTS = [each for s in SCHEMES.values() for each in (*s.premises, s.conclusion, s.flipped)]


def statement(written):
    return read_form(re.sub("[F-J]|a", r"${\g<0>}", written))


def test_schemes_are_those_of_the_corpus(reference_data):
    expected = read_lines(reference_data / "aac/schemes.expected.jsonl")
    assert list(SCHEMES) == [row["scheme_id"] for row in expected]
    for row in expected:
        scheme = SCHEMES[row["scheme_id"]]
        assert (scheme.schema, scheme.variant) == (row["base_scheme_group"], row["scheme_variant"])
        assert list(scheme.premises) == [statement(premise) for premise in row["premises"]]
        assert scheme.conclusion == statement(row["conclusion"])
        assert scheme.flipped == statement(row["flipped"])
        assert (scheme.term_group == "two_term") == row["two_term"]


def test_term_groups():
    groups = Counter(scheme.term_group for scheme in SCHEMES.values())
    assert groups == {"two_term": 10, "one_term": 13, None: 48}


@given(st.lists(st.sampled_from(STATEMENTS), max_size=5), st.sampled_from(STATEMENTS))
def test_the_truth_table_agrees_with_the_solver(premises, conclusion):
    premises = premises or [conclusion]
    formulas = gold_formulas(premises, conclusion, {letter: letter for letter in "FGHIJa"})
    verdict = Prover().decide(Argument.model_validate_json(formulas)).verdict
    assert follows(premises, conclusion) == (verdict in ("entailed", "inconsistent"))
