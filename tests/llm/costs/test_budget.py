import asyncio
import random

import pytest

from proofmill.llm.costs.budget import OverBudget
from proofmill.llm.reply import Reply, RequestFailed
from tests.support.model_server import failure, prompt_of, tokens_in
from tests.support.project import endpoint

PRICE = {"input": 1000, "output": 4000}


def requests(bench, count, **settings):
    settings = {"price": PRICE, **settings}
    return [bench.request(f"{number:04} " * 20, **settings) for number in range(count)]


def varied_reply(body):
    return "word" * random.Random(prompt_of(body)).randint(20, 60)


def bills(server):
    return [
        (tokens_in(prompt_of(body)) + 4 * tokens_in(varied_reply(body))) / 1000
        for body in server.requests
    ]


@pytest.mark.parametrize("params", [{}, {"max_tokens": 60}])
@pytest.mark.parametrize("cap", [2, 7.5, 20])
def test_two_models_end_just_under_one_cap_and_the_next_run_goes_on(bench, cap, params):
    async def slowly(body):
        await asyncio.sleep(0.01)
        return varied_reply(body)

    bench.server.script = slowly
    asked = [*requests(bench, 70, params=params), *requests(bench, 70, name="n", params=params)]
    bench.options = {"budget": cap}
    results = bench.run(*asked)
    paid = bills(bench.server)
    assert cap - 3 * max(paid) < sum(paid) <= cap
    assert bench.spending.cost_usd == pytest.approx(sum(paid))
    assert sum(isinstance(result, OverBudget) for result in results) == 140 - len(paid)
    assert len(bench.warnings) == 1
    assert bench.server.peak_in_flight > 1

    bench.options = {}
    assert all(isinstance(result, Reply) for result in bench.run(*asked))
    assert len(bench.server.requests) == 140


def test_cached_replies_and_free_models_need_no_budget(bench):
    cached, unsent = requests(bench, 2)
    bench.run(cached)
    bench.options = {"budget": 0}
    free = bench.request(name="free", price={"input": 0, "output": 0})
    assert [type(each) for each in bench.run(unsent, cached, free)] == [OverBudget, Reply, Reply]


def test_replies_without_usage_are_charged_by_estimate(bench):
    bench.script(failure(200, {"choices": [{"message": {"content": "word" * 40}}]}))
    bench.options = {"budget": 5}
    bench.run(*requests(bench, 60))
    assert 2.5 < len(bench.server.requests) * (25 + 4 * 40) / 1000 <= 5


@pytest.mark.parametrize(
    "error", [{"failed_generation": "{"}, {"message": "The model output limit was reached."}]
)
def test_estimates_do_not_feed_on_estimates(bench, error):
    unfinished = failure(400, {"error": error})
    bench.server.script = lambda body: unfinished if len(bench.server.requests) % 2 else "word" * 9
    asked = requests(bench, 60, concurrency=1)
    replies = bench.run(*asked[:40])
    assert max(reply.cost_usd for reply in replies[1:]) < 0.2
    bench.options = {"budget": 3}
    assert all(isinstance(each, Reply) for each in bench.run(*asked))


def test_a_long_text_without_counts_shows_that_the_cap_is_not_kept(bench):
    bench.script(failure(200, {"choices": [{"message": {"content": "word" * 300}}]}))
    bench.options = {"budget": 10}
    bench.run(*requests(bench, 60, params={"max_tokens": 10}))
    assert 5 < bench.spending.cost_usd <= 10
    assert "max_tokens = 10" in bench.warnings[0]


def test_failed_requests_give_their_share_back(bench):
    bench.script(*[failure(400)] * 8, "ok")
    bench.options = {"budget": 2}
    assert sum(isinstance(each, Reply) for each in bench.run(*requests(bench, 10))) == 2


def test_offline_needs_no_key_and_starts_no_server(bench, monkeypatch):
    monkeypatch.delattr("proofmill.llm.http.endpoints.Endpoint")
    bench.options = {"offline": True}
    missed = bench.ask(api_key_env="NOT_SET_ANYWHERE")
    assert isinstance(missed, RequestFailed)
    assert "offline" in str(missed)
    assert not bench.warnings


@pytest.mark.slow
def test_a_budget_needs_a_price_for_every_paid_model(project, server):
    assert "models.a has no price" in project.run("--budget", "1", status=2).err
    assert not server.requests


@pytest.mark.slow
def test_a_stopped_run_is_partial_offline_counts_the_rest_and_nothing_is_paid_twice(
    project, server
):
    project.config["models.a"] = endpoint(server, price=PRICE, params={"max_tokens": 4})
    project.config["logic.aac"]["limit"] = 30
    status = "select status, cost_usd from runs order by run_id desc limit 1"

    assert project.run("--budget", "2", status=1).err.count("no room") == 1
    [(ending, cost)] = project.rows(status)
    sent = len(server.requests)
    assert ending == "partial"
    assert 2 - 3 * cost / sent < cost <= 2

    assert f"{30 - sent} requests failed" in project.run("--offline", status=1).err
    assert project.rows(status) == [("partial", 0)]
    assert len(server.requests) == sent

    project.run()
    assert len(server.requests) == 30

    project.config["models.a"]["params"] = {"max_tokens": 5}
    assert "no reply to its 30 requests" in project.run("--offline", status=1).err
    assert project.rows("select n, errors from logic_accuracy") == [(30, 0)]
