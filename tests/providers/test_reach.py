"""A failure stops one prompt, one cell or the model, and no more than that."""

import asyncio
import json
import time

import pytest

from tests.support.model_server import prompt_of
from tests.support.providers import (
    RESPONSES,
    error,
    for_some_prompts,
    for_some_tries,
    sent_by,
    statuses,
)

FIRST_WAVE = 16
A_FEW = FIRST_WAVE + 10


@pytest.mark.parametrize(
    ("case", "status", "exit_status", "sent_again"),
    [
        ("over_length", "too_long", 0, 0),
        ("guardrail", "refused", 0, 0),
        ("firewall", "error", 1, 1),
    ],
)
def test_one_blocked_prompt_fails_alone(project, server, case, status, exit_status, sent_again):
    server.script = for_some_prompts(RESPONSES[case], lambda number: number == 0)
    assert "stopped" not in project.run(status=exit_status).err
    assert statuses(project) == {"ok": 39, status: 1}
    assert sent_by(project, server, status=exit_status) == sent_again


def test_a_refusal_is_bought_once_and_an_over_long_prompt_can_be_tried_anew(project, server):
    refusing = for_some_prompts(RESPONSES["guardrail"], lambda number: number < 3)
    server.script = for_some_prompts(RESPONSES["over_length"], lambda number: number > 9, None)
    too_long = server.script
    server.script = lambda body: too_long(body) or refusing(body)
    project.run()
    assert sent_by(project, server, "--force") == 30
    assert statuses(project) == {"ok": 7, "refused": 3, "too_long": 30}


def test_quick_rejections_of_half_the_prompts_do_not_outrun_slow_replies(project, server):
    deal = for_some_prompts(RESPONSES["guardrail"], lambda number: number % 2)

    async def script(body):
        if (response := deal(body)) == "True":
            await asyncio.sleep(0.3)
        return response

    server.script = script
    project.config["logic.aac"]["limit"] = 100
    project.run()
    assert statuses(project) == {"ok": 50, "refused": 50}


@pytest.mark.parametrize(
    ("response", "words"),
    [
        ("account_suspended", "Model 'a' was stopped"),
        ("spend_limit_as_400", "Model 'a' was stopped"),
        ("cap_fills_window", "max_tokens = 32000 leaves no room"),
        ("cause_in_metadata", "Recursive schemas"),
        ("guardrail", "Many prompts failed in a row"),
        ("firewall", "Many prompts failed in a row"),
        ("over_length", "larger context"),
        (error(400, "Nope, ref 71."), "Nope, ref 71"),
        (error(404, "This is not a chat model."), "has no chat endpoint"),
    ],
)
def test_the_same_rejection_of_every_prompt_stops_early_and_scores_nothing(
    project, server, response, words
):
    server.script = lambda body: RESPONSES[response] if isinstance(response, str) else response
    project.config["models.a"]["params"] = {"max_tokens": 32000}
    project.config["logic.aac"]["limit"] = 100
    for _ in range(2):
        server.requests.clear()
        assert words in project.run(status=1).err
        assert len(server.requests) <= A_FEW
        assert project.rows("select n, errors from logic_accuracy") == [(0, 100)]

    server.script = lambda body: "True"
    assert sent_by(project, server) == 100


@pytest.mark.parametrize("new_items", [6, 60])
def test_refusals_of_all_that_is_new_are_not_believed_on_old_answers(project, server, new_items):
    project.run()
    server.script = lambda body: RESPONSES["guardrail"]
    project.config["logic.aac"]["limit"] += new_items
    for _ in range(2):
        project.run(status=1)
        assert statuses(project) == {"ok": 40, "error": new_items}


def test_new_items_that_are_all_filtered_are_believed_after_a_control_prompt(project, server):
    project.run()
    server.script = lambda body: "OK" if len(prompt_of(body)) < 30 else RESPONSES["guardrail"]
    project.config["logic.aac"]["limit"] += 4
    assert sent_by(project, server) == 4 + 1
    assert statuses(project) == {"ok": 40, "refused": 4}
    assert sent_by(project, server, "--force") == 0


def test_a_cell_that_is_rejected_leaves_the_other_cells_alone(project, server):
    project.write("prompts/cot.txt", "Forbidden: {{ argument }}")
    server.script = lambda body: RESPONSES["firewall"] if "Forbidden" in prompt_of(body) else "True"
    project.config["logic.aac"] |= {"methods": ["cot", "naive"], "limit": 100}
    assert sent_by(project, server, status=1) <= 100 + A_FEW
    assert project.rows("select method, n from logic_accuracy") == [("cot", 0), ("naive", 100)]


def test_a_rejected_schema_stops_only_the_cells_that_send_it(project, server):
    server.script = lambda body: (
        RESPONSES["schema_rejected"] if "response_format" in body else "True"
    )
    project.config["logic.aac"] |= {"methods": ["jsonfol+schema", "naive"], "limit": 100}
    finished = project.run(status=1)
    assert "cannot enforce the schema" in finished.err
    assert "omit" not in finished.err
    assert len(server.requests) <= 100 + 2 * A_FEW
    assert dict(project.rows("select method, n from logic_accuracy")) == {
        "jsonfol+schema": 0,
        "naive": 100,
    }


def test_a_server_that_refuses_size_bounds_gets_the_schema_without_them(project, server):
    server.script = lambda body: (
        RESPONSES["schema_rejected"] if "minLength" in json.dumps(body) else "{}"
    )
    project.config["logic.aac"]["methods"] = ["jsonfol+schema"]
    assert sent_by(project, server) <= 40 + A_FEW
    [(params,)] = project.rows("select distinct params from llm_calls")
    assert json.loads(params)["response_format"] == server.requests[-1]["response_format"]
    assert server.requests[-1]["response_format"]["json_schema"]["strict"]
    assert sent_by(project, server, "--force") == 0


@pytest.mark.parametrize("case", ["poison_rows", "outage"])
def test_poisoned_prompts_are_retried_each_night_and_starve_nothing(project, server, case):
    server.script = for_some_prompts(
        RESPONSES[case], lambda number: number < 400 and not number % 10
    )
    project.config["logic.aac"]["limit"] = 400
    project.config["models.a"]["retries"] = 2
    project.run(status=1)
    assert statuses(project) == {"ok": 360, "error": 40}
    assert sent_by(project, server, status=1) == 40 * 3

    project.config["logic.new"] = {"models": "a", "methods": "cot", "limit": 100}
    assert "stopped" not in project.run(status=1).err
    assert dict(project.rows("select experiment, n from logic_accuracy")) == {
        "aac": 360,
        "new": 100,
    }


@pytest.mark.parametrize(
    ("case", "seconds"), [("credit_in_flight", 1), ("rolling_daily_limit", 0.8)]
)
def test_a_wait_that_the_server_asks_for_is_kept(project, server, case, seconds):
    once, times = for_some_tries(RESPONSES[case], lambda number: number == 0), {}

    def script(body):
        times.setdefault(prompt_of(body), []).append(time.monotonic())
        return once(body)

    server.script = script
    assert sent_by(project, server) == 41
    [(first, second)] = [each for each in times.values() if len(each) > 1]
    assert second - first >= seconds


@pytest.mark.parametrize("case", ["outage", "poison_rows"])
def test_an_outage_longer_than_the_retries_is_waited_out(project, server, case):
    server.script = for_some_tries(RESPONSES[case], lambda number: 20 <= number < 1000)
    project.config["logic.aac"]["limit"] = 200
    project.config["models.a"]["retries"] = 2
    project.run()
    assert statuses(project) == {"ok": 200}
