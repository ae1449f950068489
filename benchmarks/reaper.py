"""Runs a command, and prints as JSON what it used together with all its descendants.

A process's CPU time reaches only the parent that waits for it. This script is a child subreaper,
which Linux makes the parent of every orphan, so none is lost. Its own work is not counted.

    python -P reaper.py SECONDS COMMAND...
"""

import contextlib
import ctypes
import json
import os
import resource
import sys
import threading
from time import perf_counter, sleep, thread_time

import psutil

_PR_SET_CHILD_SUBREAPER = 36
_MIN_PAUSE = 0.05
_PAUSE_PER_WORK = 20  # A large process is slow to sample, and the command needs the cores.


class Watcher(threading.Thread):
    """Samples the memory of all descendants, and kills those that outlive the deadline."""

    def __init__(self, deadline: float) -> None:
        super().__init__(daemon=True)
        self._deadline = deadline
        self.peak_bytes = 0
        self.timed_out = False

    def run(self) -> None:
        while perf_counter() < self._deadline:
            started = thread_time()
            self.peak_bytes = max(self.peak_bytes, sum(map(_pss, _descendants())))
            sleep(max(_MIN_PAUSE, _PAUSE_PER_WORK * (thread_time() - started)))
        self.timed_out = True
        while True:
            _kill_descendants()
            sleep(_MIN_PAUSE)


def _descendants() -> list[psutil.Process]:
    return psutil.Process().children(recursive=True)


def _pss(process: psutil.Process) -> int:
    try:
        return process.memory_full_info().pss
    except psutil.Error:  # It has just ended.
        return 0


def _kill_descendants() -> None:
    for process in _descendants():
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


def run(seconds: float, command: list[str]) -> dict[str, float]:
    if ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        sys.exit("Could not become a child subreaper.")
    started = perf_counter()
    output_to_stderr = [(os.POSIX_SPAWN_DUP2, 2, 1)]
    child = os.posix_spawn(command[0], command, os.environ, file_actions=output_to_stderr)
    watcher = Watcher(started + seconds)
    watcher.start()
    try:
        _, status = os.waitpid(child, 0)
        wall = perf_counter() - started
        with contextlib.suppress(ChildProcessError):
            while True:
                os.wait()
    finally:
        _kill_descendants()
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return {
        "status": os.waitstatus_to_exitcode(status),
        "cpu": used.ru_utime + used.ru_stime,
        "wall": wall,
        "peak_bytes": watcher.peak_bytes,
        "timed_out": watcher.timed_out,
    }


if __name__ == "__main__":
    print(json.dumps(run(float(sys.argv[1]), sys.argv[2:])))
