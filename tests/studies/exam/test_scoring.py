import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofmill.reading.sources import SourceFile
from proofmill.studies.exam.datasets.question_table import derive_rule, read_dataset
from proofmill.studies.exam.question import Rule
from proofmill.studies.exam.scoring import paper_rule, score

SUBJECTS = {"kenpo": "constitution", "minpo": "civil", "keiho": "criminal"}
TABLE_4 = {"22121": 4, "21222": 0, "21122": 0, "21212": 0, "21211": 0, "21121": 2}


@pytest.fixture
def keys(reference_data):
    lines = (reference_data / "exam/answer-keys.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def rule_of(key):
    partial = key["partial"] and (key["partial"]["correct"], key["partial"]["points"])
    return Rule(key["unordered"], partial, key["all_correct"])


def digits_of(key):
    return "" if key["all_correct"] else "".join(map(str, key["answers"]))


@pytest.mark.parametrize("rule", [Rule(partial=(4, 2)), paper_rule(5, 4, Rule())])
def test_the_outputs_of_the_papers_table_4_get_its_points(rule):
    assert {answer: score(answer, "22121", 4, rule).points for answer in TABLE_4} == TABLE_4


def test_every_official_answer_gets_full_marks(keys):
    assert len(keys) == 538
    for key in keys:
        right = digits_of(key)
        for answer in [right, right[::-1]] if key["unordered"] else [right]:
            assert score(answer, right, key["points"], rule_of(key))[:2] == (True, key["points"])


def test_where_the_papers_rule_departs_from_the_official_one():
    for answer, key, official, points in [
        ("52", "25", Rule(any_order=True), (3, 0)),
        ("1222", "1221", Rule(partial=(3, 2)), (2, 1)),
    ]:
        rules = official, paper_rule(len(key), 3, official)
        assert tuple(score(answer, key, 3, rule).points for rule in rules) == points


def test_a_digit_given_twice_counts_once():
    assert score("22", "25", 3, Rule(any_order=True, partial=(1, 1))) == (False, 1, (True, False))


@given(st.lists(st.booleans(), min_size=3, max_size=6), st.integers(3, 5))
def test_points_follow_the_number_of_mistakes(hits, points):
    answer = "".join("1" if hit else "2" for hit in hits)
    earned = score(answer, "1" * len(hits), points, paper_rule(len(hits), points, Rule()))
    expected = {0: points, 1: points - 2}.get(hits.count(False), 0)
    assert earned == (all(hits), expected, tuple(hits))


@given(st.text("123", min_size=2, max_size=2), st.text("123", min_size=2, max_size=2))
def test_order_counts_unless_the_rule_says_otherwise(answer, key):
    assert score(answer, key, 3, Rule()).points == 3 * (answer == key)
    assert score(answer, key, 3, Rule(any_order=True)).points == 3 * (key in (answer, answer[::-1]))


@given(st.none() | st.text("12", min_size=5, max_size=5))
def test_a_voided_question_gives_everyone_its_points(answer):
    assert score(answer, "", 4, Rule(voided=True))[:2] == (True, 4)


def test_form_and_points_give_every_official_rule_but_a_voiding(keys):
    def derived(key):
        text = "２個選びなさい" if key["unordered"] else "選びなさい"
        return derive_rule(text, len(key["slots"]), key["points"])

    missed = [(k["year"], k["subject"], k["question"]) for k in keys if derived(k) != rule_of(k)]
    assert missed == [(2023, "keiho", 6)]


def test_the_dataset_agrees_with_the_keys_but_for_numbers_after_the_gap(keys, reference_data):
    path = reference_data / "exam/questions-2019-2023.jsonl"
    questions, problems = read_dataset(SourceFile(path, path.name))
    assert (len(questions), problems) == (383, [])
    expected = {}
    for key in keys:
        if key["year"] < 2024 and not key["all_correct"]:
            shift = (key["year"], key["subject"]) == (2023, "keiho") and key["question"] > 6
            place = key["year"], SUBJECTS[key["subject"]], key["question"] - shift
            slots = tuple(slot - 5 * shift for slot in key["slots"])
            expected[place] = digits_of(key), key["points"], slots, rule_of(key)
    assert {
        (q.year, q.subject, q.question): (q.answer, q.points, q.slots, q.rule) for q in questions
    } == expected
