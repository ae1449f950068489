"""What a command costs in CPU time, wall time and memory, with every process that it starts.

CPU time is the user and system time of the command and all its descendants. Wall time runs from the
command's start to its exit. Peak memory is the largest sum of proportional set sizes (PSS) over
those processes, so shared pages count once. It is sampled up to 20 times a second, less often when
the processes are large, and can miss a brief peak.
"""

import json
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

_REAPER = Path(__file__).with_name("reaper.py")
_SHOWN_CHARACTERS = 3_000
_LOG = "output.log"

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
    """Runs the command in `folder`, where its output is kept for `output_of`."""
    with (folder / _LOG).open("wb") as output:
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
    ending = output_of(folder)[-_SHOWN_CHARACTERS:]
    raise InvalidRunError(f"`{' '.join(map(str, command))}` failed:\n{ending}")


def output_of(folder: Path) -> str:
    """Both streams of the last command that was measured there."""
    return (folder / _LOG).read_text("utf-8", errors="replace")


def bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def tries_for(first: Usage) -> int:
    """How often a run is made in all. A longer one evens out more of the machine's noise."""
    if first.timed_out or first.wall > 60:
        return 1
    return 3 if first.wall > 10 else 5


def median_usage(usages: Iterable[Usage]) -> Usage:
    runs = list(usages)
    return Usage(
        cpu=median(run.cpu for run in runs),
        wall=median(run.wall for run in runs),
        peak_bytes=median(run.peak_bytes for run in runs),
        timed_out=any(run.timed_out for run in runs),
    )
