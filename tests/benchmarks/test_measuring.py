import os
import sys

import psutil
import pytest

from benchmarks.measuring import InvalidRunError, measure

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="subreapers are Linux's")

# Work is fixed in CPU time, so a busy machine changes nothing here.
BURN = 0.3
PRELUDE = f"""
import os, signal, time

def burn():
    until = time.process_time() + {BURN}
    while time.process_time() < until:
        pass
"""


def measured(folder, script, seconds=60):
    return measure([sys.executable, "-c", PRELUDE + script], folder, os.environ, seconds)


def test_an_orphan_in_a_session_of_its_own_is_counted(tmp_path):
    script = """
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        burn()
"""
    assert measured(tmp_path, script).cpu >= BURN


def test_a_group_that_is_killed_and_never_waited_for_is_counted(tmp_path):
    script = """
if (supervisor := os.fork()) == 0:
    os.setsid()
    if os.fork() == 0:
        burn()
        os.killpg(0, signal.SIGKILL)
    signal.pause()
os.waitpid(supervisor, 0)
"""
    assert measured(tmp_path, script).cpu >= BURN


def test_memory_is_summed_over_processes_and_a_time_limit_ends_them_all(tmp_path):
    script = """
os.fork()
os.mkdir(str(os.getpid()))
held = b"x" * 50_000_000
signal.pause()
"""
    usage = measured(tmp_path, script, seconds=4)
    assert usage.timed_out
    assert 100e6 < usage.peak_bytes < 150e6
    assert [psutil.pid_exists(int(path.name)) for path in tmp_path.glob("[0-9]*")] == [False] * 2


def test_a_failed_command_gives_its_output_and_no_figures(tmp_path):
    with pytest.raises(InvalidRunError, match="ZeroDivisionError"):
        measured(tmp_path, "1 / 0")
