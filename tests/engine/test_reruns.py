"""What runs again, and what is sent again, after each kind of change."""

import itertools
import shutil
from datetime import timedelta
from pathlib import Path

import pytest

import proofmill
from proofmill.extend.study import SQL
from tests.support.model_server import failure, prompt_of
from tests.support.project import endpoint

pytestmark = pytest.mark.slow


def sent_by(project, server, *arguments, status=0):
    before = len(server.requests)
    project.run(*arguments, status=status)
    return server.requests[before:]


def stored(project):
    files = (project.root / "warehouse").rglob("*")
    return {path for path in files if path.is_file() and path.parent.name != "runs"}


def test_an_unchanged_run_sends_nothing_stores_nothing_and_needs_no_prefect(project, server):
    assert len(sent_by(project, server)) == 6
    files = stored(project)

    again = project.spawn("run", env={"PYTHONPROFILEIMPORTTIME": "1"})

    assert again.status == 0
    assert "nothing was sent" in again.err
    assert "logic_accuracy" in again.out
    imported = {line.rpartition("|")[2].strip() for line in again.err.splitlines()}
    assert "duckdb" in imported
    assert not imported & {"prefect", "polars", "openai", "pdfplumber"}
    assert (len(server.requests), project.ran(), stored(project)) == (6, {}, files)
    assert project.rows("select status, requests_sent from runs") == [
        ("complete", 6),
        ("complete", 0),
    ]


def test_concurrency_key_and_price_send_nothing_and_run_no_solver(project, server, monkeypatch):
    project.run()
    monkeypatch.setenv("NEW_KEY", "secret")
    project.config["models.a"] |= {"concurrency": 3, "api_key_env": "NEW_KEY", "timeout": 9}
    assert sent_by(project, server) == []
    assert project.ran() == {}

    project.config["models.a"]["price"] = {"input": 0, "output": 1e6}
    assert sent_by(project, server) == []
    repriced = {"models", "logic.generate a naive", "mart.llm_usage", "mart.modifier_effects"}
    repriced.add("mart.accuracy_against_cost")
    assert set(project.ran()) == repriced
    assert project.value("select cost_usd from llm_usage") == 6


def test_only_new_work_is_sent_and_no_reply_is_shared(project, server):
    serial = itertools.count()
    server.script = lambda body: f"Reply {next(serial)} of {body['model']}. Answer: True"
    experiment = project.config["logic.aac"]
    project.run()

    experiment["repeats"] = 2
    assert len(sent_by(project, server)) == 6
    assert project.ran()["logic.generate a naive"] == "setting repeats changed"

    project.config["models.b"] = endpoint(server, "other")
    experiment["models"] = ["a", "b"]
    assert [body["model"] for body in sent_by(project, server)] == ["other"] * 12
    assert "logic.generate a naive" not in project.ran()

    experiment["methods"] = ["naive", "cot"]
    assert ["step by step" in prompt_of(body) for body in sent_by(project, server)] == [True] * 24

    experiment["limit"] = 8
    assert len(sent_by(project, server)) == 2 * 8
    assert project.ran()["logic.generate a naive"] == "input from logic.ingest changed"
    assert [reason for reason in project.ran().values() if " _" in reason] == []

    assert project.rows("select count(*), count(distinct reply) from llm_calls") == [(64, 64)]
    assert project.rows("select distinct model from llm_calls where reply like '%other%'") == [
        ("b",)
    ]


def test_a_prompt_edit_sends_that_method_alone_and_undoing_it_is_free(project, server):
    project.config["logic.aac"]["methods"] = ["naive", "cot", "jsonfol"]
    project.run()

    override = project.write("prompts/cot.txt", "Think: {{ argument }}\n")
    assert [prompt_of(body)[:6] for body in sent_by(project, server)] == ["Think:"] * 6
    # The replies came out the same, so nothing that reads them ran.
    assert project.ran() == {
        "logic.generate a cot": "prompt cot changed",
        "mart.accuracy_against_cost": "input llm_calls changed",
        "mart.llm_usage": "input llm_calls changed",
        "mart.modifier_effects": "input llm_usage changed",
    }

    override.write_bytes("\ufeffThink: {{ argument }}\r\n\r\n".encode())
    assert (sent_by(project, server), project.ran()) == ([], {})
    override.unlink()
    assert (sent_by(project, server), project.ran()) == ([], {})


def test_an_edit_to_the_checker_or_a_mart_runs_that_stage_and_what_follows(
    project, server, tmp_path
):
    package = tmp_path / "edited" / "proofmill"
    shutil.copytree(Path(proofmill.__file__).parent, package)
    shutil.copytree(SQL, package / "sql", dirs_exist_ok=True)

    def run_after_editing(name, old, new):
        text = (package / name).read_text()
        assert old in text
        (package / name).write_text(text.replace(old, new))
        finished = project.spawn("run", env={"PYTHONPATH": package.parent})
        assert finished.status == 0, finished.err
        return project.ran()

    server.script = lambda body: "No idea."
    project.run()

    ran = run_after_editing("studies/logic/readers.py", "gives no single label", "is unreadable")
    assert ran.pop("logic.check a naive") == "code proofmill.studies.logic.readers changed"
    readers = [path for path in SQL.glob("logic/*.sql") if "logic_answers" in path.read_text()]
    assert set(ran) == {f"mart.{path.stem}" for path in readers} > {"mart.logic_accuracy"}
    assert set(ran.values()) == {"input logic_answers changed"}

    ran = run_after_editing(
        "studies/logic/labels/reader.py", "import re\n", "import re\n\nEDITED = True\n"
    )
    assert ran == {"logic.check a naive": "code proofmill.studies.logic.labels.reader changed"}

    ran = run_after_editing("sql/logic/logic_confusion.sql", "'none'", "'neither'")
    assert ran == {"mart.logic_confusion": "query sql/logic/logic_confusion.sql changed"}
    assert (
        project.value("select sum(answers) from logic_confusion where predicted = 'neither'") == 6
    )
    assert len(server.requests) == 6


def test_failed_requests_are_counted_apart_and_asked_again(project, server):
    serial = itertools.count()
    server.script = lambda body: failure(422) if next(serial) < 2 else "True"
    finished = project.run(status=1)

    assert "2 requests failed" in finished.err
    assert project.rows("select n, errors, success_rate from logic_accuracy") == [(4, 2, 1)]
    assert project.rows("select status, requests_missing from runs") == [("partial", 2)]

    assert len(sent_by(project, server)) == 2
    assert project.ran()["logic.generate a naive"] == "partial last time: 2 missing"
    assert project.rows("select n, errors from logic_accuracy") == [(6, 0)]
    assert project.rows("select n from history.logic_accuracy order by run_id") == [(4,), (6,)]


def test_a_refresh_period_holds_until_its_cell_completes(project, server, clock):
    project.config["models.a"]["refresh"] = "weekly"
    serial = itertools.count()
    server.script = lambda body: failure(422) if next(serial) == 0 else "True"
    project.run(status=1)

    clock.today += timedelta(hours=2)
    assert len(sent_by(project, server)) == 1
    assert project.value("select distinct period from llm_calls") == "2026-W52"
    assert len(sent_by(project, server)) == 6
    assert project.value("select distinct period from llm_calls") == "2026-W53"
    assert sent_by(project, server) == []

    project.config["logic.aac"]["repeats"] = 2
    server.script = lambda body: failure(422)
    project.run(status=1)
    project.config["logic.aac"]["repeats"] = 1
    server.script = lambda body: "True"
    clock.today += timedelta(weeks=1)
    assert len(sent_by(project, server)) == 6


def test_a_request_that_always_fails_does_not_stop_the_refresh(project, server, clock):
    def period_after(*arguments):
        project.run(*arguments, status=1)
        return project.value("select distinct period from llm_calls")

    project.config["models.a"]["refresh"] = "weekly"
    server.script = lambda body: failure(422) if body == server.requests[0] else "True"
    assert [period_after(), period_after()] == ["2026-W52"] * 2

    clock.today += timedelta(hours=2)
    assert period_after("--offline") == "2026-W52"
    assert [period_after(), period_after()] == ["2026-W52", "2026-W53"]


def test_force_asks_again_only_what_was_turned_away(project, server):
    serial = itertools.count()
    overflow = failure(400, {"error": {"code": "context_length_exceeded", "message": "Too long"}})
    server.script = lambda body: overflow if next(serial) < 2 else "True"
    project.run()
    assert project.value("select count(*) from logic_answers where status = 'too_long'") == 2
    assert len(sent_by(project, server, "--force")) == 2
    assert project.value("select success_rate from logic_accuracy") == 1
