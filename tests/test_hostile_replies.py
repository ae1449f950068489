"""Degenerate replies, long enough that a quadratic reader would run into the test's timeout."""

import random
import unicodedata

import pytest

from proofmill.llm.responses.reasoning import split_reasoning
from proofmill.studies.exam.answers.reader import read_answer
from proofmill.studies.lean.evaluate.verdicts import mark_in
from proofmill.studies.logic.labels.reader import read_label

LENGTH = 300_000
MARKS = ["\u0301\u0323", "\uff9e\u0323\u0301", "\u0f73\u0301"]
PIECES = [
    *[" ", "\n", "*", '"', "(", "? ", ", ", "if ", "so ", "not ", "Question: why\n", "Answer"],
    *["1", "1、", "ア", "答え", "よって", "なら", "問題 ", "<s>", "<|channel|>", "analysis"],
]
MIXTURES = ["".join(random.Random(seed).sample(PIECES, 3)) for seed in range(8)]
READERS = {
    "reasoning": (lambda text: split_reasoning(text)[0], "</think>done", "done"),
    "labels": (read_label, ".\nAnswer: False", "False"),
    "digits": (lambda text: read_answer(text, 2), "。\n最終解答：12", "12"),
    "verdicts": (mark_in, ".\nVerdict: met", "met"),
}


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("marks", MARKS, ids=ascii)
def test_combining_marks_are_never_sorted_in_a_long_run(reader, marks, monkeypatch):
    usual = unicodedata.normalize

    def normalize(form, text):
        assert text.count(marks) < 50
        return usual(form, text)

    monkeypatch.setattr(unicodedata, "normalize", normalize)
    read, ending, expected = READERS[reader]
    assert read(f"Well{marks * 10_000}{ending}") == expected


@pytest.mark.slow
@pytest.mark.timeout(60)
@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("piece", [*MARKS, *PIECES, *MIXTURES], ids=ascii)
def test_a_reply_that_repeats_itself_is_read_to_its_end(reader, piece):
    read, ending, expected = READERS[reader]
    assert read(f"Let me see.\n{piece * (LENGTH // len(piece))}{ending}") == expected
