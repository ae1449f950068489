import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofmill.reading.unicode import MAX_MARKS, normalize
from proofmill.reading.values import composed, folded

FORMS = st.sampled_from(["NFC", "NFD", "NFKC", "NFKD"])
WORDS = st.text("e\u0301\u0323ｶﾞて\u3099①∈\u0338\u1100\u1161 ", max_size=MAX_MARKS)


@given(FORMS, st.lists(WORDS))
def test_text_without_a_long_run_of_marks_is_normalised_as_usual(form, words):
    text = " ".join(words)
    assert normalize(form, text) == unicodedata.normalize(form, text)


@pytest.fixture
def lengths(monkeypatch):
    """The length of each text that is handed to the quadratic normaliser."""
    seen, usual = [], unicodedata.normalize
    monkeypatch.setattr(
        unicodedata, "normalize", lambda form, text: seen.append(len(text)) or usual(form, text)
    )
    return seen


def test_no_kind_of_mark_is_sorted_in_a_long_run(lengths):
    characters = map(chr, range(sys.maxunicode + 1))
    candidates = [c for c in characters if unicodedata.combining(c) or unicodedata.decomposition(c)]
    marks = [c for c in candidates if unicodedata.combining(unicodedata.normalize("NFKD", c)[0])]
    for mark in marks:
        normalize("NFKC", f"{mark}\u0323" * MAX_MARKS)
    assert max(lengths) == MAX_MARKS


@pytest.mark.parametrize("read", [folded, composed])
def test_values_keep_every_mark_of_a_long_run(read, lengths):
    assert len(read("q" + "\u0301\u0323" * 5_000)) == 10_001
    assert max(lengths) <= MAX_MARKS + 1
