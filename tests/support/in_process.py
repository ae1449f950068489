"""Runs without Prefect and worker processes, whose start is most of a small run."""

import itertools
import os
import signal
import subprocess
import sys
from pathlib import Path

from proofmill import running
from proofmill.cli.app import main
from proofmill.engine.workers.local import LocalWorkers
from proofmill.extend.job import compute_each
from proofmill.warehouse import pieces


async def compute_in_this_process(self, stage, jobs, ingredients):
    return compute_each(stage.function, jobs)


def killed_run(project, rename, *options):
    """A process that dies just before it would put its Nth file into place. Gives its status."""
    script = f"from {__name__} import _run_until; _run_until({rename}, {pieces.MAX_ITEMS})"
    command = [sys.executable, "-c", script, "-C", project.root, "run", *options]
    env = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    return subprocess.run(command, env=env, capture_output=True).returncode


def _run_until(last, piece_size):
    renames, rename = itertools.count(1), Path.replace

    def replace(path, target):
        if next(renames) == last:
            os.kill(os.getpid(), signal.SIGKILL)
        return rename(path, target)

    Path.replace, pieces.MAX_ITEMS = replace, piece_size
    run_command()


def run_command():
    """The command line, for a process of its own."""
    LocalWorkers.compute = compute_in_this_process
    running.run_on_prefect = running.run_without_prefect
    main()
