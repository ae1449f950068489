import asyncio
import io
import os
import pty
import subprocess
from pathlib import Path

import pytest

from tests.support.project import COMMAND, Project, proofmill


@pytest.fixture
def empty(tmp_path):
    return Project(tmp_path)


def test_init_writes_the_checkouts_own_config_and_overwrites_nothing(tmp_path):
    config = tmp_path / "new/proofmill.toml"
    assert proofmill("init", config.parent).status == 0
    assert config.read_text() == (Path(__file__).parents[2] / "proofmill.toml").read_text()
    config.write_text("mine")
    assert proofmill("init", config.parent).status == 2
    assert config.read_text() == "mine"


def test_the_folder_may_come_before_or_after_the_command(empty):
    empty.save()
    assert proofmill("sql", "select 1 as a", "-C", empty.root, "--format", "csv").out == "a\n1\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run"], "there is no experiment"),
        (["sql", "from logic_accuracy"], "Start with `proofmill run`"),
        (["sql", "selec 1"], "syntax error"),
        (["prompts", "cott"], "Did you mean 'cot'?"),
        (["-C", "nowhere", "run"], "nowhere"),
    ],
)
def test_bad_usage_gets_one_message_and_status_2(empty, arguments, message):
    finished = empty.call(*arguments)
    assert (finished.status, finished.out) == (2, "")
    assert message in finished.err


def test_a_folder_without_a_config_points_to_init(tmp_path):
    assert "proofmill init" in proofmill("-C", tmp_path, "run").err


def test_json_is_valid_and_loses_no_column(empty):
    query = "select 1.5 as a, 'nan'::double as a, [date '2024-01-02'] as d, '論' as t"
    assert empty.sql(query) == [{"a": 1.5, "a_1": None, "d": ["2024-01-02"], "t": "論"}]
    assert empty.sql("from runs") == []


@pytest.mark.parametrize(
    ("style", "value", "line"),
    [
        ("csv", "'=1+1'", "'=1+1"),
        ("csv", "-1", "-1"),
        ("markdown", "'<b>|a_b'", r"| \<b\>\|a_b |"),
        ("table", "chr(27) || '[2J' || chr(10)", r"\x1b[2J\n"),
    ],
)
def test_text_stays_text(empty, style, value, line):
    assert empty.call("sql", f"select {value} as v", "--format", style).out.splitlines()[-1] == line


def test_tables_line_up_with_japanese(empty):
    out = empty.call("sql", "from (values ('憲法', 1), ('abc', 22)) t(s, n)").out
    assert out.splitlines()[2:] == ["憲法   1", "abc   22"]


def test_a_query_may_come_on_standard_input(empty, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("select 7 as n;"))
    assert empty.call("sql", "--format", "csv").out == "n\n7\n"


@pytest.mark.slow
def test_progress_is_live_on_a_terminal_and_plain_in_a_log(project, server):
    async def slowly(body):
        await asyncio.sleep(0.4)
        return "True"

    server.script = slowly
    project.config["models.a"]["concurrency"] = 1
    log = project.run().err
    assert "logic.generate aac/a/naive: 6/6 done, 0 cached, 0 failed" in log
    assert "\x1b" not in log

    project.config["logic.aac"]["repeats"] = 2
    project.save()
    screen, terminal = pty.openpty()
    env = {**os.environ, "TERM": "xterm", "COLUMNS": "120"}
    shown = b""
    with subprocess.Popen([COMMAND, "-C", project.root, "run"], stderr=terminal, env=env):
        os.close(terminal)
        while b"stages ran" not in shown:
            shown += os.read(screen, 4096)
    os.close(screen)
    assert b"0 cached, 0 failed, 6 more unchanged, " in shown
    assert b" left" in shown
    assert b"\x1b[" in shown
