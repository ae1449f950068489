import json
import re

import pytest

from tests.support.model_server import prompt_of
from tests.support.project import endpoint

pytestmark = pytest.mark.slow


def plan(project, *arguments, status=0):
    finished = project.call("plan", "--format", "json", *arguments)
    assert finished.status == status, finished.err
    return json.loads(finished.out)


def stale(planned):
    return {
        " ".join(filter(None, (each["stage"], each["model"], each["method"]))): each
        for each in planned["stages"]
        if not each["reused"]
    }


def test_the_plan_counts_what_the_run_then_sends(project, server):
    project.config["models.a"]["price"] = {"input": 2.0, "output": 8.0}
    project.config["models.twin"] = endpoint(server)  # The same model, so the same requests.
    project.config["logic.aac"] |= {"models": ["a", "twin"], "methods": ["naive", "cot"]}
    first = plan(project)
    assert (first["requests"], first["estimated_requests"], server.paths) == (12, 0, [])
    assert project.sql("from runs") == []
    project.run()
    assert len(server.requests) == 12

    assert (plan(project)["requests"], stale(plan(project))) == (0, {})
    assert "Up to date" in project.call("plan").out

    project.config["logic.aac"] |= {"models": ["a"], "repeats": 3}
    second = plan(project)
    project.run()
    assert second["requests"] == len(server.requests) - 12 == 24
    spent = project.value("select cost_usd from runs order by run_id desc limit 1")
    assert second["cost_usd"] == pytest.approx(spent), "past replies give the reply's length"


def test_the_plan_names_the_reason_and_what_follows(project):
    project.config["logic.aac"]["methods"] = ["naive", "cot"]
    project.run()
    project.write("prompts/cot.txt", "Think: {{ argument }}")
    planned = stale(plan(project))
    assert planned["logic.generate a cot"]["reason"] == "prompt cot changed"
    assert planned["logic.generate a cot"]["requests"] == 6
    assert "logic.generate a naive" not in planned
    project.run()
    assert set(project.ran()) <= set(planned)


def test_requests_that_follow_a_missing_reply_are_estimates(project, server):
    server.script = lambda body: "1"
    del project.config["logic.aac"]
    project.config["exam.mock"] = {"models": ["a"], "methods": ["zero_shot+verify"], "limit": 4}
    planned = plan(project)
    assert (planned["requests"], planned["estimated_requests"]) == (8, 4)
    assert planned["unpriced"] == ["a"]

    project.config["exam.mock"]["methods"] = ["zero_shot"]
    project.run()
    project.config["exam.mock"]["methods"] = ["zero_shot+verify"]
    planned = plan(project)
    assert (planned["requests"], planned["estimated_requests"]) == (4, 0)
    project.run()
    assert len(server.requests) == 8
    assert not any("Unsent" in prompt_of(body) for body in server.requests)


def test_a_judge_is_counted_before_there_is_anything_to_judge(project, server, reference_data):
    server.script = lambda body: f"Sentence {len(server.requests)}."
    del project.config["logic.aac"]
    project.config["lean.dojo"] = {
        "source": reference_data / "lean" / "leandojo-excerpt.json",
        "models": ["a"],
        "methods": ["stepwise"],
        "judge": "a",
    }
    planned = plan(project)
    assert 0 < planned["estimated_requests"] < planned["requests"]
    project.run()
    assert planned["requests"] == len(server.requests)


def test_a_bad_source_is_reported_and_the_rest_is_planned(project):
    project.write("bad.jsonl", b"\x00\x01\x02")
    project.config["logic.bad"] = {"source": "bad.jsonl", "models": ["a"], "methods": ["naive"]}
    planned = plan(project, status=2)
    assert planned["requests"] == 6
    assert "bad.jsonl" in planned["errors"][0]


def test_a_budget_that_the_run_would_refuse_is_refused_by_the_plan(project):
    save, config = project.save, project.root / "proofmill.toml"
    project.save = lambda: (save(), config.write_text("budget = 1\n" + config.read_text()))
    assert "models.a has no price" in plan(project, status=2)["errors"][0]


def test_planning_imports_neither_prefect_nor_the_sdk(project):
    finished = project.spawn("plan", env={"PYTHONPROFILEIMPORTTIME": 1})
    imported = {line.rpartition("|")[2].strip() for line in finished.err.splitlines()}
    assert "polars" in imported
    assert not imported & {"prefect", "openai"}


def test_the_table_names_a_few_cells_and_folds_many(project, server):
    few = project.call("plan").out
    assert "logic.generate aac/a/naive" in few
    assert "logic.check" not in few
    assert "mart." not in few

    names = [f"m{number}" for number in range(30)]
    project.config |= {f"models.{name}": endpoint(server) | {"model": name} for name in names}
    project.config["logic.aac"]["models"] = names
    many = project.call("plan").out
    assert len(many.splitlines()) < 15
    assert re.search(r"logic.generate aac \(30 stages\) +stale +180 +no earlier result", many)
    rows = re.findall(r"  (?:stale|reused)  ", project.call("plan", "--all-stages").out)
    assert len(rows) == len(plan(project)["stages"])
