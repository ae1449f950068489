"""Whole runs against servers that fail, or that answer in awkward ways."""

import itertools
import json
import random
import time
from email.utils import formatdate

import pytest

from tests.support.faults import tables_of, twin_of
from tests.support.model_server import BROKEN_JSON, HANG, RESET, completion, failure, prompt_of
from tests.support.project import endpoint

pytestmark = pytest.mark.slow

FAULTS = (
    lambda: failure(429),
    lambda: failure(429, headers={"retry-after-ms": "20"}),
    lambda: failure(429, headers={"retry-after": "1"}),
    lambda: failure(429, headers={"retry-after": formatdate(time.time() + 1, usegmt=True)}),
    lambda: failure(429, [{"error": {"message": "slow", "details": [{"retryDelay": "0.1s"}]}}]),
    lambda: failure(500),
    lambda: RESET,
    lambda: HANG,
    lambda: BROKEN_JSON,
)


def test_a_server_that_fails_three_requests_in_ten_gives_a_clean_runs_tables(studies, server):
    studies.config["models.a"] |= {"timeout": 3, "concurrency": 32}
    clean = twin_of(studies)
    clean.run()
    needed, answer = len(server.requests), server.script
    chance, faults = random.Random(3), itertools.cycle(FAULTS)
    hung = set()

    def script(body):
        response = next(faults)() if chance.random() < 0.3 else answer(body)
        if response is HANG:
            # A request that timed out three times is rightly given up.
            response = RESET if prompt_of(body) in hung else HANG
            hung.add(prompt_of(body))
        return response

    server.script = script
    server.requests.clear()

    studies.run()

    assert len(server.requests) - needed > max(len(FAULTS), 0.25 * len(server.requests))
    tables = tables_of(studies)
    assert tables == tables_of(clean)
    assert all(tables[name] for name in ("logic_accuracy", "informal_proofs", "exam_answers"))


@pytest.mark.parametrize(
    ("error", "mend"),
    [
        ({"message": "You exceeded your quota.", "code": "insufficient_quota"}, "Add credit"),
        ({"message": "Limit reached on requests per day."}, "daily quota"),
    ],
    ids=["empty-account", "daily-quota"],
)
def test_a_spent_account_gets_only_the_first_wave_and_no_retry(project, server, error, mend):
    server.script = lambda body: failure(429, {"error": error})
    project.config["models.a"]["concurrency"] = 4
    project.config["logic.aac"]["limit"] = 100

    finished = project.run(status=1)

    assert finished.err.count(mend) == 1
    assert len(server.requests) <= 4
    assert project.rows("select n, errors from logic_accuracy") == [(0, 100)]


def test_empty_unparsed_and_wrong_answers_can_be_told_apart(project, server):
    replies = {
        "null": completion(None),
        "empty": "",
        "rambling": "Who can say?",
        "thinking": "<think>Answer: True</think>",
        "wrong": "Answer: False",
        "dressed": "ANSWER: $True$",
    }
    rows = "".join(f"Case <{name}>.,true\n" for name in replies)
    project.write("own.csv", f"text,label\n{rows}")
    project.config["logic.aac"]["source"] = "own.csv"
    server.script = lambda body: next(replies[n] for n in replies if f"<{n}>" in prompt_of(body))

    project.run()

    found = project.rows("""
        select regexp_extract(c.messages, 'Case <(\\w+)>', 1), a.status, a.correct, c.reply
        from logic_answers as a inner join llm_calls as c on c.item_id = a.sample_id
    """)
    assert {name: tuple(rest) for name, *rest in found} == {
        "null": ("unparsed", False, ""),
        "empty": ("unparsed", False, ""),
        "rambling": ("unparsed", False, "Who can say?"),
        "thinking": ("unparsed", False, ""),
        "wrong": ("ok", False, "Answer: False"),
        "dressed": ("ok", True, "ANSWER: $True$"),
    }


def test_the_judge_never_sees_the_translators_reasoning(studies, server):
    server.script = lambda body: completion("<think>aside</think>It holds.", reasoning="aside")
    studies.config["models.j"] = endpoint(server, "judging")
    studies.config["lean.book"] |= {"judge": "j", "limit": 1}

    studies.run("--only", "book")

    judged = [json.dumps(body) for body in server.requests if body["model"] == "judging"]
    assert judged
    assert all("It holds." in body and "aside" not in body for body in judged)
