"""A real Dask scheduler and workers, started by the manual's commands, on loopback alone."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from proofmill.toolchain.processes import free_port
from tests.manual.slow_commands import arguments_of

DASK = Path(sys.executable).with_name("dask")
PAGE = "how-to/cluster.md"
# Without a host, Dask listens everywhere, and looks for its own address by a public one.
LOOPBACK = {"--host": "127.0.0.1", "--dashboard-address": "127.0.0.1:0"}


def eventually(find, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


class Cluster:
    def __init__(self, folder, protocol="tcp", env=None):
        self.folder = folder
        self._env = env or {}
        self.processes = []
        port = free_port()
        self.address = f"{protocol}://127.0.0.1:{port}"
        command = arguments_of(PAGE, "dask scheduler", {"8786": port})
        self.scheduler = self._start("Scheduler at", *command, "--protocol", protocol)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
            process.wait()

    def add_worker(self, threads=1, **env):
        """It has no nanny, so one that is killed stays dead."""
        options = ("--no-nanny", "--nthreads", str(threads), "--local-directory", self.folder)
        command = arguments_of(PAGE, "dask worker", {"tcp://127.0.0.1:8786": self.address})
        return self._start("Registered to", *command, *options, **env)

    def _start(self, ready, *arguments, **env):
        assert {flag: arguments[arguments.index(flag) + 1] for flag in LOOPBACK} == LOOPBACK
        log = self.folder / f"{len(self.processes)}.log"
        with log.open("w") as output:
            process = psutil.Popen(
                [DASK, *arguments],
                cwd=self.folder,
                env={**os.environ, "TMPDIR": str(self.folder), **self._env, **env},
                stdout=output,
                stderr=subprocess.STDOUT,
            )
        self.processes.append(process)
        eventually(lambda: ready in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        return process


def jobs_of(worker):
    """The processes that it has started for the orders that it holds."""
    with suppress(psutil.NoSuchProcess):
        return worker.children()
    return []
