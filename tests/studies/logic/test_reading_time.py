"""The readers of formulas take linear time, whatever the text.

Calls are counted, not seconds. Work inside one call, as in a regular expression, shows at the
largest size that is read: there quadratic time takes many minutes, and meets the timeout.
"""

import sys
from contextlib import suppress
from random import Random

import pytest

from proofmill.studies.logic.faults.locator import Locator
from proofmill.studies.logic.fol import extraction
from proofmill.studies.logic.fol.jsonfol import Argument, Atom, Malformed
from proofmill.studies.logic.fol.notation import formulas as notation
from proofmill.studies.logic.fol.notation.layout import read_lines
from proofmill.studies.logic.fol.notation.listing import read_listing

MARKS = "\u0301\u0316"  # Normalisation sorts these, as their combining classes differ.
RUNS = [
    *(MARKS, f"a{MARKS}", " ", "a", "1", "(", "¬", "-", ".", ",", '"', "\\", "#", "*", "{", "_"),
    *("a ", "a.", "a-", "x,", "f(", "∀x", "∀x. ", "∃!x ", "all x ", "P ∧ ", "P → ", "P ⊕ ", " (a"),
    *(r"\text{", r"a\_", "a_{", '\\"', "should be ", '{"', '{"premises":[', '{"not":', "[", "⊢"),
]
LINES = [
    *("P\n", "P ∧\n", "- P\n", "1. All cats purr.\n", "Premises:\n", "∴ P\n", "Therefore\n"),
    *("Wait.\n∴ F(a)\nWait.\n∴ F(b)\n", "Argument: a\n∴ P\n", "∃!x F(x) ∧ ", "F(a), "),
    '{"predicate": "P", "args": [{"function": "f", "args": [{"var": "x"}]}]},',
]
PLACES = {
    "formula": (notation.read_formula, "∀x. F(x) → {}G(x)"),
    "premise": (read_listing, "Premises:\n{}P\n∴ P"),
    "sequent": (read_listing, "{}P ⊢ P"),
    "conclusion": (read_listing, "P\nConclusion:\nF({}a)"),
    "remark": (read_listing, "P\nConclusion:\nP\n{}P\n∴ P"),
    "json": (extraction.find_argument, '{{"premises": [{}1], "conclusion": 1}}'),
    "json name": (
        extraction.find_argument,
        '{{"premises": [], "conclusion": {{"predicate": "a{}", "args": []}}}}',
    ),
}


def mixtures(count):
    rng = Random(5)
    return ["".join(rng.choices(RUNS + LINES, k=3)) for _ in range(count)]


def read(place, piece, length):
    reader, template = PLACES[place]
    with suppress(Malformed):
        reader(template.format(piece * (length // len(piece))))


def calls(*arguments):
    count = 0

    def tally(*_):
        nonlocal count
        count += 1

    sys.setprofile(tally)
    try:
        read(*arguments)
    finally:
        sys.setprofile(None)
    return count


@pytest.mark.slow
@pytest.mark.parametrize("place", PLACES)
def test_four_times_the_text_takes_at_most_five_times_the_calls(place):
    for piece in RUNS + LINES + mixtures(20):
        length = 100 * len(piece)
        read(place, piece, length)  # The parser and its lexers are built on first use.
        assert calls(place, piece, 4 * length) <= 5 * calls(place, piece, length), piece


@pytest.mark.slow
@pytest.mark.timeout(240)
@pytest.mark.parametrize("place", ["formula", "premise", "remark", "json"])
def test_the_longest_runs_are_read_or_refused(place):
    limit = notation.MAX_CHARACTERS if place == "formula" else extraction.MAX_CHARACTERS
    for piece in RUNS:
        read(place, piece, limit - 100)
    with pytest.raises(Malformed, match="shorten"):
        PLACES[place][0](" " * (limit + 1))


@pytest.mark.slow
@pytest.mark.timeout(60)
def test_a_name_of_a_million_combining_marks_is_kept_and_aligned():
    name = "Cat" + MARKS * 499_000
    assert [line.text for line in read_lines(name)] == [name]
    answer, gold = (
        Argument(premises=(), conclusion=Atom(predicate=each, args=())) for each in (name, "Cat")
    )
    assert Locator().faults(extraction.find_argument(answer.to_json()), gold) == []
