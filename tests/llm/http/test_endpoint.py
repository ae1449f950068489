import asyncio

import pytest

from proofmill.llm.http import retries
from proofmill.llm.http.transport import is_loopback
from proofmill.llm.reply import Reply, RequestFailed
from tests.support.model_server import BROKEN_JSON, HANG, RESET, ModelServer, failure, prompt_of

pytestmark = pytest.mark.slow

KEY = "sk-test-0123456789abcdef"
RATE_LIMITED = failure(429, headers={"retry-after-ms": "1"})


def many(bench, count, **settings):
    return [bench.request(str(number), **settings) for number in range(count)]


def test_one_plain_request_is_sent(bench):
    reply = bench.ask("憲法\ud800", params={"temperature": 0})
    assert (reply.text, reply.input_tokens, reply.output_tokens) == ("re: 憲法\ufffd", 1, 2)
    assert bench.server.paths == ["/v1/chat/completions"]
    assert bench.server.headers[0]["Content-Type"] == "application/json"
    assert bench.server.requests == [
        {"model": "m", "messages": [{"role": "user", "content": "憲法\ud800"}], "temperature": 0}
    ]


@pytest.mark.parametrize("slots", [3, 120])
def test_concurrency_is_reached_and_never_passed(bench, slots):
    full = asyncio.Event()

    async def wait_until_full(body):
        if bench.server.peak_in_flight >= slots:
            full.set()
        await full.wait()
        await asyncio.sleep(0.01)
        return "ok"

    bench.server.script = wait_until_full
    bench.run(*many(bench, slots + 20, concurrency=slots))
    assert (bench.server.peak_in_flight, bench.meter.sent) == (slots, slots + 20)


@pytest.mark.parametrize(
    "fault", [failure(500), failure(408), failure(200), failure(500, b"\xff<"), RESET, BROKEN_JSON]
)
def test_passing_faults_are_tried_again_up_to_retries(bench, fault):
    bench.script(fault, fault, "ok")
    assert bench.ask("a", retries=2).text == "ok"
    assert bench.spending.requests_sent == 1
    bench.script(fault)
    assert isinstance(bench.ask("b", retries=2), RequestFailed)
    assert len(bench.server.requests) == 6
    assert not bench.gateway.stopped


def test_a_hung_request_times_out(bench):
    bench.script(HANG)
    assert "timeout of 0.05 s" in str(bench.ask(timeout=0.05, retries=1))


def test_rate_limits_do_not_use_up_retries(bench):
    bench.script(*[RATE_LIMITED] * 5, "ok")
    assert bench.ask(retries=1).text == "ok"


def test_no_retries_means_one_try_even_when_rate_limited(bench):
    bench.script(RATE_LIMITED, "ok")
    assert isinstance(bench.ask(retries=0), RequestFailed)


def test_a_rate_limit_that_never_lifts_stops_the_model(bench, monkeypatch):
    monkeypatch.setattr(retries, "PATIENCE_SECONDS", 0.05)
    bench.script(RATE_LIMITED)
    bench.run(*many(bench, 5, concurrency=1))
    assert "did not lift" in bench.gateway.stopped["m"]


def test_a_prompt_that_is_always_rate_limited_starves_no_other(bench, monkeypatch):
    monkeypatch.setattr(retries, "PATIENCE_SECONDS", 1)
    bench.server.script = lambda body: RATE_LIMITED if prompt_of(body) == "0" else "ok"
    limited, *others = bench.run(*many(bench, 5, concurrency=1))
    assert ("HTTP 429" in str(limited), {each.text for each in others}) == (True, {"ok"})
    assert not bench.gateway.stopped


def test_an_outage_that_never_ends_stops_the_model(bench, monkeypatch):
    monkeypatch.setattr(retries, "PATIENCE_SECONDS", 0.05)
    bench.script(failure(503))
    bench.run(*many(bench, 5))
    assert "outage went on" in bench.gateway.stopped["m"]


def test_a_prompt_that_draws_a_server_error_gives_its_slot_to_the_others(bench):
    bench.server.script = lambda body: failure(503) if prompt_of(body) == "0" else "ok"
    poisoned, *others = bench.run(*many(bench, 5, concurrency=1, retries=1))
    assert ("HTTP 503" in str(poisoned), {each.text for each in others}) == (True, {"ok"})
    assert not bench.gateway.stopped


@pytest.mark.parametrize("slots", [1, 16])
def test_errors_that_only_read_like_the_accounts_stop_nothing(bench, slots):
    async def script(body):
        if int(prompt_of(body)) % 5 != 1:
            return failure(400, {"error": "Cannot parse: 'Her account was suspended.'"})
        await asyncio.sleep(0.02)
        return "ok"

    bench.server.script = script
    results = bench.run(*many(bench, 50, concurrency=slots))
    assert sum(isinstance(each, Reply) for each in results) == 10


@pytest.mark.parametrize("status", [400, 500])
def test_only_an_unbroken_run_of_failures_stops_the_cell(bench, status):
    bench.server.script = lambda body: failure(status) if int(prompt_of(body)) % 4 else "ok"
    results = bench.run(*many(bench, 200, concurrency=1, retries=0))
    assert sum(isinstance(each, Reply) for each in results) == 50

    bench.server.requests.clear()
    bench.server.script = lambda body: "ok" if len(bench.server.requests) < 99 else failure(status)
    results = bench.run(*many(bench, 200, name="n", concurrency=1, retries=0))
    assert len(bench.server.requests) == 98 + 10
    assert "This cell was stopped" in str(results[-1])


def test_only_the_named_key_is_sent(bench, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: ambient\nAuthorization: ambient")
    monkeypatch.setenv("MY_KEY", f"{KEY}\r\n")
    bench.ask("a")
    bench.ask("b", api_key_env="MY_KEY")
    sent = [headers.get("Authorization") for headers in bench.server.headers]
    assert sent == [None, f"Bearer {KEY}"]
    assert "ambient" not in repr(bench.server.headers)


@pytest.mark.parametrize("value", ["", " ", "sk-a\nb", "sk-“a”"])
def test_an_unusable_key_stops_the_model_unsent(bench, monkeypatch, value):
    monkeypatch.setenv("MY_KEY", value)
    bench.run(*many(bench, 3, api_key_env="MY_KEY"))
    [warning] = bench.warnings
    assert "MY_KEY" in warning
    assert "sk-" not in warning
    assert not bench.server.paths


@pytest.mark.parametrize("padding", [0, 380])
def test_an_echoed_key_is_redacted(bench, monkeypatch, padding):
    monkeypatch.setenv("MY_KEY", KEY)
    bench.script(failure(401, "." * padding + KEY), f"got {KEY}")
    assert "sk-" not in f"{bench.ask(api_key_env='MY_KEY')} {bench.warnings}"
    assert bench.ask(api_key_env="MY_KEY").text == bench.ask().text == "got [API key]"


def test_a_short_key_is_hidden_in_a_refusal_and_does_not_change_its_reading(bench, monkeypatch):
    monkeypatch.setenv("MY_KEY", "sk-1234")
    bench.script(failure(400, {"error": "The content filter stopped the request of sk-1234."}))
    reply = bench.ask(api_key_env="MY_KEY")
    assert (reply.status, reply.text[-10:]) == ("refused", "[API key].")


def test_a_placeholder_key_garbles_neither_messages_nor_replies(bench, monkeypatch):
    monkeypatch.setenv("MY_KEY", "x")
    bench.script(failure(401, "x has expired"), "for all x")
    assert "[API key] has expired" in str(bench.ask(api_key_env="MY_KEY"))
    assert bench.ask(api_key_env="MY_KEY").text == "for all x"


def test_loopback_is_reached_without_the_proxy(bench, monkeypatch):
    with ModelServer(lambda body: "proxy") as proxy:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        assert bench.ask().text == "re: hi"


def test_loopback_addresses():
    hosts = ["localhost:1", "127.0.0.2", "[::1]:1", "localhost.example", "192.0.2.1"]
    assert [is_loopback(f"http://{host}/v1") for host in hosts] == [True] * 3 + [False] * 2
