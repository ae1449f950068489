"""Servers that Proofmill starts for a run, and that never outlive it."""

import http.client
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from proofmill.errors import UserError
from proofmill.toolchain import supervisor

_POLL_SECONDS = 0.05
_TAIL_LINES = 10
_TAIL_CHARACTERS = 2000


class ServiceStopped(UserError):
    """It ended by itself before it was ready."""


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class Service:
    """A background process, started at once, with exactly `env` and its output in `log`.

    It has a session of its own, so Ctrl-C does not reach it while the run is still winding down.
    """

    def __init__(
        self,
        command: Sequence[str | Path],
        env: Mapping[str, str],
        log: Path,
        folder: Path | None = None,
    ) -> None:
        self.log = log
        self._name = Path(command[0]).name
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("wb") as output:
            self._supervisor = subprocess.Popen(
                [sys.executable, "-I", "-S", supervisor.__file__, *command],
                env=env,
                cwd=folder,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def running(self) -> bool:
        return self._supervisor.poll() is None

    def wait_until_ready(self, url: str, timeout: float) -> None:
        """Return once `url` answers with success."""
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        deadline = time.monotonic() + timeout
        while self.running:
            if (left := deadline - time.monotonic()) <= 0:
                raise UserError(self._failure(f"was not ready within {timeout:g} s"))
            try:
                with direct.open(url, timeout=left):
                    return
            except (OSError, http.client.HTTPException):
                time.sleep(_POLL_SECONDS)
        raise ServiceStopped(self._failure("stopped before it was ready"))

    def stop(self) -> None:
        """End the process and its children, and wait for that. Safe to call twice."""
        # A byte is written as well, since a forked worker may hold the pipe open.
        if self._supervisor.stdin and not self._supervisor.stdin.closed:
            self._supervisor.communicate(b"\n")

    def _failure(self, what: str) -> str:
        lines = self.log.read_text("utf-8", errors="replace").splitlines()
        tail = "\n".join(lines[-_TAIL_LINES:])[-_TAIL_CHARACTERS:]
        return f"{self._name} {what}. Its log, {self.log}, ends:\n{tail}"
