"""A failed check withholds what fails it, names the rows, and loses no reply."""

import pytest

from proofmill.errors import UserError
from proofmill.extend.study import SQL
from proofmill.studies.logic.tables import SAMPLES
from proofmill.warehouse.frames import store_rows
from proofmill.warehouse.manifest import StageId
from proofmill.warehouse.sql.checks import FAILURES, Failure
from proofmill.warehouse.sql.marts import Mart
from proofmill.warehouse.store import Store

ROWS = "from (values (1, 0.5, 0.5), (1, 0.5, 1.5), (2, null, 1)) as t(id, a_share, b_share)"
SIZES = "select experiment, n from logic_accuracy order by all"
ANSWERED = "select experiment, count(*) from logic_answers group by all order by all"


def failure_of(header, folder):
    store = Store(folder)
    files = Mart("x", "sql/x.sql", f"{header}\n{ROWS}").build(store, {})
    return Failure.load(store, files[FAILURES]).message if FAILURES in files else None


@pytest.mark.parametrize(
    ("header", "found"),
    [
        ("-- unique (id)", "`unique (id)` fails on 2 rows:"),
        ("-- UNIQUE(id,\n-- a_share)", "fails on 2 rows:"),
        ("-- check (b_share <= 1)", "1 row:\n  id=1, a_share=0.5, b_share=1.5"),
        ("-- Words.\n\n-- check (columns('share') between 0 and 1)", "fails on 1 row:"),
    ],
)
def test_a_broken_rule_names_its_rows(tmp_path, header, found):
    assert found in failure_of(header, tmp_path)


def test_rules_that_hold_pass_and_a_null_breaks_none(tmp_path):
    assert failure_of("-- unique (id, b_share)\n-- check (a_share < 1)", tmp_path) is None


def test_a_rule_that_cannot_be_tested_is_named(tmp_path):
    with pytest.raises(UserError, match=r"sql/x.sql: `check \(nope > 1\)` cannot be tested"):
        failure_of("-- check (nope > 1)", tmp_path)


def test_every_built_in_mart_declares_its_key():
    marts = [path for path in SQL.glob("*/*.sql") if path.parent.name != "macros"]
    assert marts
    assert [path.name for path in marts if "\n-- unique (" not in path.read_text()] == []


def test_a_stage_cannot_store_a_key_twice(tmp_path):
    rows = [{"sample_id": name} for name in "aba"]
    with pytest.raises(UserError, match="2 rows:\n  experiment=e, sample_id=a"):
        store_rows(Store(tmp_path), SAMPLES, StageId(stage="s", experiment="e"), rows)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("columns", "published"),
    [("experiment, sample_id", [("aac", 6), ("two", 4)]), ("sample_id", [("aac", 6), ("two", 2)])],
)
def test_a_check_withholds_experiments_until_it_passes(project, server, columns, published):
    project.config["logic.two"] = project.config["logic.aac"] | {"limit": 2}
    few = f"select {columns} from logic_answers qualify count(*) over (partition by experiment) > 6"
    check = project.write("sql/checks/few.sql", few)
    project.run()
    project.config["logic.aac"]["limit"] = 8
    project.config["logic.two"]["limit"] = 4

    for _ in range(2):
        err = project.run(status=1).err
        assert "sql/checks/few.sql: the check fails on 8 rows:" in err
        assert err.count("sample_id=") == 5
        assert "until the check passes: experiment aac" in err
        assert project.rows(SIZES) == project.rows(ANSWERED) == published
    assert project.ran() == {}
    assert "few.sql" in project.call("plan").err

    sent = len(server.requests)
    check.unlink()
    project.run()
    assert (project.rows(SIZES), len(server.requests)) == ([("aac", 8), ("two", 4)], sent)


@pytest.mark.slow
@pytest.mark.parametrize("own_file", [False, True])
def test_a_mart_that_fails_keeps_its_last_version_with_those_built_from_it(project, own_file):
    rule = "" if own_file else "-- check (n < 7)\n"
    project.write("sql/counted.sql", f"{rule}select count(*) as n from logic_answers")
    project.write("sql/later.sql", "select c.n, a.n as m from counted c, logic_accuracy a")
    if own_file:
        project.write("sql/checks/small.sql", "from counted where n >= 7")
    project.run()
    project.config["logic.aac"]["limit"] = 8

    for first in (True, False):
        assert "fails on 1 row:\n  n=8" in project.run(status=1).err
        assert ("mart.logic_accuracy" in project.ran()) == first
        assert project.rows("from counted, later") == [(6, 6, 6)]
        assert project.rows(SIZES) == [("aac", 8)]
    assert project.ran() == {"mart.later": "an input failed"}


@pytest.mark.slow
def test_a_withheld_mart_is_not_printed_as_tonights_result(project):
    project.write("sql/checks/small.sql", "from logic_accuracy where n > 6")
    assert "logic_accuracy" in project.run().out
    project.config["logic.aac"]["limit"] = 64

    printed = project.run(status=1).out

    assert "schema_variant_accuracy" in printed
    assert "logic_accuracy" not in printed
