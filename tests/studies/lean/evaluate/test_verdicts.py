from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from proofmill.studies import lean
from proofmill.studies.lean.evaluate.tables import FAULTS
from proofmill.studies.lean.evaluate.verdicts import categories_in, mark_in, points_in
from proofmill.studies.lean.quoting import fenced


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Nothing is irrelevant.\nVerdict: correct", "correct"),
        ("Correct.", "correct"),
        ("**Final Verdict**: `Untranslated` and MISINFORMATION.", "misinformation untranslated"),
        ("Ｖｅｒｄｉｃｔ：ｃｏｒｒｅｃｔ", "correct"),
        ("## Verdict\r\n- insufficient\r\n- unnecessary", "insufficient unnecessary"),
        ('```json\n{"verdict": ["irrelevant"]}\n```', "irrelevant"),
        (r"Verdict: $\boxed{\text{correct}}$", "correct"),
        ("Verdict: correct\nOn reflection, no.\nVerdict: insufficient", "insufficient"),
        ("The verdict is unnecessary, because it describes the tactic.", "unnecessary"),
        ("Verdict: correct\n\nIt says all that is needed.", "correct"),
        ("Verdict: correct, unnecessary", None),
        ("Verdict: correct (though a little unnecessary)", None),
        ("Verdict: not correct", None),
        ("Verdict: incorrect", None),
        ("Verdict: no misinformation", None),
        ("Verdict: correct or irrelevant", None),
        ("Verdict: misinformation, verbose", None),
        ("Verdict: correct? Hardly.", None),
        ("There is no misinformation.", None),
        ("Verdict:", None),
        ("", None),
    ],
)
def test_step_verdicts(reply, expected):
    assert categories_in(reply) == (expected and expected.split())


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("It missed nothing. Verdict: Met.", "met"),
        ("Verdict: partially met", "partly"),
        ("missed", "missed"),
        ("Verdict: met\nIf the bound were absent, the verdict is missed.", "met"),
        ("Verdict: met\n\nThe key point:\nAnother.\nVerdict: missed", "met"),
        ("The key point:\nA bound.\nVerdict: missed", "missed"),
        ("Verdict: not met", None),
        ("Verdict: met, partly, missed", None),
        ("Verdict: correct", None),
    ],
)
def test_marks(reply, expected):
    assert mark_in(reply) == expected


@pytest.mark.parametrize("name", ["step", "point"])
def test_an_echo_of_the_prompt_is_no_verdict(name):
    prompt = Path(lean.__file__).with_name("prompts") / f"lean_judge_{name}.txt"
    text = prompt.read_text(encoding="utf-8")
    assert (categories_in(text), mark_in(text)) == (None, None)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.text(), st.lists(st.sampled_from(FAULTS), min_size=1))
def test_the_last_line_decides(reasons, faults):
    found = categories_in(f"{reasons}\nVerdict: {', '.join(faults)}")
    assert found == [fault for fault in FAULTS if fault in faults]


def test_only_a_list_gives_points():
    assert points_in("Points:\n- One.\n2) Two.\n- One.\n-1 < 0\nThat is all.") == ["One.", "Two."]
    assert points_in("I cannot.") == []


def test_a_text_cannot_close_its_fence():
    assert fenced("a\n```\nb") == "````\na\n```\nb\n````"
