"""A `.sql` file in the workspace's `sql/` becomes a table."""

import json

import duckdb
import pytest

from proofmill.engine.graph import Graph
from proofmill.progress import Reporter
from proofmill.workspace import Workspace
from tests.support.project import Project

COUNTED = "-- One row in all.\n-- n: Answers.\nselect count(*) as n from Logic_Answers; -- done\n"


@pytest.fixture
def idle(tmp_path):
    """A workspace that is only read, never run."""
    model = {"base_url": "http://127.0.0.1:9/v1", "model": "unused"}
    project = Project(tmp_path, {"models.a": model, "logic.aac": {"models": ["a"]}})
    project.save()
    return project


def graph_of(project):
    return Graph(Workspace(project.root, Reporter()))


def in_the_database_file(project, query):
    with duckdb.connect(str(project.root / "warehouse/proofmill.duckdb")) as database:
        return database.sql(query).fetchall()


@pytest.mark.parametrize(
    ("name", "sql", "message"),
    [
        ("x", "-- 論理論理論理論理\nselect 1\nfrm a b\n\n\n\n", "sql/x.sql, line 3: syntax error"),
        ("x", "from logic_answer", "Did you mean 'logic_answers'?"),
        ("x", "from exam_answers", "no experiment in the config"),
        ("x", "from x", "built from itself (x → x)"),
        ("x", "-- nothing yet", "one select statement"),
        ("x", "create table y as select 1", "one select statement"),
        ("x", "pivot logic_answers on status", "must list its values"),
        ("x", "from history.logic_answers", "history.logic_answers, which grows"),
        ("x", "from runs", "runs, which grows"),
        ("x", "from read_csv('a.csv')", "read_csv()"),
        ("x", "from 'a.csv'", "outside the warehouse"),
        ("x", "select current_date", "keeps changing"),
        ("x", "from models order by RANDOM()", "keeps changing"),
        ("LLM_Calls", "select 1", "built-in table"),
        ("exam_results", "select 1", "built-in table"),
        ("my table", "select 1", "Rename the file"),
        ("order", "select 1", "reserved word"),
    ],
)
def test_a_faulty_file_gets_one_message(idle, name, sql, message):
    idle.write(f"sql/{name}.sql", sql)
    [fault] = graph_of(idle).faults.values()
    assert fault.startswith(f"sql/{name}.sql")
    assert message in fault


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp932"])
def test_a_file_is_read_as_it_was_saved_and_other_files_are_left_alone(idle, encoding):
    sql = "-- 正解の数です。\nselect count(*) from logic_answers where status != 'あいう';\n"
    idle.write("sql/Mine.SQL", sql.replace("\n", "\r\n").encode(encoding))
    for other in ("logic/logic_accuracy.sql", "._mine.sql", "notes.txt"):
        idle.write(f"sql/{other}", "not SQL")
    graph = graph_of(idle)
    assert graph.faults == {}
    assert [(each.name, each.sql) for each in graph.selects if each.own] == [("mine", sql)]


@pytest.mark.parametrize(
    ("sql", "reads"),
    [
        ("with models as (from models) from models", ("models",)),
        ("with runs as (select 1), b as (from runs) from b, range(2), unnest([1])", ()),
        ("with recursive r(n) as (select 1 union select n + 1 from r where n < 3) from r", ()),
        ("from (with models as (select 1) from models), main.models", ("models",)),
    ],
)
def test_a_name_from_with_is_told_from_a_table(idle, sql, reads):
    idle.write("sql/x.sql", sql)
    graph = graph_of(idle)
    assert (graph.faults, [each.reads for each in graph.selects if each.own]) == ({}, [reads])


@pytest.mark.slow
def test_marts_are_built_in_order_only_when_stale_and_go_with_their_file(project):
    doubled = project.write("sql/a_doubled.sql", "select 2 * n as N from counted")
    project.write("sql/Counted.sql", COUNTED)
    project.run()
    assert project.sql("from a_doubled") == [{"N": 12}]
    comments = "select distinct comment from duckdb_columns() where table_name = 'a_doubled'"
    assert project.value(f"{comments} and column_name = 'N'") == "Answers."

    project.write("sql/a_doubled.sql", "select 3 * n as N from counted")
    planned = json.loads(project.call("plan", "--format", "json").out)["stages"]
    project.run()
    stale = {"mart.a_doubled": "query sql/a_doubled.sql changed"}
    assert {each["stage"]: each["reason"] for each in planned if not each["reused"]} == stale
    assert project.ran() == stale

    doubled.unlink()
    project.run()
    assert "There is no table 'a_doubled'" in project.call("sql", "from a_doubled").err
    assert project.rows("select n from history.a_doubled order by run_id") == [(12,), (18,)]
    schemas = "select schema_name from duckdb_views() where view_name = 'a_doubled'"
    assert in_the_database_file(project, schemas) == [("history",)]


@pytest.mark.slow
@pytest.mark.parametrize("broken", ["select nope from logic_answers", "from copied"])
def test_a_broken_mart_keeps_its_last_version_and_stops_nothing_else(project, broken):
    project.write("sql/counted.sql", COUNTED)
    project.write("sql/copied.sql", "from counted")
    project.run()
    project.write("sql/counted.sql", broken)
    project.config["logic.aac"]["limit"] = 8

    assert project.run(status=2).err.count("error: sql/co") == 1
    assert project.rows(
        "select a.n, b.n as b, c.n as c from logic_accuracy a, counted b, copied c"
    ) == [(8, 6, 6)]


@pytest.mark.slow
def test_history_outlives_a_change_of_types(project):
    for row in (
        "7 as x, {'a': 1} as y, null as z",
        "[1] as x, {'b': 2} as y, date '2020-01-01' as z",
        "2.5::double as X, {'c': 3} as y, sum(1) as z",
    ):
        project.write("sql/shifting.sql", f"select {row}")
        project.run()
    history = "select x, z from history.shifting order by run_id"
    expected = [(7, None), (None, None), (2.5, 1)]
    assert project.rows(history) == in_the_database_file(project, history) == expected
    assert in_the_database_file(project, "from shifting") == [(2.5, {"c": 3}, 1)]
    assert len(project.rows("from history.shifting")) == 3
