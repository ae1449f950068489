"""Runs other programs as child processes that never outlive Proofmill.

`run` and `run_async` wait for a program and return its output. A `Service` runs in the background.
"""

import asyncio
import http.client
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import AsyncIterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple, Self

from proofmill.errors import UserError
from proofmill.toolchain import supervisor

CommandLine = Sequence[str | Path]

_POLL_SECONDS = 0.05
_TAIL_LINES = 10
_TAIL_CHARACTERS = 2000
_MAX_CHARACTERS_QUOTED = 1500


class ChildProcess:
    """A program that starts at once, with exactly the variables of `env`.

    A supervisor ends it and its children when the `with` block is left or Proofmill dies. It has
    a session of its own, so Ctrl-C does not reach it while the run is still winding down.
    """

    def __init__(
        self,
        command: CommandLine,
        env: Mapping[str, str],
        out: IO[bytes] | None,
        err: IO[bytes],
        folder: Path | None = None,
    ) -> None:
        self._supervisor = subprocess.Popen(
            [sys.executable, "-I", "-S", supervisor.__file__, *command],
            env=env,
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=out or subprocess.PIPE,
            stderr=err,
            start_new_session=True,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def running(self) -> bool:
        return self._supervisor.poll() is None

    async def lines(self) -> AsyncIterator[bytes]:
        """Each line that the program prints, as it comes. `out` must be None for this."""
        assert self._supervisor.stdout
        while line := await asyncio.to_thread(self._supervisor.stdout.readline):
            if not line.startswith(supervisor.EXIT_NOTE.encode()):
                yield line

    def wait(self, timeout: float | None) -> None:
        """Wait for the program to end. Raises `TimeoutError` after `timeout` seconds."""
        try:
            self._supervisor.wait(timeout)
        except subprocess.TimeoutExpired:
            raise TimeoutError from None

    def stop(self) -> None:
        """End the program and its children, and wait for that. It is safe to call this twice."""
        # A byte is written as well, since a forked worker may hold the pipe open.
        if self._supervisor.stdin and not self._supervisor.stdin.closed:
            self._supervisor.communicate(b"\n")


class ProgramResult(NamedTuple):
    """The exit status and the output of a program that has ended."""

    status: int | None
    """None if the program never started, or was killed together with its supervisor."""
    out: str
    err: str

    @property
    def complaint(self) -> str:
        """What the program said about its failure, cut to fit into a message."""
        text = self.err.strip() or self.out.strip() or "(no message)"
        return text[:_MAX_CHARACTERS_QUOTED] + "…" * (len(text) > _MAX_CHARACTERS_QUOTED)


def run(
    command: CommandLine,
    env: Mapping[str, str],
    folder: Path | None = None,
    timeout: float | None = None,
) -> ProgramResult:
    """Run a program to its end. After `timeout` seconds, end it and raise `TimeoutError`."""
    with TemporaryFile() as out, TemporaryFile() as err:
        with ChildProcess(command, env, out, err, folder) as child:
            child.wait(timeout)
        return _read_result(out, err)


async def run_async(
    command: CommandLine,
    env: Mapping[str, str],
    folder: Path | None = None,
    timeout: float | None = None,
) -> ProgramResult:
    """Like `run`. Cancelling the task ends the program too."""
    with TemporaryFile() as out, TemporaryFile() as err:
        with ChildProcess(command, env, out, err, folder) as child:
            await asyncio.to_thread(child.wait, timeout)
        return _read_result(out, err)


def _read_result(out: IO[bytes], err: IO[bytes]) -> ProgramResult:
    out.seek(0)
    err.seek(0)
    printed, errors = (file.read().decode(errors="replace") for file in (out, err))
    before, found, after = printed.rpartition(supervisor.EXIT_NOTE)
    if not found:
        return ProgramResult(None, printed, errors)
    return ProgramResult(int(after.partition(".")[0]), before, errors)


class ServiceStopped(UserError):
    """A service ended by itself before it was ready."""


class Service(ChildProcess):
    """A program that runs in the background, usually a server, with all its output in `log`."""

    def __init__(
        self, command: CommandLine, env: Mapping[str, str], log: Path, folder: Path | None = None
    ) -> None:
        self.log = log
        self._name = Path(command[0]).name
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("wb") as output:
            super().__init__(command, env, output, output, folder)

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

    def _failure(self, what: str) -> str:
        lines = self.log.read_text("utf-8", errors="replace").splitlines()
        tail = "\n".join(lines[-_TAIL_LINES:])[-_TAIL_CHARACTERS:]
        return f"{self._name} {what}. Its log, {self.log}, ends:\n{tail}"


def free_port() -> int:
    """A loopback port that nothing listens on at this moment."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
