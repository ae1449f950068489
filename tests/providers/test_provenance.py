"""Which model gave a reply, and when a stored reply is still that model's."""

import gzip
import json
from datetime import UTC, datetime, timedelta
from importlib.metadata import version

import pytest

from proofmill.engine.fingerprints import periods
from tests.support.model_server import failure
from tests.support.project import Project
from tests.support.providers import KEY, RESPONSES, answer, sent_by

REPLIES = "select distinct reply from llm_calls"


def test_calls_keep_the_model_that_the_server_named_and_runs_the_version(project, server):
    server.script = lambda body: failure(200, answer().body | {"model": f"{body['model']}-0613"})
    project.run()
    project.config["models.a"]["model"] = "newer"
    project.run("--offline", status=1)
    assert project.rows("select distinct served_model from llm_calls") == [("scripted-0613",)]
    server.script = lambda body: answer()
    project.run()
    assert project.rows("""
        select distinct served_model, proofmill_version
        from history.llm_calls join runs using (run_id) order by all
    """) == [("newer", version("proofmill")), ("scripted-0613", version("proofmill"))]


@pytest.mark.parametrize("before", [{}, {"cache_as": "old"}])
def test_the_plan_points_to_same_as_which_keeps_a_moved_servers_replies(project, server, before):
    model = project.config["models.a"]
    project.config["models.a"] = model | before
    project.run()
    project.config["models.a"] = model = model | {
        "base_url": server.url.replace("127.0.0.1", "localhost")
    }
    alias = before.get("cache_as", server.url)
    assert f'same_as = ["{alias}"] to [models.a]' in project.call("plan").out

    model["same_as"] = [alias]
    project.config["logic.aac"]["limit"] += 2
    assert "2 requests" in (planned := project.call("plan").out)
    assert "same_as" not in planned
    assert sent_by(project, server) == 2
    assert project.call("cache", "prune", "--replies", "--keep-runs", 1, "--yes").status == 0
    assert sent_by(project, server, "--force") == 0


@pytest.mark.parametrize("record_kept", [True, False], ids=["recorded", "from-the-first-release"])
def test_removing_refresh_keeps_the_newest_replies(project, server, monkeypatch, record_kept):
    model, today = project.config["models.a"], datetime.now(UTC)

    class Clock:
        now = staticmethod(lambda zone: today)

    monkeypatch.setattr(periods, "datetime", Clock)
    for refresh, reply in [("never", "True"), ("daily", "True."), ("daily", "False")]:
        server.script = lambda body, reply=reply: reply
        model["refresh"], today = refresh, today + timedelta(days=1)
        project.run()
    if not record_kept:
        (project.root / "cache/periods.json").unlink()

    del model["refresh"]
    assert json.loads(project.call("plan", "--format", "json").out)["requests"] == 0
    assert sent_by(project, server) == 0
    assert project.rows(REPLIES) == [("False",)]

    elsewhere = Project(project.root.with_name("elsewhere"), project.config)
    project.call("cache", "export", "../all.gz")
    elsewhere.call("cache", "import", "../all.gz")
    assert json.loads(elsewhere.call("plan", "--format", "json").out)["requests"] == 0


def test_an_escaped_echo_of_the_key_is_stored_nowhere(project, server, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    body = RESPONSES["escaped_key_echo"].body
    server.script = lambda _: failure(200, body)
    project.config["models.a"]["api_key_env"] = "MY_KEY"
    project.run()
    project.call("cache", "export", "all.gz")
    [(reply,)] = project.rows(REPLIES)
    exported = gzip.decompress((project.root / "all.gz").read_bytes()).decode()
    assert reply.endswith("[API key]")
    assert exported.count("[API key]") == 40
    assert "efab" not in exported + reply
