"""A workspace that a release wrote opens whole, and none of its replies is bought again."""

import json
import re
import signal
import tarfile
from collections import Counter

import pytest

from tests.support.in_process import killed_run
from tests.support.model_server import prompt_of
from tests.support.project import Project


class Released(Project):
    def save(self):
        """It has its own config."""


@pytest.fixture(params=["format-1"])
def released(request, tmp_path, reference_data):
    with tarfile.open(reference_data / "released" / f"{request.param}.tar.gz") as archive:
        archive.extractall(tmp_path / "workspace", filter="data")
    return Released(tmp_path / "workspace")


@pytest.fixture
def expected(released):
    return json.loads((released.root / "expected.json").read_bytes())


def comparable(rows, columns):
    def plain(value):
        return round(value, 9) if isinstance(value, float) else value

    return Counter(json.dumps([plain(row[name]) for name in columns]) for row in rows)


def assert_holds(released, table, rows, where="true"):
    columns = list(rows[0]) if rows else []
    found = released.sql(f"from {table} where {where}")
    assert comparable(found, columns) == comparable(rows, columns), table


@pytest.mark.slow
def test_every_table_and_history_is_there(released, expected):
    for table, content in expected.items():
        if table.startswith("history."):
            assert released.value(f"select count(*) from {table}") == content, table
        else:
            assert_holds(released, table, content)
    assert released.call("cache", "verify").status == 0
    assert released.call("report").status == 0
    assert "No price" not in (released.root / "report.html").read_text()
    assert "an earlier version" in released.call("sql", "from step_error_categories").err


@pytest.mark.slow
def test_a_kill_around_the_migration_spoils_nothing(released, expected):
    marker = released.root / "warehouse/format"
    released.sql("from runs")
    assert marker.read_text() == "1\n"  # Reading migrates nothing.

    for rename, version in ((1, "1\n"), (2, "2\n"), (9, "2\n")):
        assert killed_run(released, rename, "--only", "logic") == -signal.SIGKILL
        assert marker.read_text() == version
        for table in ("llm_calls", "logic_answers", "logic_accuracy"):
            assert_holds(released, table, expected[table])
    assert released.call("cache", "verify").status == 0


@pytest.mark.parametrize("source", ["cache", "export"])
def test_logic_and_exam_send_nothing_and_give_the_same_figures(
    released, expected, prefect_api, source
):
    if source == "export":
        (released.root / "cache").rename(released.root / "aside")
        assert released.call("cache", "import", "replies.jsonl.gz").status == 0

    released.run("--only", "logic", "--only", "exam")

    assert released.value("select requests_sent from runs order by run_id desc limit 1") == 0
    for table in ("llm_calls", "llm_usage", "exam_results", "human_labels"):
        assert_holds(released, table, expected[table])
    # The first release's intervals ignored clusters.
    figures = [
        {name: value for name, value in row.items() if "ci_" not in name}
        for row in expected["logic_accuracy"]
    ]
    assert_holds(released, "logic_accuracy", figures)


@pytest.mark.slow
def test_lean_sends_only_the_prompts_that_gained_something(released, expected, server, prefect_api):
    config = released.root / "proofmill.toml"
    config.write_text(config.read_text().replace("http://127.0.0.1:9/v1", server.url))
    server.script = lambda body: f"New text {len(prompt_of(body))}."
    labelled = "select theorem, step, explanation, label_id from step_labels join step_explanations"
    labelled += " using (experiment, model, method, repeat, file, theorem, step)"
    before = released.rows(f"{labelled} where labeller = 'human'")

    planned = released.call("plan", "--only", "lean").out
    released.run("--only", "lean")

    assert f"stale: {len(server.requests)} requests" in planned
    old = {row["cache_key"]: row for row in expected["llm_calls"] if row["experiment"] == "samples"}
    was = {json.loads(row["messages"])[-1]["content"] for row in old.values()}
    steps = released.sql("from llm_calls where purpose = 'step'")
    new = [
        json.loads(row["messages"])[-1]["content"] for row in steps if row["cache_key"] not in old
    ]
    assert 0 < len(new) < len(steps)
    assert was.isdisjoint(new)
    for prompt in new:
        gained = re.search("^(Definition|Number type):|^Step: (simp|grind)", prompt, re.M)
        tactic = re.search("^Step: .*", prompt, re.M)[0]
        assert gained or any(tactic in each and "more]" in each for each in was), prompt

    assert_holds(released, "human_labels", expected["human_labels"])
    texts = set(released.rows("select theorem, step, explanation from step_explanations"))
    kept = {row for row in before if row[:3] in texts}
    assert set(released.rows(f"{labelled} where labeller = 'human'")) == kept
    assert 0 < len(kept) < len(before)
