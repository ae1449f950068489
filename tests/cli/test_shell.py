import io
import os
import pty
import select
import signal
import subprocess
import sys
import time

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

from proofmill.cli.completion import SqlCompleter
from proofmill.warehouse.views import RUN_TABLES
from tests.support.project import COMMAND, Project

pytestmark = pytest.mark.slow

CTRL_C, CTRL_D = "\x03", "\x04"


class Keyboard(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.setenv("PROOFMILL_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("COLUMNS", "80")
    return Project(tmp_path / "w")


@pytest.fixture
def shell(here, monkeypatch):
    def type_in(keys):
        monkeypatch.setattr(sys, "stdin", Keyboard())
        with create_pipe_input() as pipe, create_app_session(pipe, DummyOutput()):
            pipe.send_text(keys + CTRL_D)
            finished = here.call("sql")
        assert finished.status == 0, finished.err
        return finished

    return type_in


def test_a_query_runs_at_its_closing_semicolon(shell):
    out = shell("dropped" + CTRL_C + "\rselect '憲;\r' -- ;\ras a, 2 as n; -- done\r").out
    assert out.splitlines() == ["a      n", "─────  ─", "憲;\\n  2"]


def test_a_long_result_is_cut_without_being_computed(shell):
    finished = shell("select if(range < 5e7, range, error('too far')) from range(1e12::bigint);\r")

    assert finished.out.split()[-1] == "99"
    assert "first 100 rows" in finished.err


def test_wide_results_never_wrap_and_one_row_is_given_whole(shell):
    columns = ", ".join(f"repeat('{name}', 90) as {name}" for name in "abcd")
    two, one = (shell(f"select {columns} from range({rows});\r") for rows in (2, 1))

    assert max(map(len, two.out.splitlines())) <= 80
    assert "No room for c, d." in two.err
    assert one.out.splitlines()[-1] == "d: " + "d" * 90


def test_tables_and_columns_are_listed_with_their_comments(shell):
    out = " ".join(shell(".tables\r.columns history.runs;\r.quit\r.help\r").out.split())

    assert f"stage_runs {RUN_TABLES['stage_runs'].comment}" in out
    assert "started_at (timestamp) When the run began" in out
    assert out.count("run_id (") == 1 and ".quit" not in out


@pytest.mark.parametrize(
    ("entry", "meant"),
    [
        (".columns run", "runs"),
        (".table", ".tables"),
        ("select staus from runs;", "status"),
        ("select r.cost from runs as r;", "cost_usd"),
        ("from runs join stage_runs using (runid);", "run_id"),
        ("select totl from (select 1 as total);", "total"),
    ],
)
def test_a_wrong_name_gets_a_suggestion_and_the_shell_goes_on(shell, entry, meant):
    finished = shell(f"{entry}\rselect 6 * 7;\r")
    assert f"Did you mean '{meant}'?" in finished.err and "42" in finished.out


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("from sta|", ["stage_runs", "stale_tables"]),
        ("from history.r|", ["runs"]),
        ("select sta| from runs", ["started_at", "status", "stage_runs", "stale_tables"]),
        ("select r.sta| from runs as r", ["started_at", "status"]),
        ("SEL|", ["select"]),
        (".t|", [".tables"]),
        (".columns r|", ["runs"]),
    ],
)
def test_completion(typed, offered):
    completer = SqlCompleter(RUN_TABLES, ["select"], {".tables": ""})
    document = Document(typed.replace("|", ""), typed.index("|"))
    assert [each.text for each in completer.get_completions(document, CompleteEvent())] == offered


def test_on_a_terminal_history_is_recalled_and_ctrl_c_cancels_only_the_query(here, shell, tmp_path):
    shell("select 1111 * 3;\r")
    started = tmp_path / "started.csv"
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = subprocess.Popen(
        [COMMAND, "-C", here.root, "sql"], env={**os.environ, "TERM": "xterm"}, **streams
    )

    def wait_for(text):
        seen = b""
        while text.encode() not in seen:
            assert select.select([ours], [], [], 30)[0], seen
            seen += os.read(ours, 4096)

    try:
        wait_for("sql>")
        os.write(ours, b"\x1b[A")
        wait_for("1111")
        os.write(ours, b"\r")
        wait_for("3333")
        endless = "select sum(hash(range)) from range(1e15::bigint)"
        os.write(ours, f"copy (select 1) to '{started}'; {endless};\r".encode())
        for _ in range(600):
            time.sleep(0.1)
            if started.exists():
                break
        process.send_signal(signal.SIGINT)
        wait_for("Cancelled")
        os.write(ours, b"select 2222 * 2;\r.quit\r")
        wait_for("4444")
        assert process.wait(60) == 0
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)
