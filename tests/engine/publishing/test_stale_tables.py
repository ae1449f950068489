"""Each way in which a table can be older than its run is told wherever the table is shown."""

import html
import itertools
import json
import shutil
import threading
from copy import deepcopy
from datetime import timedelta

import pytest

import proofmill
from proofmill.progress import Reporter
from proofmill.running import update_marts
from proofmill.warehouse.notices import notices, stale_in
from proofmill.workspace import Workspace
from tests.support.faults import wait_until
from tests.support.model_server import ModelServer, failure
from tests.support.project import Project, endpoint

ROWS = "text,label\nAll newts swim.,true\nOtto is a newt.,false\n"
BEST = "select model, max(overall_accuracy) as best from logic_accuracy group by all"


@pytest.fixture(scope="module")
def template(tmp_path_factory, prefect_api):
    """Two experiments and two marts of the user's, one built from the other, after one run."""
    with ModelServer(lambda body: "True") as server:
        naive = {"models": ["a"], "methods": ["naive"]}
        config = {
            "models.a": endpoint(server),
            "logic.aac": naive | {"limit": 6},
            "logic.own": naive | {"source": "own.csv"},
        }
        project = Project(tmp_path_factory.mktemp("template"), config)
        project.write("own.csv", ROWS)
        project.write("sql/best.sql", BEST)
        project.write("sql/top.sql", "select max(best) as top from best")
        project.run()
        yield project


@pytest.fixture
def two(template, tmp_path):
    return Project(shutil.copytree(template.root, tmp_path / "copy"), deepcopy(template.config))


def first_run(project):
    return project.value("select min(run_id) from runs")


def stale(project, table):
    return project.rows(f"select experiment, run_id from stale_tables where table_name = '{table}'")


def assert_told(project, capsys, table, *phrases):
    """In sql, export, Python and the report. What goes to standard output stays data."""
    queried, exported = project.call("sql", f"from {table}"), project.call("export", table)
    capsys.readouterr()
    proofmill.open(project.root).sql(f"select * from {table.upper()}")
    python = capsys.readouterr().err
    report = project.call("report", "--output", "-")
    for text in (queried.err, exported.err, python, html.unescape(report.out), report.err):
        for phrase in ("Not up to date", *phrases):
            assert phrase in text
    assert table in queried.err
    assert "Not up to date" not in queried.out + exported.out
    assert (queried.status, exported.status, report.status) == (0, 0, 0)
    return html.unescape(report.out)


def left_out(project):
    project.run("--only", "aac")


def source_missing(project):
    (project.root / "own.csv").unlink()
    project.run(status=2)


def only_source_missing(project):
    del project.config["logic.aac"]
    source_missing(project)


def stage_failed(project):
    project.write("own.csv", "text,label\nAll newts swim.,perhaps\n")
    project.run(status=2)


def nothing_cached(project):
    project.write("own.csv", ROWS.replace("newt", "toad"))
    project.run("--offline", status=1)


def check_failed(project):
    project.write("sql/checks/no_own.sql", "from logic_samples where experiment = 'own'")
    project.run(status=1)


@pytest.mark.parametrize(
    ("mishap", "reason"),
    [
        (left_out, "did not include"),
        (source_missing, "own.csv"),
        (only_source_missing, "own.csv"),
        (stage_failed, "'perhaps' is not a label"),
        (nothing_cached, "the cache has no reply"),
        (check_failed, "sql/checks/no_own.sql"),
    ],
)
def test_an_experiment_that_is_kept(two, capsys, mishap, reason):
    mishap(two)
    for table in ("logic_samples", "logic_answers", "llm_calls", "logic_accuracy", "top"):
        assert stale(two, table) == [("own", first_run(two))]
    assert not stale(two, "models") and not stale(two, "_replies")
    page = assert_told(two, capsys, "logic_accuracy", "'own'", first_run(two), reason)
    assert page.count("Not up to date") == 2, "once at the top, and once in its section"
    assert (">Nothing<" in page) == (mishap is left_out)
    assert reason in two.call("compare").err
    assert not two.call("sql", "from models, runs, history.logic_accuracy").err


@pytest.mark.parametrize(
    ("file", "text", "status", "reason"),
    [
        ("best", "selec 1", 2, "sql/best.sql, line 1"),
        ("best", "select nothing from logic_accuracy", 2, "sql/best.sql"),
        ("best", f"-- check (best > 1)\n{BEST}", 1, "`check (best > 1)` fails"),
        ("checks/low", "from best", 1, "sql/checks/low.sql"),
    ],
)
def test_a_mart_that_is_broken_or_withheld(two, capsys, file, text, status, reason):
    two.write(f"sql/{file}.sql", text)
    closing = two.run(status=status).err.splitlines()[-1]
    assert "failed in part" in closing
    assert closing.endswith("published 2 of 2 experiments, and kept the last version of best, top.")
    assert two.rows("select table_name, experiment, run_id from stale_tables") == [
        (table, None, first_run(two)) for table in ("best", "top")
    ]
    page = assert_told(two, capsys, "best", first_run(two), reason)
    assert ">Nothing<" not in page and "failed in part" in page
    assert two.call("sql", "from top").err.count("Not up to date: top") == 1
    assert "Not up to date" not in two.call("compare").err
    assert not two.call("sql", "from logic_accuracy").err


def test_a_run_that_is_killed(two, server, capsys):
    asked, release = threading.Event(), threading.Event()
    server.script = lambda body: asked.set() or (release.wait(60) and "True")
    two.config["models.a"] = endpoint(server)
    with two.start("run") as process:
        wait_until(asked.is_set, process)
        assert not two.rows("from stale_tables"), "a run under way has not failed yet"
        process.kill()
    release.set()
    assert_told(two, capsys, "logic_accuracy", first_run(two), "before it published anything")
    assert stale(two, "logic_accuracy") == [(None, first_run(two))]


def test_replies_of_a_refresh_period_that_has_passed(project, server, capsys, clock):
    project.config["models.a"]["refresh"] = "weekly"
    serial = itertools.count()
    server.script = lambda body: failure(422) if next(serial) == 0 else "True"
    project.run(status=1)
    clock.today += timedelta(weeks=1)
    err = project.run().err
    assert "complete, with old replies" in err and "warning: Not up to date: 'aac'" in err
    assert_told(project, capsys, "logic_accuracy", "'aac'", "2026-W52")
    assert "old replies" not in project.run().err
    assert not project.rows("from stale_tables")


def test_the_origin_and_the_cause_outlast_later_runs_until_the_fault_is_mended(two):
    source_missing(two)
    closing = two.run(status=2).err.splitlines()[-1]
    assert closing.endswith("published 1 of 2 experiments, and kept the last version of 'own'.")
    left_out(two)
    [(run_id, reason)] = two.rows("select distinct run_id, reason from stale_tables")
    assert run_id == first_run(two) and "own.csv" in reason
    for arguments in (["figures"], ["logic_answers", "--output", "answers.parquet"]):
        assert "Not up to date" in two.call("export", *arguments).err

    two.write("own.csv", ROWS)
    two.run()
    assert not two.rows("from stale_tables")
    assert "Not up to date" not in two.call("report", "--output", "-").out


def test_the_origin_is_found_in_runs_that_did_not_record_it(two):
    left_out(two)
    newest = max((two.root / "warehouse/runs").iterdir())
    manifest = json.loads(newest.read_bytes())
    assert manifest.pop("stale")
    newest.write_text(json.dumps(manifest))
    left_out(two)
    assert stale(two, "logic_answers") == [("own", first_run(two))]


def test_updating_the_marts_alone_makes_nothing_stale_and_hides_nothing(two):
    update_marts(Workspace(two.root, Reporter()))
    assert not two.rows("from stale_tables")
    left_out(two)
    update_marts(Workspace(two.root, Reporter()))
    assert stale(two, "logic_answers") == [("own", first_run(two))]


def test_another_study_leaves_these_marts_alone(project):
    project.config["exam.mock"] = {"models": ["a"], "methods": ["zero_shot"], "limit": 2}
    project.run()
    left_out(project)
    tables = {name for (name,) in project.rows("select table_name from stale_tables")}
    assert {"exam_results", "llm_usage"} <= tables and "modifier_effects" not in tables


def test_an_open_shell_hears_of_a_later_run(two):
    snapshot = Workspace(two.root, Reporter()).snapshot()
    assert not stale_in(snapshot)
    two.run()
    [notice] = notices(stale_in(snapshot), ["top"])
    assert two.value("select max(run_id) from runs") in notice


def test_a_plan_reports_bad_rows_as_the_run_does(project):
    project.config["logic.aac"] = {"source": "own.csv", "models": ["a"], "methods": ["naive"]}
    project.write("own.csv", f"{ROWS}Otto swims.,perhaps\nAll newts swim.,true\n")

    def problems(finished):
        assert finished.status == 2
        return [line for line in finished.err.splitlines() if "own.csv, line" in line]

    planned = problems(project.call("plan"))
    assert [line.partition(":")[0] for line in planned] == ["error", "warning"]
    assert planned == problems(project.call("run")) == problems(project.call("plan"))
    errors = [planned[0].removeprefix("error: ")]
    assert json.loads(project.call("plan", "--format", "json").out)["errors"] == errors
    assert proofmill.open(project.root).plan().errors == errors
