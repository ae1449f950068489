import asyncio
import subprocess
import sys
import threading
from dataclasses import replace
from types import SimpleNamespace

import pytest

from proofmill.config.settings import Model
from proofmill.errors import UserError
from proofmill.llm.identity import ResolvedModel
from proofmill.llm.reply import RequestFailed, user
from proofmill.llm.request import Request
from tests.support.model_server import HANG, completion, failure


@pytest.mark.parametrize(
    "answer",
    [
        "yes",
        "",
        pytest.param("long " * 20_000 + ".", id="long"),
        completion(None),
        completion("y", "length"),
    ],
)
def test_a_reply_is_sent_for_once_and_keeps_its_latency(bench, answer):
    bench.script(answer)
    first = bench.ask()
    assert bench.ask(concurrency=2, api_key_env="NOT_SET_ANYWHERE") == first
    assert first.seconds > 0
    assert len(bench.server.requests) == 1
    assert (bench.spending.requests_sent, bench.spending.cache_hits, bench.meter.cached) == (
        0,
        1,
        1,
    )


def test_models_and_repeats_never_share_a_reply(bench):
    bench.script("1", "2", "3")
    requests = [bench.request(), bench.request(repeat=2), bench.request(name="other")]
    replies = bench.run(*requests)
    assert {reply.text for reply in replies} == {"1", "2", "3"}
    assert bench.run(*requests) == replies


def test_equal_requests_share_one_failure_and_then_one_reply(bench):
    bench.script(failure(400), "ok")
    assert all(isinstance(error, RequestFailed) for error in bench.run(*[bench.request()] * 5))
    assert bench.failed == 5
    assert [reply.text for reply in bench.run(*[bench.request()] * 5)] == ["ok"] * 5
    assert (len(bench.server.requests), bench.meter.sent, bench.meter.cached) == (2, 1, 4)


def test_a_stopped_twin_does_not_fail_an_equal_request(bench):
    keyless = bench.request(name="twin", model="m", api_key_env="NOT_SET_ANYWHERE")
    lost, kept = bench.run(keyless, bench.request())
    assert isinstance(lost, RequestFailed)
    assert kept.text == "re: hi"


async def until(condition):
    while not condition():
        await asyncio.sleep(0.001)


def test_cancelling_the_first_asker_leaves_the_request_to_the_second(bench):
    released = threading.Event()

    async def held(body):
        await until(released.is_set)
        return "ok"

    async def scenario():
        first, second = (asyncio.create_task(bench.fetch(bench.request())) for _ in range(2))
        await until(lambda: bench.server.requests)
        first.cancel()
        released.set()
        return await second

    bench.server.script = held
    assert bench.play(scenario).text == "ok"
    assert len(bench.server.requests) == 1


def test_a_request_that_nobody_waits_for_frees_its_slot(bench):
    async def scenario():
        asker = asyncio.create_task(bench.fetch(bench.request(concurrency=1)))
        await until(lambda: bench.server.requests)
        asker.cancel()
        await asyncio.wait([asker])
        return await bench.fetch(bench.request(concurrency=1))

    bench.script(HANG, "ok")
    assert bench.play(scenario).text == "ok"


def test_replies_that_have_arrived_are_stored_even_if_the_run_ends_at_that_instant(bench):
    requests = [bench.request(str(n), price={"input": 0, "output": 1e6}) for n in range(8)]

    async def scenario():
        askers = [asyncio.create_task(bench.fetch(each)) for each in requests]
        while not bench.meter.sent:
            await asyncio.sleep(0)
        for task in asyncio.all_tasks() - {asyncio.current_task()}:
            task.cancel()
        await asyncio.wait(askers)

    bench.script("1234")  # One token, and so one dollar.
    bench.play(scenario)
    paid = bench.spending.cost_usd - bench.spending.estimated_usd
    bench.run(*requests)
    assert bench.spending.cache_hits == paid > 0


def test_cost_counts_only_this_runs_priced_replies(bench):
    bench.script("12345678")
    requests = [bench.request("1234", price={"input": 2, "output": 8}), bench.request(name="free")]
    bench.run(*requests, *requests)
    assert bench.spending.cost_usd == pytest.approx((1 * 2 + 2 * 8) / 1e6)
    assert bench.spending.unpriced == {"free"}
    bench.run(*requests)
    assert (bench.spending.cost_usd, bench.spending.unpriced) == (0, set())


def test_a_models_fault_matters_only_when_a_request_is_needed(bench):
    def faulty(prompt):
        request = bench.request(prompt)
        return replace(request, model=replace(request.model, fault="No such file."))

    bench.ask("old")
    assert bench.run(faulty("old"))[0].text == "re: old"
    assert not bench.warnings
    bench.run(faulty("new"), faulty("newer"))
    assert bench.warnings == ["Model 'm' was stopped: No such file."]


@pytest.fixture
def embedded(bench, monkeypatch):
    """Puts the scripted server, with a context of 10 tokens, in the embedded one's place."""
    events = []

    class StandIn:
        def __init__(self, *arguments):
            events.append("made")

        async def serve(self, model):
            if model.local == "broken":
                events.append("failed")
                raise UserError("Cannot import it.")
            return SimpleNamespace(base_url=bench.server.url, name="served", context=10)

        async def fits(self, served, messages):
            return messages != user("huge")

        async def aclose(self):
            events.append("closed")

    monkeypatch.setattr("proofmill.llm.local.server.LocalServer", StandIn)
    return events


def local(prompt, weights="tiny"):
    return Request(ResolvedModel(weights, Model(local=weights), weights), user(prompt))


def test_a_local_model_is_held_to_its_context_and_started_only_on_a_miss(bench, embedded):
    short, long, huge = bench.run(local("a"), local("a" * 30), local("huge"))
    assert (short.status, long.status, huge.status) == ("ok", "truncated", "too_long")
    assert [body["model"] for body in bench.server.requests] == ["served"] * 2
    assert not bench.spending.unpriced
    assert bench.run(local("a"), local("a" * 30)) == [short, long]
    assert embedded == ["made", "closed"]


def test_a_local_model_that_cannot_start_is_tried_once(bench, embedded):
    assert bench.run(local("a", "broken"), local("b", "broken"), local("a"))[-1].text == "re: a"
    assert embedded == ["made", "failed", "closed"]
    assert bench.warnings == ["Model 'broken' was stopped: Cannot import it."]


def test_the_sdk_is_not_imported_with_the_gateway():
    code = "import sys, proofmill.llm.gateway; sys.exit('openai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
