"""A real Dask scheduler and workers, as processes that listen on loopback alone."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from proofmill.toolchain.processes import free_port

DASK = Path(sys.executable).with_name("dask")
# Without a host, Dask listens everywhere, and looks for its own address by a public one.
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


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
        self.scheduler = self._start(
            "Scheduler at", "scheduler", "--port", str(port), "--protocol", protocol
        )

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
        return self._start("Registered to", "worker", self.address, *options, **env)

    def _start(self, ready, *arguments, **env):
        log = self.folder / f"{len(self.processes)}.log"
        with log.open("w") as output:
            process = psutil.Popen(
                [DASK, *arguments, *LOOPBACK],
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
