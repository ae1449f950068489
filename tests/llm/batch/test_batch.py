import asyncio
import time

import pytest
from openai.types import Batch, FileObject

from proofmill.errors import UserError
from proofmill.llm.asking import Asker, together
from proofmill.llm.batch import api as batch_api
from proofmill.llm.batch import files as batch_files
from proofmill.llm.batch import waves as batches
from proofmill.llm.costs.budget import OverBudget
from proofmill.llm.http import pacing
from proofmill.llm.reply import RequestFailed
from tests.llm.conftest import Bench
from tests.support.batch_server import LOST, BatchServer
from tests.support.model_server import BROKEN_JSON, HANG, RESET, failure, prompt_of
from tests.support.project import endpoint

pytestmark = pytest.mark.slow

PRICE = {"input": 1000, "output": 4000}


@pytest.fixture
def server():
    with BatchServer(lambda body: f"re: {prompt_of(body)}") as stand_in:
        yield stand_in


@pytest.fixture
def bench(tmp_path, server, monkeypatch):
    monkeypatch.setattr(pacing, "FIRST_BACKOFF", 0.0001)
    monkeypatch.setattr(batches, "QUIET_SECONDS", 0.05)
    monkeypatch.setattr(batch_api, "FIRST_POLL", 0.005)
    monkeypatch.setattr(batch_api, "SECONDS_TO_APPEAR", 0.05)
    return Bench(tmp_path, server)


def requests(bench, prompts="abc", **settings):
    return [bench.request(prompt, **{"batch": True, **settings}) for prompt in prompts]


def texts(replies):
    return [getattr(reply, "text", reply) for reply in replies]


ANSWERS = ["re: a", "re: b", "re: c"]


def journal(bench):
    return list((bench.folder / "batches").glob("*.json"))


def interrupt(bench, asked, after="retrieve"):
    """Start a run, and end it once the server has had the call `after`."""

    async def scenario():
        waiting = asyncio.gather(*map(bench.fetch, asked))
        while after not in bench.server.calls:
            await asyncio.sleep(0.002)
        waiting.cancel()
        raise InterruptedError

    bench.server.ending = None
    with pytest.raises(InterruptedError):
        bench.play(scenario)
    bench.server.ending = "completed"


def test_answers_find_their_requests_cost_half_and_serve_plain_runs_too(bench, server):
    assert texts(bench.run(*requests(bench, price=PRICE))) == ANSWERS
    assert bench.spending.cost_usd == pytest.approx(3 * (1 + 4 * 2) / 1000 / 2)
    assert (bench.spending.requests_sent, server.sizes, journal(bench)) == (3, [3], [])
    assert texts(bench.run(*requests(bench, batch=False))) == ANSWERS
    assert not server.requests


def test_the_stand_in_follows_the_sdks_types(bench, server):
    server.faults["create"] = [LOST]
    bench.run(*requests(bench))
    server.ending = "failed"
    bench.run(*requests(bench, "d"))
    assert {response["object"] for response in server.responses} == {"file", "batch", "list"}
    for response in server.responses:
        for each in response.get("data", [response]):
            kind = FileObject if each["object"] == "file" else Batch
            assert not kind.model_validate(each, strict=True).model_extra


def test_cells_share_a_wave_for_each_step_of_a_method(bench, server):
    async def two_steps(item, ask):
        return (await ask((await ask(item)).text, purpose="second")).text

    def cell(name):
        asker = Asker(bench.gateway, [requests(bench)[0].model], bench.meter)
        return asker.each({f"{name}{n}": f"{name}{n}" for n in range(100)}, two_steps)

    first, second = bench.play(lambda: together(map(cell, "xy")))
    assert all(each.value == f"re: re: {each.item}" for each in first + second)
    assert server.sizes == [200, 200]


@pytest.mark.parametrize("limit", ["MAX_REQUESTS", "MAX_BYTES"])
def test_a_file_holds_one_model_and_keeps_to_the_limits(bench, server, monkeypatch, limit):
    asked = [*requests(bench), *requests(bench, "a", name="n")]
    line = len(batch_files.request_line(asked[0]).text)
    monkeypatch.setattr(batch_files, limit, 2 if limit == "MAX_REQUESTS" else 2 * line)
    assert texts(bench.run(*asked)) == [*ANSWERS, "re: a"]
    assert sorted(server.sizes) == [1, 1, 2]


def test_a_prompt_that_exceeds_the_queue_by_itself_fails_alone(bench, server):
    message = "The enqueued token limit for gpt-4.1 is 1,000."
    server.queue_limit = 1000
    server.when_full = {"status": "failed", "errors": {"data": [{"message": message}]}}
    huge, *others = bench.run(*requests(bench, ["word" * 2000, *"abc"]))
    assert ("exceeds the batch queue" in str(huge), texts(others)) == (True, ANSWERS)
    assert server.sizes == [4, 1, 3]


def test_failed_lines_are_judged_like_failed_requests(bench, server):
    too_long = failure(400, {"error": {"code": "context_length_exceeded"}})
    bench.script("ok", too_long, failure(500), failure(402))
    answered, long, failed, broke = bench.run(*requests(bench, "abcd"))
    assert (answered.text, long.status) == ("ok", "too_long")
    assert "HTTP 500" in str(failed)
    assert "Add credit" in str(broke)
    assert list(bench.gateway.stopped) == ["m"]


@pytest.mark.parametrize(("ending", "kept"), [("expired", 2), ("cancelled", 2), ("failed", 0)])
def test_an_unfinished_batch_keeps_its_answers_and_the_next_run_asks_the_rest(
    bench, server, ending, kept
):
    server.ending, server.most_answered = ending, kept
    results = bench.run(*requests(bench))
    assert texts(results[:kept]) == ANSWERS[:kept]
    assert all(isinstance(each, RequestFailed) and ending in str(each) for each in results[kept:])
    server.ending, server.most_answered = "completed", None
    assert texts(bench.run(*requests(bench))) == ANSWERS
    assert server.sizes == [3, 3 - kept]


@pytest.mark.parametrize("fault", [LOST, RESET, BROKEN_JSON, failure(500), failure(429)])
@pytest.mark.parametrize("call", ["upload", "create", "retrieve", "download"])
def test_a_passing_fault_makes_no_second_batch(bench, server, call, fault):
    server.faults[call] = [fault] * 2
    assert texts(bench.run(*requests(bench))) == ANSWERS
    assert server.sizes == [3]


@pytest.mark.parametrize("still_batch", [True, False])
def test_the_next_run_picks_up_an_interrupted_batch(bench, server, still_batch):
    interrupt(bench, requests(bench))
    assert texts(bench.run(*requests(bench, batch=still_batch))) == ANSWERS
    assert (server.sizes, server.requests, journal(bench)) == ([3], [], [])


def test_a_batch_whose_id_was_never_saved_is_found_on_a_later_page(bench, server):
    server.faults.update(create=[LOST], list=[HANG])
    interrupt(bench, requests(bench), after="list")
    assert '"batch_id":null' in journal(bench)[0].read_text()
    server.batches.append({**server.batches[0], "id": "x", "input_file_id": "x", "metadata": None})
    assert texts(bench.run(*requests(bench))) == ANSWERS
    assert server.calls.count("create") == 1


def test_an_order_that_never_became_a_batch_is_sent_by_the_next_run(bench, server):
    server.faults["create"] = [HANG]
    interrupt(bench, requests(bench), after="create")
    assert texts(bench.run(*requests(bench))) == ANSWERS
    assert (server.sizes, journal(bench)) == ([3], [])


def test_an_unwanted_batch_is_collected_but_not_waited_for(bench, server):
    interrupt(bench, requests(bench))
    server.ending = None
    bench.ask("other")
    assert journal(bench)
    server.ending = "completed"
    bench.ask("other")
    bench.options = {"offline": True}
    assert texts(bench.run(*requests(bench))) == ANSWERS


def test_a_batch_that_cannot_be_looked_up_is_neither_forgotten_nor_sent_again(
    bench, server, monkeypatch
):
    monkeypatch.setattr(batch_api, "SECONDS_TO_APPEAR", 0)
    interrupt(bench, requests(bench))
    server.faults["retrieve"] = [failure(404)]
    assert all(str(journal(bench)[0]) in str(each) for each in bench.run(*requests(bench)))
    assert texts(bench.run(*requests(bench))) == ANSWERS
    assert server.sizes == [3]


def test_a_damaged_record_is_named_and_nothing_is_sent(bench, server):
    interrupt(bench, requests(bench))
    journal(bench)[0].write_text("{")
    with pytest.raises(UserError, match="is damaged"):
        bench.run(*requests(bench))
    assert server.sizes == [3]


def test_a_server_without_batches_stops_the_model_once(bench, server):
    server.faults["upload"] = [failure(404)]
    assert all("has a Batch API" in str(each) for each in bench.run(*requests(bench)))
    assert (len(bench.warnings), journal(bench)) == (1, [])


def test_the_key_is_sent_but_never_stored_or_shown(bench, server, monkeypatch):
    key = "sk-" + "secret" * 5
    monkeypatch.setenv("BATCH_KEY", key)
    asked = requests(bench, "ab", api_key_env="BATCH_KEY")
    interrupt(bench, asked[:1])
    assert key not in journal(bench)[0].read_text()
    bench.server.script = lambda body: key if prompt_of(body) == "a" else failure(400, [key])
    shown = str(bench.run(*asked))
    assert shown.count("[API key]") == 2
    assert {headers["authorization"] for headers in server.headers} == {f"Bearer {key}"}


@pytest.mark.parametrize("params", [{}, {"max_tokens": 10}])
def test_a_budget_counts_batches_in_flight_at_half_price(bench, server, params):
    bench.script("word" * 10)
    asked = requests(bench, [f"{n:04}" * 10 for n in range(60)], price=PRICE, params=params)
    bench.options = {"budget": 1}
    assert isinstance(bench.run(*asked)[-1], OverBudget)
    each = (10 + 4 * 10) / 1000 / 2
    assert 1 - 3 * each < sum(server.sizes) * each <= 1


def test_a_batch_that_is_picked_up_counts_against_the_budget(bench, server):
    bench.script("word" * 10)
    asked = requests(bench, "abcdefghij", price=PRICE, params={"max_tokens": 10})
    interrupt(bench, asked[:5])
    bench.options = {"budget": 0.11}
    bench.run(*asked)
    assert server.sizes == [5]


def test_a_run_killed_while_waiting_resumes_without_a_second_batch(project, server):
    project.config["models.a"] = endpoint(server, batch=True)
    server.script, server.ending = lambda body: "True", None
    with project.start("run") as process:
        deadline = time.monotonic() + 300
        while "retrieve" not in server.calls and process.poll() is None:
            assert time.monotonic() < deadline
            time.sleep(0.05)
        process.kill()
    assert process.returncode == -9

    server.ending = "completed"
    project.run()
    assert (server.sizes, server.calls.count("create"), server.requests) == ([6], 1, [])
    assert project.rows("select reply, count(*) from llm_calls group by all") == [("True", 6)]
