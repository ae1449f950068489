"""Votes and their gains. Every reply is scripted, and the figures are worked out by hand."""

import json
from collections import Counter
from functools import partial
from itertools import product
from math import prod

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofmill.extend.evaluation.dataset import Item
from proofmill.extend.evaluation.modifiers import after_review
from proofmill.studies.exam.answers.form import options_of
from proofmill.studies.exam.scoring import score_digits
from proofmill.studies.exam.voting import elect
from tests.support.model_server import failure, prompt_of
from tests.support.project import endpoint

MARK_EACH = "アからウについて、正しい場合には１を、誤っている場合には２を選びなさい。"
PICK_TWO = "次の１から５までの各記述のうち、正しいものを２個選びなさい。"
score = partial(score_digits, official=True)


def question(key, text=MARK_EACH):
    rule = {"any_order": text == PICK_TWO, "partial": (2, 1) if len(key) == 3 else None}
    target = {"answer": key, "points": 3, "rule": rule}
    return Item("q", text, target, fields={"slots": list(range(1, len(key) + 1))})


def vote(item, answers, by_slot):
    return elect(item, [score(item, each) for each in answers], score=score, by_slot=by_slot)


@pytest.mark.parametrize(
    ("item", "answers", "whole", "by_slot"),
    [
        (question("111"), ["112", "121", "211"], "112", "111"),
        (question("111"), ["113", "113", None, "221"], "221", "221"),
        (question("111"), ["212", "121"], "212", "212"),
        (question("13", PICK_TWO), ["21", "34", "53", "14", "13"], "21", "13"),
        (question("13", PICK_TWO), ["11", "11", "16", "16", "42"], "42", "24"),
        (question("111"), ["113", None], None, None),
    ],
)
def test_only_valid_draws_count_and_a_tie_goes_to_the_first(item, answers, whole, by_slot):
    for way, expected in enumerate([whole, by_slot]):
        elected = vote(item, answers, bool(way))
        assert elected.columns == score(item, expected).columns
        assert elected.status == ("ok" if expected else "unparsed")


@given(st.lists(st.text("0123456", min_size=2, max_size=2), min_size=1), st.booleans())
def test_the_answer_is_valid_whatever_the_key(answers, by_slot):
    [answer] = {vote(question(key, PICK_TWO), answers, by_slot).answer for key in ("12", "45")}
    if any(len(set(each) & set("12345")) == 2 for each in answers):
        assert len(set(answer) & set("12345")) == 2
    else:
        assert answer is None


def test_noisy_voters_gain_what_the_binomial_says():
    """Three voters each get each of two slots right with a chance of 0.8."""
    chance = {"11": 0.64, "12": 0.16, "21": 0.16, "22": 0.04}
    accuracy = [
        sum(
            prod(map(chance.get, answers)) * vote(question("11"), answers, by_slot).correct
            for answers in product(chance, repeat=3)
        )
        for by_slot in (False, True)
    ]
    majority = 0.64**3 + 3 * 0.64**2 * 0.36
    first_of_three_different = 0.64 * 2 * (0.16 * 0.16 + 2 * 0.16 * 0.04)
    slot = 0.8**3 + 3 * 0.8**2 * 0.2
    assert accuracy == pytest.approx([majority + first_of_three_different, slot**2])


def test_reviewed_slots_are_set_against_the_vote_before_the_reviews():
    item = question("111")
    draws = [
        after_review({"first": score(item, first), "review": score(item, review)})
        for first, review in [("222", "112"), ("121", "121"), ("221", "211")]
    ]
    row = elect(item, draws, score=score, by_slot=True).row()
    names = ("answer", "points", "right_slots", "first_answer", "first_points", "verification")
    assert [row[name] for name in names] == ["111", 3, [1, 2, 3], "221", 0, "mended"]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (MARK_EACH + "［No.１］から［No.３］", "12"),
        ("【事例】１から１１までを読み、後記１から６までの中から選べ。", "123456"),
        ("どれか。\n１．ア イ　２．ア ウ　３．イ ウ", "123"),
        ("どれか。\n①甲\n②乙\n③丙", "123"),
        ("正しいものはいくつあるか。", "0123456789"),
    ],
)
def test_options_are_read_from_the_question(text, options):
    assert options_of(text) == set(options)


def test_every_real_key_is_among_its_options(reference_data):
    lines = (reference_data / "exam/questions-2019-2023.jsonl").read_text().splitlines()
    for row in map(json.loads, lines):
        assert set(str(row["answer"])) <= options_of(row["question"]) < set("123456789")


@pytest.mark.slow
def test_the_mart_gives_the_gain_of_scripted_and_recorded_voters(project, server):
    """Each voter misses another slot, and earns 1 point of 3. By slot, their vote earns all 3."""
    draws, asked = ["112", "121", "211"], Counter()

    def script(body):
        prompt = prompt_of(body)
        asked[prompt] += 1
        if "事案8" in prompt:
            return failure(400)
        return f"ア 民法第94条第2項による。正しい。\n\n最終解答：{draws[(asked[prompt] - 1) % 3]}"

    server.script = script
    subjects = ["civil"] * 7 + ["criminal"] * 2
    rows = [
        {"question": f"事案{n}の{MARK_EACH}", "answer": "111", "point": 3, "type": s, "year": 2001}
        for n, s in enumerate(subjects)
    ]
    ids = [f"2001-civil-{n}" for n in range(1, 8)] + ["2001-criminal-1", "2001-criminal-2"]
    project.write("exam.json", json.dumps(rows))
    project.write("replies.json", json.dumps([{"id": each, "reply": draws} for each in ids]))
    exam = {"source": "exam.json", "methods": ["cot", "cot+vote"], "votes": 3}
    project.config = {
        "models.a": endpoint(server, retries=0, price={"input": 1e6, "output": 1e6}),
        "models.file": {"replies": "replies.json"},
        "exam.slot": exam | {"models": ["a", "file"], "vote_by": "slot"},
        "exam.whole": exam | {"models": ["file"]},
    }
    project.run(status=1)
    assert project.rows("""
        select experiment, model, subject, questions, errors, points_gain, extra_requests,
            ci_low > 0
        from modifier_gains where subject != 'civil' order by all
    """) == [
        ("slot", "a", "criminal", 1, 2, 2, 2, False),
        ("slot", "a", "total", 8, 2, 16, 16, True),
        ("slot", "file", "criminal", 2, 0, 4, 4, False),
        ("slot", "file", "total", 9, 0, 18, 18, True),
        ("whole", "file", "criminal", 2, 0, 0, 4, False),
        ("whole", "file", "total", 9, 0, 0, 18, False),
    ]
    priced = "select extra_tokens, extra_cost_usd from modifier_gains where model = 'a'"
    assert all(0 < tokens == pytest.approx(cost) for tokens, cost in project.rows(priced))
    assert project.call("report").status == 0
    assert "What helped in 2001" in (project.root / "report.html").read_text()
