"""Every try that may have been billed is in the budget and the cost, and all tables agree."""

import asyncio
import json
import signal
from collections import Counter

import pytest

from tests.support.faults import wait_until
from tests.support.model_server import HANG, RESET, prompt_of
from tests.support.providers import (
    PRICE,
    RESPONSES,
    answer,
    for_some_prompts,
    for_some_tries,
    last_cost,
    sent_by,
    statuses,
)

ONE_REPLY = (100 * 2 + 10 * 8) / 1e6


@pytest.fixture
def model(project):
    project.config["models.a"]["price"] = dict(PRICE)
    return project.config["models.a"]


def assert_all_tables_say(project, cost):
    for table in ("runs", "llm_calls", "llm_usage"):
        assert project.value(f"select sum(cost_usd) from {table}") == pytest.approx(cost), table


def test_a_cap_is_trusted_only_once_a_reply_has_kept_to_it(project, server, model):
    server.script = lambda body: RESPONSES["cap_not_honoured"]
    model["params"] = {"max_completion_tokens": 200}
    finished = project.run("--budget", "0.10", status=1)
    assert "8,002 tokens under max_completion_tokens = 200" in finished.err
    each = (100 * 2 + 8002 * 8) / 1e6
    assert 0 < len(server.requests) * each <= 0.10
    assert_all_tables_say(project, len(server.requests) * each)
    assert project.value("select max(reasoning_tokens) from llm_calls") == 8000
    planned = json.loads(project.call("plan", "--format", "json").out)
    assert planned["cost_usd"] == pytest.approx(planned["requests"] * each, rel=0.01)


def test_a_billed_try_without_a_reply_counts(project, server, model):
    deal, bills = for_some_prompts(RESPONSES["billed_but_empty"], lambda n: n % 2, answer()), []

    def script(body):
        usage = (response := deal(body)).body["usage"]
        bills.append((usage["prompt_tokens"] * 2 + usage["completion_tokens"] * 8) / 1e6)
        return response

    server.script = script
    model["params"] = {"max_tokens": 1000}
    project.run("--budget", "0.10", status=1)
    assert 0.08 < sum(bills) <= 0.10
    assert_all_tables_say(project, sum(bills))


def test_a_reply_keeps_the_cost_of_the_tries_before_it(project, server, model):
    server.script = lambda body: RESPONSES["aborted"] if len(server.requests) == 1 else answer()
    model["concurrency"] = 1
    project.run()
    project.run("--force")
    assert_all_tables_say(project, 41 * ONE_REPLY)


def test_a_timeout_gets_two_more_tries_and_each_is_charged(project, server, model):
    async def slowly(body):
        await asyncio.sleep(1.5)
        return RESPONSES["slower_than_timeout"]

    server.script = slowly
    model |= {"timeout": 0.3, "params": {"max_completion_tokens": 4000}, "concurrency": 1}
    assert "of it estimated" in project.run("--budget", "0.20", status=1).err
    assert max(Counter(map(prompt_of, server.requests)).values()) == 3
    assert 0.15 < len(server.requests) * (100 * 2 + 4000 * 8) / 1e6 <= last_cost(project) <= 0.20
    assert_all_tables_say(project, last_cost(project))


def test_a_lost_connection_is_charged_and_a_server_error_is_not(project, server, model):
    model["params"] = {"max_tokens": 1000}
    lost = for_some_tries(RESET, lambda number: number == 0)
    free = for_some_tries(RESPONSES["outage"], lambda number: number < 5)
    server.script = lambda body: RESET if lost(body) is RESET else free(body)
    project.run()
    counted = project.value("select sum(input_tokens * 2 + output_tokens * 8) / 1e6 from llm_calls")
    assert last_cost(project) - counted == pytest.approx(1000 * 8 / 1e6, rel=0.1)


@pytest.mark.parametrize(
    ("case", "prices", "cost"),
    [
        ("cached_input", {"cached_input": 0.2}, 0.02496),
        ("cached_input", {}, 0.1632),
        ("cache_writes", {"cache_write": 2.5}, 0.2032),
        ("cost_given", {}, 0.04),
    ],
)
def test_each_kind_of_token_has_its_price(project, server, model, case, prices, cost):
    server.script = lambda body: RESPONSES[case]
    model["price"] |= prices
    project.run()
    assert_all_tables_say(project, cost)
    cached = project.value("select max(cached_tokens) from llm_calls")
    assert cached == (1920 if case == "cached_input" else None)


@pytest.mark.parametrize("price", [PRICE, {"input": 0, "output": 0}])
def test_a_budget_goes_by_the_cost_that_the_provider_states(project, server, model, price):
    server.script = lambda body: answer(cost=0.01)
    model |= {"price": price, "params": {"max_tokens": 10}, "concurrency": 8}
    project.run("--budget", "0.255", status=1)
    assert len(server.requests) == 25


def test_every_table_and_the_report_have_the_batch_price(project, server, model, all_marts):
    server.script = lambda body: RESPONSES["batch_price"]
    model |= {"batch": True, "price": {"input": 2000, "output": 8000}}
    project.config["logic.aac"] |= {"methods": ["naive", "naive+vote"], "votes": 3}
    project.run()
    each = 1000 * ONE_REPLY / 2
    assert last_cost(project) == pytest.approx(120 * each)
    assert project.rows("select cost_usd from llm_usage order by method") == [
        (pytest.approx(40 * each),),
        (pytest.approx(120 * each),),
    ]
    assert project.value("select extra_cost_usd from modifier_effects") == pytest.approx(80 * each)
    assert project.call("report").status == 0
    page = (project.root / "report.html").read_text()
    assert page.count("$16.80") >= 2
    assert "$33.60" not in page


def test_a_batch_that_overflows_the_queue_goes_in_smaller_ones_in_turn(project, server, model):
    server.queue_limit, server.when_full = 90_000, RESPONSES["batch_queue_limit"].body
    project.write("prompts/naive.txt", "word " * 4000 + "{{ argument }}")
    model["batch"] = True
    project.run()
    assert statuses(project) == {"ok": 40}
    assert [batch["status"] for batch in server.batches] == ["failed", *["completed"] * 3]
    assert project.value("select requests_sent from runs") == 40


def test_a_queue_that_takes_nothing_stops_the_model(project, server, model):
    server.queue_limit, server.when_full = 0, RESPONSES["batch_queue_limit"].body
    model["batch"] = True
    assert "The batch queue is full" in project.run(status=1).err
    assert len(server.batches) < 10
    assert not list(project.root.glob("cache/batches/*"))


def test_a_batch_that_is_not_visible_at_first_is_polled_again(project, server, model):
    server.faults["retrieve"] = [RESPONSES["batch_not_yet_visible"]]
    model["batch"] = True
    project.run()
    assert server.sizes == [40]


def test_a_batch_of_nothing_but_refusals_scores_nothing(project, server, model):
    server.script = lambda body: RESPONSES["guardrail"]
    model["batch"] = True
    project.run(status=1)
    assert statuses(project) == {"error": 40}


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_records_what_it_may_have_spent(project, server, model, ending):
    server.script = lambda body: answer() if len(server.requests) <= 10 else HANG
    model |= {"params": {"max_tokens": 10}, "concurrency": 1}
    with project.start("run") as process:
        wait_until(lambda: len(server.requests) == 11, process)
        process.send_signal(ending)
        process.communicate()
    [run] = project.sql("select status, requests_sent, cost_usd from runs")
    assert (run["status"], run["requests_sent"]) == ("interrupted", 11)
    assert 11 * ONE_REPLY <= run["cost_usd"] < 12 * ONE_REPLY


def test_the_plan_says_when_its_cost_is_a_guess(project, server, model):
    assert "rests on a guess" in project.call("plan").out
    project.run()
    project.config["logic.aac"]["limit"] = 50
    assert "guess" not in project.call("plan").out
    model["model"] = "another"
    assert json.loads(project.call("plan", "--format", "json").out)["guessed"] == ["a"]


def test_a_new_price_sends_nothing_and_reaches_every_table(project, server, model):
    server.script = lambda body: answer()
    project.run()
    model["price"] = {"input": 4.0, "output": 16.0}
    assert sent_by(project, server) == 0
    for table in ("llm_calls", "llm_usage"):
        assert project.value(f"select sum(cost_usd) from {table}") == pytest.approx(80 * ONE_REPLY)
