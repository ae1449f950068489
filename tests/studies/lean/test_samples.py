"""The built-in sample proofs, their key points, and the library of examples."""

import json
import re
import tomllib
from collections import Counter

import pytest

from proofmill.reading.sources import SourceFile
from proofmill.studies.lean.extract.extraction import extract_file
from proofmill.studies.lean.translate.examples import FALLBACK, Library
from tests.support.library_states import CORE, refreshed

SAMPLES = CORE.parents[2] / "samples"
LIBRARY = sorted(CORE.parent.glob("*.toml"))
ENTRIES = [entry for path in LIBRARY for entry in tomllib.loads(path.read_text("utf-8"))["tactic"]]
KINDS = Counter(kind for entry in ENTRIES for kind in entry["kinds"])
LEAN_TALK = re.compile(r"[`⊢⟨_]|:=|=>|\b(?:tactic|goal|hypothesis|Lean|[A-Z]\w+\.\w+)s?\b")


@pytest.fixture(scope="module")
def samples(lean):
    files = [SourceFile(path, path.name) for path in sorted(SAMPLES.glob("*.lean"))]
    return [theorem for file in files for theorem in extract_file(file)]


@pytest.mark.slow
def test_lean_accepts_every_sample(samples):
    assert len(samples) >= 12
    assert {each.id: each.message for each in samples if each.status != "ok"} == {}
    assert all(each.steps for each in samples)


@pytest.mark.slow
def test_the_samples_argue_as_textbooks_do(samples):
    kinds = {step.kind for theorem in samples for step in theorem.steps}
    assert {"cases", "induction", "contradiction"} <= kinds
    haves = [{s.step: s.parent_step for s in each.steps if s.kind == "have"} for each in samples]
    assert any(parent in each for each in haves for parent in each.values())
    assert any("ε : Rat" in step.goals_before for each in samples for step in each.steps)


@pytest.mark.slow
def test_every_sample_has_a_reference_proof_and_key_points(samples):
    lines = (SAMPLES / "key_points.jsonl").read_text("utf-8").splitlines()
    records = [json.loads(line) for line in lines]
    assert sorted(each["theorem"] for each in records) == sorted(each.name for each in samples)
    for record in records:
        assert record["reference"]
        assert 3 <= len(record["points"]) <= 7
        assert record["written_by"] == "model"


@pytest.mark.slow
def test_no_step_of_a_sample_needs_the_fallback(samples):
    assert {step.kind for theorem in samples for step in theorem.steps} - set(KINDS) == set()


@pytest.mark.slow
def test_core_examples_show_the_states_that_lean_gives(lean):
    assert CORE.read_text("utf-8") == refreshed(), "run `python -m tests.support.library_states`"


def test_the_library_has_forty_entries_and_a_fallback_and_names_no_kind_twice():
    assert len(ENTRIES) > 40
    assert {FALLBACK, "term", "linarith", "by_contra"} <= set(KINDS)
    assert [kind for kind, count in KINDS.items() if count > 1] == []


@pytest.mark.parametrize("closes", [False, True])
def test_every_kind_loads_with_its_own_examples_and_a_template_with_blanks(closes):
    library = Library(SourceFile(path, path.name) for path in LIBRARY)
    for entry in ENTRIES:
        explanations = {example["explanation"] for example in entry["example"]}
        for kind in entry["kinds"]:
            assert {shot.explanation for shot in library.shots(kind, closes=closes)} == explanations
            assert re.search(r"\[.+\]", library.template(kind, closes=closes)), kind


def test_explanations_speak_of_mathematics_and_not_of_lean():
    explanations = [example["explanation"] for entry in ENTRIES for example in entry["example"]]
    assert [text for text in explanations if LEAN_TALK.search(text)] == []
