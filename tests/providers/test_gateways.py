"""Reaching a model that stands behind a gateway or a proxy, or whose server cuts prompts."""

import json

import pytest

from tests.support.model_server import failure
from tests.support.providers import KEY, answer, error, statuses
from tests.support.socks_proxy import SocksProxy


@pytest.mark.parametrize("batch", [False, True])
def test_headers_and_query_are_sent_and_their_secrets_never_kept(
    project, server, monkeypatch, batch
):
    monkeypatch.setenv("GATEWAY_KEY", KEY)
    monkeypatch.setenv("SIGNATURE", KEY.upper())
    project.config["models.a"] |= {
        "headers": {"X-Team": "logic"},
        "headers_env": {"api-key": "GATEWAY_KEY"},
        "query": {"api-version": "2026-01-01"},
        "query_env": {"sig": "SIGNATURE"},
        "batch": batch,
    }
    server.script = lambda body: error(401, f"{KEY} and {KEY.upper().replace('/', '%2F')} are bad")

    finished = project.run(status=1)

    assert {(each["x-team"], each["api-key"]) for each in server.headers} == {("logic", KEY)}
    assert all("authorization" not in each for each in server.headers)
    assert all(each == {"api-version": "2026-01-01", "sig": KEY.upper()} for each in server.queries)
    assert "[API key] and [API key] are bad" in finished.err
    assert "efab" not in json.dumps(project.sql("from llm_calls")).lower()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"headers": {"api-key": "hunter2"}}, "name its variable in headers_env"),
        ({"query_env": {"key": "hunter2-hunter2"}}, "not the key itself"),
        ({"headers": {"X-Team": "a\nb"}}, "on one line"),
        ({"headers": {"X-Route": "other"}}, "would share replies"),
    ],
)
def test_headers_that_would_do_harm_are_refused(project, keys, message):
    project.config["models.b"] = project.config["models.a"] | keys
    finished = project.run(status=2)
    assert message in finished.err
    assert "hunter2" not in finished.err


def test_a_socks_proxy_in_the_environment_carries_the_requests(project, server):
    project.config["models.a"]["base_url"] = server.url.replace("127.0.0.1", "model.invalid")
    with SocksProxy() as proxy:
        unset = dict.fromkeys(["http_proxy", "HTTP_PROXY", "all_proxy", "PREFECT_API_URL"])
        finished = project.spawn("run", env=unset | {"ALL_PROXY": proxy.url})
    assert finished.status == 0, finished.err
    assert set(proxy.hosts) == {"model.invalid"}
    assert statuses(project) == {"ok": 40}


@pytest.mark.parametrize(
    ("words", "read", "fingerprint", "warned"),
    [(9000, 4096, None, True), (3500, 4096, "fp_ollama", True), (3500, 4400, "fp_ollama", False)],
)
def test_a_prompt_that_was_evidently_cut_is_warned_of(
    project, server, words, read, fingerprint, warned
):
    project.write("prompts/naive.txt", "word " * words + "{{ argument }}")
    body = answer(read=read).body | {"system_fingerprint": fingerprint}
    server.script = lambda _: failure(200, body)
    assert project.run().err.count("OLLAMA_CONTEXT_LENGTH") == warned
