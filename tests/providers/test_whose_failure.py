"""The model's failure is an answer, bought once. The server's is never cached or scored."""

import json
from collections import Counter
from contextlib import closing

import pytest

from proofmill.llm.cache.store import ReplyCache
from proofmill.progress import Reporter
from tests.support.model_server import prompt_of
from tests.support.providers import RESPONSES, answer, for_some_prompts, sent_by, statuses


@pytest.mark.parametrize("case", ["out_of_resources", "aborted", "unknown_finish"])
def test_a_reply_that_the_server_broke_off_is_tried_again_and_never_kept(project, server, case):
    server.script = lambda body: RESPONSES[case]
    project.run(status=1)
    assert max(Counter(map(prompt_of, server.requests)).values()) == 3
    assert statuses(project) == {"error": 40}
    assert "Cache: 0 replies" in project.call("cache", "stats").out

    server.script = lambda body: "True"
    assert sent_by(project, server) == 40
    assert statuses(project) == {"ok": 40}


def test_a_servers_own_word_for_a_whole_reply_can_be_declared(project, server):
    server.script = lambda body: answer(finish="Done")
    assert "'Done'. If that means a whole reply" in project.run(status=1).err
    project.config["models.a"]["finish_reasons"] = {"DONE": "stop"}
    project.run()
    assert statuses(project) == {"ok": 40}


@pytest.mark.parametrize(
    ("response", "status", "tokens"),
    [
        ("context_ran_out", "truncated", 10),
        ("repetition_guard", "truncated", None),
        (answer(finish=None), "ok", 10),
    ],
)
def test_only_a_finish_known_to_be_whole_is_scored(project, server, response, status, tokens):
    server.script = lambda body: RESPONSES[response] if isinstance(response, str) else response
    project.run()
    assert statuses(project) == {status: 40}
    assert project.rows("select distinct output_tokens from llm_calls") == [(tokens,)]


@pytest.mark.parametrize(
    ("case", "method", "status"),
    [("cap_as_400", "naive", "truncated"), ("schema_not_met", "jsonfol+schema", "unparsed")],
)
def test_the_models_failure_sent_as_an_error_is_in_n_and_bought_once(
    project, server, case, method, status
):
    atom = {"predicate": "p", "args": []}
    whole = "True" if method == "naive" else json.dumps({"premises": [atom], "conclusion": atom})
    server.script = for_some_prompts(RESPONSES[case], lambda number: number % 2, whole)
    project.config["models.a"]["params"] = {"max_completion_tokens": 256}
    project.config["logic.aac"]["methods"] = [method]
    assert sent_by(project, server) == 40
    assert statuses(project) == {"ok": 20, status: 20}
    assert project.rows("select n, success_rate from logic_accuracy") == [(40, 0.5)]
    assert sent_by(project, server, "--force") == 0


def test_replies_in_a_released_cache_are_read_by_the_same_rule(project, server):
    project.run()
    cases = ["aborted", "out_of_resources", "context_ran_out", "repetition_guard"]
    with closing(ReplyCache(project.root / "cache", Reporter())) as cache:
        for row, case in zip(list(cache.scan()), cases, strict=False):
            cache.put(row.entry.model_copy(update={"body": json.dumps(RESPONSES[case].body)}))
    assert project.call("cache", "verify").status == 0

    project.run("--force", "--offline", status=1)
    assert statuses(project) == {"ok": 36, "truncated": 2, "error": 2}
    assert sent_by(project, server) == 2
    assert statuses(project) == {"ok": 38, "truncated": 2}
