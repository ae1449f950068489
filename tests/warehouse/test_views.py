import shutil

import duckdb
import pytest

pytestmark = pytest.mark.slow


def open_database(project):
    return duckdb.connect(str(project.root / "warehouse/proofmill.duckdb"))


def test_the_database_file_matches_the_command_and_everything_has_a_comment(project):
    project.run()
    project.config["logic.aac"]["limit"] = 4
    project.run()

    with open_database(project) as database:
        views = database.sql("""
            select schema_name || '.' || view_name, comment from duckdb_views() where not internal
        """).fetchall()
        assert {"main.llm_calls", "history.logic_accuracy", "main.runs"} <= set(dict(views))
        for name, comment in views:
            assert comment.startswith("One row per"), name
            count = f"select count(*) from {name}"
            assert database.sql(count).fetchall() == project.rows(count), name
        assert database.sql("select count(*) from history.logic_answers").fetchall() == [(10,)]
        undocumented = """
            select table_name, column_name from duckdb_columns()
            where not internal and (comment is null or comment like 'See %')
        """
        assert database.sql(undocumented).fetchall() == project.rows(undocumented) == []


def test_an_open_session_blocks_no_run_and_sees_its_results(project):
    project.run()
    with open_database(project) as database:
        database.sql("create table notes as select 1 as n")
        project.config["logic.aac"]["limit"] = 8
        finished = project.spawn("run")
        assert (finished.status, "warning" in finished.err) == (0, False)
        assert database.sql("select n from logic_accuracy").fetchall() == [(8,)]


def test_a_moved_workspace_keeps_its_results(project, server, tmp_path):
    project.run()
    project.root = shutil.move(project.root, tmp_path / "moved")
    project.run()
    assert (len(server.requests), project.ran()) == (6, {})
    with open_database(project) as database:
        assert database.sql("select n from logic_accuracy").fetchall() == [(6,)]
