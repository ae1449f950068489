"""Fault location in generated problems, which have too many names to try every alignment."""

import json
from random import Random

import pytest

from proofmill.studies.logic.faults.locator import Locator
from proofmill.studies.logic.fol.extraction import find_argument
from proofmill.studies.logic.fol.jsonfol import parse_argument
from proofmill.studies.logic.fol.notation.formulas import read_formula, show
from proofmill.studies.logic.fol.notation.listing import read_listing, write_listing
from tests.support import long_translations as long


@pytest.fixture(scope="module")
def golds():
    return long.golds([1, 3, 6, 9, 13, 20], per_depth=1)


def faults(answer, gold):
    return Locator().faults(parse_argument(answer), parse_argument(gold))


@pytest.mark.parametrize("spelling", long.SPELLINGS)
def test_a_faithful_translation_is_found_faithful(golds, spelling):
    rng = Random(1)
    for gold in golds:
        assert faults(long.translation(gold, spelling, rng)[0], gold) == []


@pytest.mark.parametrize("spelling", long.SPELLINGS)
def test_planted_faults_are_named_at_their_terms(golds, spelling):
    rng, located = Random(2), []
    for number, gold in enumerate(golds):
        answer, planted = long.translation(gold, spelling, rng, faults=1 + number % 3)
        found = faults(answer, gold)
        assert 0 < len(found) <= len(planted)
        located += [long.is_at_term(each, found) for each in planted]
    # Opaque names can leave two explanations with as few edits.
    assert sum(located) >= (0.7 if spelling == "opaque" else 0.8) * len(located)


def test_merged_premises_with_opaque_names_are_faithful(golds):
    first, second, *rest = golds[3]["premises"]
    merged = golds[3] | {"premises": [{"and": [first, second]}, *rest]}
    assert faults(long.respelt(merged, "opaque", Random(0)), golds[3]) == []


def test_katakana_names_are_recognised_by_their_sound():
    def argument(text):
        *premises, conclusion = (read_formula(each) for each in text.split(";"))
        return {"premises": premises, "conclusion": conclusion}

    gold = argument("∀x (varikorn(x) → satofet(x)); rains")
    assert faults(argument("∀x (ヴァリコーン(x) → サトフェット(x)); 雨"), gold) == []
    [fault] = faults(argument("∀x (サトフェット(x) → ヴァリコーン(x)); 雨"), gold)
    assert fault.kind == "direction"


def test_the_largest_translation_is_read_in_both_notations(golds):
    longest = sorted(golds[-1]["premises"], key=lambda each: -len(str(each)))[:3] * 67
    answer = long.respelt(golds[-1] | {"premises": longest}, "opaque", Random(0))
    argument = parse_argument(answer)
    assert find_argument(json.dumps(answer, indent=2)) == argument
    listing = write_listing(map(show, argument.premises), show(argument.conclusion))
    assert read_listing(listing.translate(str.maketrans("(),:", "（），："))) == argument
