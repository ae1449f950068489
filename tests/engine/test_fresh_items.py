import json
from datetime import timedelta

import pytest

from proofmill.progress import Reporter
from proofmill.report.opening.overview import what_changed
from proofmill.workspace import Workspace
from tests.cli.test_requests import answer, export, take_in
from tests.support.model_server import failure

WEEK = timedelta(weeks=1)
SEEDS = "select distinct seed from logic_samples"
IDS = "select sample_id from logic_samples where experiment = '{}' order by all"


@pytest.fixture
def project(project, clock):
    del project.config["logic.aac"]
    project.config["logic.en"] = {
        "generate": {"depths": [1], "per_depth": 3, "distractors": 0},
        "fresh": "weekly",
        "models": ["a"],
        "methods": ["naive"],
    }
    return project


def compared(project, *names):
    return json.loads(project.call("compare", *names, "--format", "json").out)


def test_the_plan_blames_the_period_or_generate_and_not_the_seed(project, clock):
    project.run()
    clock.today += WEEK
    project.config["logic.en"]["generate"]["per_depth"] = 6
    planned = project.call("plan").out
    assert "setting generate changed, setting period changed" in planned
    assert "seed" not in planned


def test_the_gate_sets_a_new_period_against_the_last_like_with_like(project, server, clock):
    settings = project.config["logic.en"]
    settings["by"] = "depth"
    settings["generate"]["per_depth"] = 63
    project.run("--gate")
    first = project.rows(IDS.format("en"))

    clock.today += WEEK
    assert "regression" not in project.run("--offline", "--gate").err
    assert project.rows(IDS.format("en")) == first

    settings["generate"]["depths"] = [1, 2]
    server.script = lambda body: "No idea."
    assert "(63 items a side, unpaired" in project.run("--gate", status=1).err
    assert project.value(SEEDS) == "0/2026-W53"
    [row] = compared(project)
    assert (row["test"], row["n"], row["left_out"], row["flips"]) == ("unpaired", 63, 63, [])
    groups = [(each["value"], each["verdict"]) for each in row["breakdown"]]
    assert groups == [("1", "worse"), ("2", "no shared items")]
    for style in ("table", "markdown", "csv"):
        assert "unpaired" in project.call("compare", "--format", style).out
    snapshot = Workspace(project.root, Reporter()).snapshot()
    topic, _ = what_changed(snapshot, snapshot.manifest)
    assert (topic.headline, "an unpaired test" in topic.summary) == ("1 worse", True)

    settings["generate"]["depths"], settings["fresh"] = [1], "2026-W52"
    project.run()
    assert project.rows(IDS.format("en")) == first
    assert project.value("select requests_sent from runs order by run_id desc limit 1") == 0
    earliest = project.value("select min(run_id) from runs")
    [row] = compared(project, earliest, "latest")
    assert (row["test"], row["verdict"]) == ("paired", "same")


def test_a_period_is_finished_by_all_experiments_before_the_next(project, server, clock):
    english = project.config["logic.en"]
    project.config["logic.ja"] = english | {"generate": english["generate"] | {"language": "ja"}}
    server.script = lambda body: "True" if "。" not in str(body) else failure(400)
    project.run(status=1)

    clock.today += WEEK
    server.script = lambda body: "True"
    assert "the items of 2026-W52 were unfinished" in project.run().err
    assert project.value(SEEDS) == "0/2026-W52"
    assert project.rows(IDS.format("en")) == project.rows(IDS.format("ja"))
    assert compared(project, "en", "ja")[0]["test"] == "paired"

    project.run("--only", "en")
    assert "do not have the same fresh items" in project.call("compare", "en", "ja").err


def test_a_period_that_gets_no_further_is_let_go(project, server, clock):
    project.run()
    server.script = lambda body: failure(400)
    for _ in range(2):
        clock.today += WEEK
        project.run(status=1)
        assert project.value(SEEDS) == "0/2026-W53"
    project.run("--offline")
    assert project.value(SEEDS) == "0/2026-W52"

    server.script = lambda body: "True"
    project.run()
    assert project.value(SEEDS) == "0/2027-W01"


def test_exported_requests_keep_their_period_until_they_are_answered(project, clock):
    project.config["models.a"] = {"model": "scripted"}
    requests, _ = export(project)
    clock.today += WEEK
    for _ in range(2):
        project.run(status=1)
    assert "3 stored" in take_in(project, map(answer, requests)).out
    project.run("--offline")
    assert project.value(SEEDS) == "0/2026-W52"
    later, _ = export(project)
    assert len({each["custom_id"] for each in (*requests, *later)}) == 6


@pytest.mark.parametrize(
    ("keys", "message"),
    [({"fresh": "daily"}, "add that"), ({"fresh": "2027-W60", "generate": {}}, '"weekly"')],
)
def test_fresh_is_refused_where_it_means_nothing(project, keys, message):
    project.config["logic.en"] = {"models": ["a"], **keys}
    assert message in project.run(status=2).err
