"""What a command costs in CPU time, wall time and memory, with every process that it starts."""

import json
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

_REAPER = Path(__file__).with_name("reaper.py")
_SHOWN_CHARACTERS = 3_000

Command = Sequence[str | Path]


class InvalidRunError(Exception):
    """A run did not do the work that was to be measured, so no figure may come of it."""


@dataclass(frozen=True)
class Usage:
    cpu: float
    wall: float
    peak_bytes: float
    timed_out: bool = False
    """It was stopped at its time limit, so the figures are lower bounds."""


def measure(command: Command, folder: Path, env: Mapping[str, str], seconds: float) -> Usage:
    """Runs the command in `folder`, where its output is kept as `output.log`."""
    log = folder / "output.log"
    with log.open("wb") as output:
        reaper = subprocess.run(
            [sys.executable, "-P", _REAPER, str(seconds), *command],
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=output,
        )
    if reaper.returncode == 0:
        figures = json.loads(reaper.stdout)
        if figures.pop("status") == 0 or figures["timed_out"]:
            return Usage(**figures)
    ending = log.read_text("utf-8", errors="replace")[-_SHOWN_CHARACTERS:]
    raise InvalidRunError(f"`{' '.join(map(str, command))}` failed:\n{ending}")


def median_usage(usages: Iterable[Usage]) -> Usage:
    runs = list(usages)
    return Usage(
        cpu=median(run.cpu for run in runs),
        wall=median(run.wall for run in runs),
        peak_bytes=median(run.peak_bytes for run in runs),
        timed_out=any(run.timed_out for run in runs),
    )
