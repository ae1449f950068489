import json
from collections import Counter

import pytest

from proofmill.errors import UserError
from proofmill.files import digest
from proofmill.studies.logic.datasets.row_texts import MAX_ARGUMENT
from tests.support.samples import load, read_lines, twins_of, write_lines

GOOD = {"text": "It rains, so it rains.", "label": True}


def record(name="Io", **changes):
    return {
        "premise": f"Any diver is a cook. {name} is a diver. So",
        "conclusion": f" {name} is a cook.",
        "split_extended": " a cook.",
        "split_inversed": " not a cook.",
        "scheme_id": "mb0",
    } | changes


@pytest.mark.parametrize(
    ("name", "config", "count"), [("test", "02", 1420), ("training", "01", 568)]
)
def test_released_records(reference_data, name, config, count):
    path = reference_data / f"aac/aac-{name}-domains.jsonl"
    corpus = json.loads((path.parent / f"conf_syllogistic_corpus-{config}.json").read_text())
    intros = {intro.strip() for domain in corpus["domains"] for intro in domain["intros"]}
    samples, problems = load(path)
    assert (len(samples), problems) == (count, [])
    records = {row["premise"] + row["conclusion"]: row for row in read_lines(path)}
    for valid, twin in twins_of(samples):
        row = records[valid.text]
        assert twin.text == valid.text.removesuffix(row["split_extended"]) + row["split_inversed"]
        assert (twin.scheme_id, twin.domain) == (row["scheme_id"], row["domain_id"])
        assert [twin.opening] == [intro for intro in intros if valid.text.startswith(intro)]


def test_a_record_without_its_tail_is_a_problem(tmp_path):
    path = write_lines(tmp_path / "a.jsonl", record(), record("Bo", split_extended=" a diver."))
    samples, [problem] = load(path)
    [(valid, twin)] = twins_of(samples)
    assert twin.text == "Any diver is a cook. Io is a diver. So Io is not a cook."
    assert (valid.sample_id, valid.opening) == (digest(valid.text)[:16], None)
    assert (problem.place, problem.warning) == ("line 2", False)


@pytest.mark.parametrize(
    ("label", "spellings"),
    [
        ("True", [True, 1, 1.0, "TRUE", " Valid", "yes", "１", "Ｔｒｕｅ"]),
        ("False", [False, 0, "0.0", "false", "INVALID", "No", "０"]),
    ],
)
def test_labels_as_people_write_them(tmp_path, label, spellings):
    rows = [{"Argument": f"Text {n}", "label": each} for n, each in enumerate(spellings)]
    samples, problems = load(write_lines(tmp_path / "a.jsonl", *rows))
    assert ([sample.label for sample in samples], problems) == ([label] * len(rows), [])


def test_a_known_scheme_fills_in_the_rest(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("text,label,scheme_id,variant\nA,1,HYPS15,\nB,0,mine,De Morgan\nC,0,,\n")
    assert {(s.text, s.scheme_id, s.schema, s.variant, s.term_group) for s in load(path)[0]} == {
        ("A", "hyps15", "Hypothetical Syllogism 1", "complex_predicates", "two_term"),
        ("B", "mine", None, "de_morgan", None),
        ("C", None, None, None, None),
    }


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        ({"text": "A", "label": "maybe"}, "'maybe' is not a label"),
        ({"text": "A", "label": None}, "the label is empty"),
        ({"text": " ", "label": 1}, "'text' is empty"),
        ({"text": [3], "label": 1}, "'text' is not text"),
        ({"text": "A" * (MAX_ARGUMENT + 1), "label": 1}, "over 20,000 characters"),
    ],
)
def test_a_bad_row_is_named_and_the_rest_go_on(tmp_path, row, complaint):
    samples, [problem] = load(write_lines(tmp_path / "a.jsonl", GOOD, row))
    assert [sample.text for sample in samples] == [GOOD["text"]]
    assert (problem.file, problem.place, problem.warning) == ("a.jsonl", "line 2", False)
    assert complaint in problem.message


def test_an_unreadable_file_stops_the_run_only_when_nothing_remains(tmp_path):
    bad = tmp_path / "bad.csv"
    bad.write_text("text,mood\nA,calm\n")
    samples, [problem] = load(bad, write_lines(tmp_path / "a.jsonl", GOOD))
    assert (len(samples), problem.file, problem.place) == (1, "bad.csv", "line 1")
    with pytest.raises(UserError, match=r"^bad\.csv, line 1: has no column 'label'"):
        load(bad)


def test_repeated_texts(tmp_path):
    rows = [GOOD, GOOD, {"text": "A", "label": 1}, {"text": "A", "label": 0}]
    samples, problems = load(write_lines(tmp_path / "a.jsonl", *rows))
    assert [sample.text for sample in samples] == [GOOD["text"]]
    assert {(p.place, p.warning) for p in problems} == {("line 2", True), ("line 4", False)}


@pytest.fixture
def mixed_rows():
    lone = [{"text": f"Text {n}", "label": n % 3 == 0} for n in range(24)]
    return [record(f"N{n}") for n in range(8)] + lone


def test_per_scheme_is_balanced_and_only_grows(tmp_path, mixed_rows):
    path = write_lines(tmp_path / "a.jsonl", *mixed_rows)
    before = set()
    for per_scheme in range(2, 18, 2):
        samples, problems = load(path, per_scheme=per_scheme)
        counts = Counter((sample.scheme_id, sample.label) for sample in samples)
        assert (list(counts.values()), problems) == ([per_scheme // 2] * 4, [])
        assert len(twins_of(samples)) == per_scheme
        assert before < (before := set(samples))
    _, [warning] = load(path, per_scheme=18)
    assert warning.warning and "2 schemes" in warning.message


@pytest.mark.parametrize("choice", [{"per_scheme": 4}, {"limit": 9}])
def test_the_choice_follows_the_seed_and_not_the_order(tmp_path, mixed_rows, choice):
    path = write_lines(tmp_path / "a.jsonl", *mixed_rows)
    backwards = write_lines(tmp_path / "b.jsonl", *reversed(mixed_rows))
    assert load(path, **choice) == load(backwards, **choice) != load(path, seed=1, **choice)


def test_limit_only_grows_and_keeps_twins(tmp_path):
    path = write_lines(tmp_path / "a.jsonl", *(record(f"N{n}") for n in range(8)))
    before = set()
    for limit in range(1, 17):
        samples, _ = load(path, limit=limit)
        assert (len(samples), len(twins_of(samples))) == (limit, limit // 2)
        assert before < (before := set(samples))
