"""Runs Lean's programs: with a time limit, without secrets, and never past the end of the run."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from proofmill.errors import UserError
from proofmill.toolchain import supervisor

# Checking a Lean file runs its code, so it sees these variables and no others.
_INHERITED = (
    *("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR", "XDG_CACHE_HOME", "LD_LIBRARY_PATH", "SDKROOT"),
    *("ELAN_HOME", "ELAN_TOOLCHAIN", "LEAN_CC", "LEAN_NUM_THREADS"),
)
_POLL_SECONDS = 0.02
_MAX_CHARACTERS_QUOTED = 1500


class UnfinishedError(UserError):
    """Another try may succeed, though the file is the same."""


class Ended(NamedTuple):
    status: int | None
    """None if it was killed together with its supervisor, or never started."""
    out: str
    err: str

    @property
    def complaint(self) -> str:
        text = (self.err.strip() or self.out.strip()) or "(no message)"
        return text[:_MAX_CHARACTERS_QUOTED] + "…" * (len(text) > _MAX_CHARACTERS_QUOTED)


def run(
    command: Sequence[str | Path],
    folder: Path,
    variables: Mapping[str, str],
    timeout: float,
    stop: threading.Event | None = None,
) -> Ended:
    """Raises `TimeoutError` once the time is up or `stop` is set."""
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    stop, deadline = stop or threading.Event(), time.monotonic() + timeout
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        process = subprocess.Popen(
            [sys.executable, "-I", "-S", supervisor.__file__, *command],
            cwd=folder,
            env=inherited | dict(variables),
            stdin=subprocess.PIPE,
            stdout=out,
            stderr=err,
            start_new_session=True,
        )
        try:
            while process.poll() is None:
                if stop.wait(_POLL_SECONDS) or time.monotonic() > deadline:
                    raise TimeoutError
        finally:
            process.communicate(b"\n")
        out.seek(0)
        err.seek(0)
        printed, complaint = (file.read().decode(errors="replace") for file in (out, err))
    before, found, after = printed.rpartition("Exited with status ")
    if not found:
        return Ended(None, printed, complaint)
    return Ended(int(after.partition(".")[0]), before, complaint)
