import asyncio
import os
import select
import subprocess
import sys

import pytest

from proofmill.errors import UserError
from proofmill.toolchain.processes import ChildProcess, Service, free_port, run, run_async

PARENT = """
import os, pathlib, sys
from proofmill.toolchain.processes import Service
script = 'exec 3>"$0"; (trap "" TERM; echo $$ >&3; exec sleep 60) & wait'
with Service(["sh", "-c", script, sys.argv[1]], os.environ, pathlib.Path(sys.argv[2])):
    input()
"""


@pytest.fixture(params=["run", "run_async"])
def either_run(request):
    return run if request.param == "run" else lambda *words: asyncio.run(run_async(*words))


def test_a_program_gets_its_folder_and_only_its_variables(either_run, tmp_path, monkeypatch):
    monkeypatch.setenv("OTHER", "secret")
    script = 'printf "$GIVEN$OTHER"; pwd >&2; exit 3'
    result = either_run(["/bin/sh", "-c", script], {"GIVEN": "yes"}, tmp_path)
    assert (result.status, result.out, result.complaint) == (3, "yes", str(tmp_path))


def test_a_missing_program_has_no_status(either_run):
    result = either_run(["./no-such-program"], {})
    assert result.status is None
    assert "No such file" in result.complaint


def test_a_slow_program_times_out(either_run):
    with pytest.raises(TimeoutError):
        either_run(["sleep", "600"], os.environ, None, 0.1)


def test_cancelling_ends_the_program(tmp_path):
    os.mkfifo(tmp_path / "alive")

    async def cancelled_once_started():
        command = ["sh", "-c", "exec sleep 600 >alive"]
        task = asyncio.create_task(run_async(command, os.environ, tmp_path))
        with await asyncio.to_thread((tmp_path / "alive").open, "rb") as alive:
            task.cancel()
            await asyncio.wait([task])
            return select.select([alive], [], [], 30)[0] and alive.read()

    assert asyncio.run(cancelled_once_started()) == b""


def test_lines_come_while_the_program_runs(tmp_path):
    async def read(log):
        script = "echo one; until [ -e seen ]; do sleep 0.01; done; echo two"
        with ChildProcess(["sh", "-c", script], os.environ, None, log, tmp_path) as child:
            lines = child.lines()
            first = await anext(lines)
            (tmp_path / "seen").touch()
            return [first, *[line async for line in lines]]

    with (tmp_path / "log").open("wb") as log:
        assert asyncio.run(read(log)) == [b"one\n", b"two\n"]


def test_a_server_answers_despite_a_proxy_setting(tmp_path, monkeypatch):
    monkeypatch.setenv("http_proxy", "unusable:")
    monkeypatch.setenv("no_proxy", "")
    port = str(free_port())
    command = [sys.executable, "-m", "http.server", "-b", "127.0.0.1", "-d", tmp_path, port]
    with Service(command, {}, tmp_path / "log") as service:
        service.wait_until_ready(f"http://127.0.0.1:{port}/", 60)
        assert service.running
    service.stop()
    assert not service.running


@pytest.mark.parametrize(
    ("command", "timeout", "message"),
    [
        (["sh", "-c", "echo no disk; exit 3"], 60, "(?s)sh stopped before.*no disk"),
        (["./no-such-program"], 60, "No such file"),
        (["sleep", "60"], 0.1, "not ready within 0.1 s"),
    ],
)
def test_a_failed_start_is_explained(tmp_path, command, timeout, message):
    with (
        Service(command, os.environ, tmp_path / "log") as service,
        pytest.raises(UserError, match=message),
    ):
        service.wait_until_ready(f"http://127.0.0.1:{free_port()}/", timeout)


@pytest.mark.parametrize("killed", [True, False])
def test_children_and_grandchildren_end_with_the_parent(tmp_path, killed):
    # Both hold this pipe open, so it reaches its end only when both are gone.
    os.mkfifo(tmp_path / "alive")
    command = [sys.executable, "-c", PARENT, tmp_path / "alive", tmp_path / "log"]
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE) as parent,
        (tmp_path / "alive").open("rb", buffering=0) as alive,
    ):
        assert os.getsid(int(alive.readline())) != os.getsid(parent.pid)
        if killed:
            parent.kill()
        else:
            parent.communicate(b"\n")
        assert select.select([alive], [], [], 30)[0]
        assert alive.read() == b""
