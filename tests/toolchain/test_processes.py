import os
import select
import subprocess
import sys

import pytest

from proofmill.errors import UserError
from proofmill.toolchain.processes import Service, free_port

PARENT = """
import os, pathlib, sys
from proofmill.toolchain.processes import Service
script = 'exec 3>"$0"; (trap "" TERM; echo $$ >&3; exec sleep 60) & wait'
with Service(["sh", "-c", script, sys.argv[1]], os.environ, pathlib.Path(sys.argv[2])):
    input()
"""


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
