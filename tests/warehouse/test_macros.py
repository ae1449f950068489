"""A study brings macros in `macros/`, inside its folder of marts."""

from dataclasses import replace

import pytest

from proofmill.extend.registry import installed_studies
from proofmill.warehouse.query import Snapshot
from proofmill.warehouse.store import Store


@pytest.fixture
def marts(tmp_path_factory, monkeypatch):
    """A folder outside Proofmill, as a plugin's is, in the place of the logic study's."""
    folder = tmp_path_factory.mktemp("plugin")
    (folder / "macros").mkdir()
    (folder / "macros/scale.sql").write_text("CREATE MACRO Scaled(x) AS x * factor() -- no end")
    (folder / "macros/units.sql").write_text("create or replace macro factor() as 2;")
    (folder / "scaled_count.sql").write_text("select scaled(count(*)) as n from logic_answers")
    (folder / "plain_count.sql").write_text("select count(*) as n from logic_answers")
    study = replace(installed_studies()["logic"], marts=folder, headlines=())
    monkeypatch.setitem(installed_studies(), "logic", study)
    return folder


def test_an_edited_macro_rebuilds_only_the_marts_that_reach_it(project, marts):
    project.write("sql/mine.sql", "select scaled(5) as n")
    project.run()
    assert project.rows("from scaled_count, mine as own(m)") == [(12, 10)]

    (marts / "macros/units.sql").write_text("create macro factor() as 3;")
    project.run()
    assert project.ran().keys() == {"mart.scaled_count", "mart.mine"}
    assert project.rows("from scaled_count, mine as own(m)") == [(18, 15)]


def test_faulty_macros_stop_only_the_marts_that_call_them(project, marts):
    (marts / "macros/units.sql").write_text("create macro factor() as scaled(;")
    (marts / "macros/again.sql").write_text("create macro wilson_bound() as 1;")
    errors = " ".join(project.run(status=2).err.split())
    assert "again.sql: another file defines the macro 'wilson_bound'" in errors
    assert "scaled_count.sql: Parser Error" in errors
    assert project.value("from plain_count") == 6


def test_any_query_may_call_a_built_in_studys_macro(tmp_path):
    assert Snapshot(Store(tmp_path)).query("select step_categories()[1]").rows == [("correct",)]
