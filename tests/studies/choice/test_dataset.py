"""What a table's records become, seen through the study's own data set."""

import json

import pytest

from proofmill.extend import RECORD_SUFFIXES, Blueprint, Job
from proofmill.llm.prompts import PromptLibrary, Prompts
from proofmill.studies.choice.dataset import dataset
from proofmill.studies.choice.settings import ChoiceExperiment

PETS = ["cat", "dog", "eel"]
FROM_0 = {"0": "A", "1": "B", "2": "C"}


@pytest.fixture
def load(tmp_path):
    def load(*records, **keys):
        lines = (json.dumps({"question": "Which?", **each}) for each in records)
        (tmp_path / f"q{RECORD_SUFFIXES[0]}").write_text("\n".join(lines))
        settings = ChoiceExperiment(models=["a"], source=[f"q{RECORD_SUFFIXES[0]}"], **keys)
        blueprint = Blueprint("choice", "x", settings, tmp_path, PromptLibrary({}, tmp_path))
        data = dataset(blueprint)
        job = Job(blueprint.id("ingest"), tmp_path, {}, [], data.files, Prompts({}))
        return data.load(job).items, [str(problem) for problem in job.problems]

    return load


@pytest.mark.parametrize(
    ("choices", "markers"),
    [
        (PETS, "ABC"),
        ([*PETS, None, ""], "ABC"),
        ("cat\r\ndog\n\neel\n", "ABC"),
        ('["cat", "dog", "eel"]', "ABC"),
        ("['cat' 'dog'\n 'eel']", "ABC"),
        (["a. cat", "b. dog", "c.eel"], "abc"),
        ("ａ　cat\nｂ　dog\nｃ　eel", "abc"),
        ("(1) cat\n(2) dog\n(3) eel", "123"),
        (["①cat", "②dog", "③eel"], "123"),
        ("ア cat\nイ dog\nウ eel", "アイウ"),
        ({"A": "cat", "B": "dog", "C": "eel"}, "ABC"),
        ({"text": PETS, "label": ["1", "2", "3"]}, "123"),
    ],
)
def test_choices_are_read_with_or_without_markers(load, choices, markers):
    [item], problems = load({"choices": choices, "answer": markers[1]})
    lines = [f"{marker}. {pet}" for marker, pet in zip(markers, PETS, strict=True)]
    assert (item.input, item.target, problems) == ("\n".join(["Which?\n", *lines]), markers[1], [])


@pytest.mark.parametrize(
    "choices",
    [["1.5", "2.5"], ["1 day", "2 weeks"], ["1:2", "2:3"], ["E. coli", "B. cereus"], ["A", "B"]],
)
def test_what_only_looks_like_a_marker_stays_in_the_choice(load, choices):
    [item], _ = load({"choices": choices, "answer": "B"})
    assert item.fields["choice_texts"] == choices


def test_a_line_without_a_marker_continues_a_choice(load):
    [item], _ = load({"choices": "a. cat\nor lynx\nb. dog", "answer": "b"})
    assert item.fields["choice_texts"] == ["cat\nor lynx", "dog"]


@pytest.mark.parametrize(
    ("choices", "answer", "keys", "target"),
    [
        (PETS, "ｂ", {}, "B"),
        (PETS, "(b)", {}, "B"),
        (PETS, "Dog", {}, "B"),
        (PETS, "B. dog", {}, "B"),
        (PETS, "ac", {}, "A,C"),
        (PETS, "C, A", {}, "A,C"),
        (PETS, "['A', 'C']", {}, "A,C"),
        (PETS, ["cat", "eel"], {}, "A,C"),
        (PETS, 0, {"labels": FROM_0}, "A"),
        (PETS, 1.0, {"labels": FROM_0}, "B"),
        (PETS, "0, 2", {"labels": FROM_0}, "A,C"),
        (PETS, [0, 2], {"labels": FROM_0}, "A,C"),
        (PETS, 1, {"labels": {"1": 1, "2": 2, "3": 3}}, "1"),
        (["1. cat", "2. dog", "3. eel"], 2, {}, "2"),
        (["1. cat", "2. dog", "3. eel"], "13", {}, "1,3"),
        (["1. cat", "2. dog", "3. eel"], 2, {"labels": FROM_0}, "3"),
        ([12, 24, 36], 12, {}, "A"),
        ([2, 1, 0], 2, {"columns": {"answer_text": "answer"}}, "A"),
        (["O", "A", "B"], "A", {"labels": {"A": "A"}}, "A"),
    ],
)
def test_keys_are_read(load, choices, answer, keys, target):
    [item], problems = load({"choices": choices, "answer": answer}, **keys)
    assert (item.target, item.target_columns, problems) == (target, ["answer"], [])


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"answer": 1}, "may count from 0 or from 1. Say what the numbers mean: labels = {"),
        ({"answer": 0}, "may count from 0 or from 1"),
        ({"choices": ["1. 12", "2. 24"], "answer": 12}, "another's text"),
        ({"choices": ["a. cat", "b. dog"], "answer": 2}, "may count from 0 or from 1"),
        ({"choices": [2, 1, 0], "answer": 2}, "map `answer_text`"),
        ({"choices": ["O", "A", "B"]}, "one choice's letter and another's text"),
        ({"choices": ["cat", "cat"], "answer": "cat"}, "several choices have the key's text"),
        ({"answer": "D"}, "'D' is none of the choices (A, B, C)"),
        ({"answer": "cab"}, "'cab' is none of the choices"),
        ({"answer": None}, "the answer is empty"),
        ({"choices": "cat, dog"}, "2 to 26 choices, and this has 1"),
        ({"choices": "['cat', '', 'eel']"}, "choice 2 is empty"),
        ({"choices": "a. cat\nb. dog\nd. eel"}, "marked a, b, d. Mark them in order"),
        ({"choices": ["B. cat", "A. dog"]}, "marked B, A"),
        ({"choices": [{"text": "cat"}, {"text": "dog"}]}, "is not a text"),
        ({"id": ""}, "the id is empty"),
        ({"points": "many"}, "the points are 'many'"),
        ({"points": -1}, "the points are '-1'"),
    ],
)
def test_a_bad_record_is_reported_and_the_others_are_read(load, record, message):
    good = {"choices": PETS, "answer": "A"}
    items, [problem] = load(good, good | record)
    assert len(items) == 1
    assert problem.startswith("q.jsonl, line 2: ") and message in problem


def test_a_question_without_text_is_kept_with_a_warning(load):
    items, [problem] = load({"question": " ", "choices": PETS, "answer": "A"})
    assert len(items) == 1 and "the question is empty, so only its choices" in problem


def test_a_key_of_0_stops_its_file_since_the_other_keys_would_be_misread(load):
    choices = ["1. cat", "2. dog"]
    items, [problem] = load({"choices": choices, "answer": 1}, {"choices": choices, "answer": 0})
    assert items == []
    assert problem.startswith("q.jsonl, line 2: the key is 0") and "labels = {" in problem


def test_a_context_comes_first_and_ids_and_clusters_are_mapped(load):
    columns = {"id": "n", "question": ["story", "question"], "cluster": "story"}
    [item], _ = load({"n": 7.0, "story": "Woof.", "choices": PETS, "answer": "B"}, columns=columns)
    assert (item.id, item.cluster) == ("7", "Woof.")
    assert item.input.startswith("Woof.\nWhich?\n\nA. cat")
