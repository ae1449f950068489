"""Calls a function in a fresh Python process.

A notebook has an event loop and signal handlers of its own, which a run needs to itself. And it
keeps old modules loaded, while fingerprints go by the files: an edited method must really run.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from proofmill.errors import UserError
from proofmill.toolchain.import_path import protect_child_imports

T = TypeVar("T")


def call_in_child(function: Callable[[], T]) -> T:
    """Call `function` in a new process, and return its result.

    Its output goes to `sys.stderr`. An interrupt is passed on, and raised once the child has ended.
    """
    with TemporaryDirectory(prefix="proofmill-") as folder:
        exchange = Path(folder, "exchange")
        exchange.write_bytes(pickle.dumps(function))
        with subprocess.Popen(
            [sys.executable, "-P", "-X", "utf8", "-m", __name__, exchange],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,  # Otherwise it would get each Ctrl-C twice.
        ) as child:
            assert child.stdin and child.stdout
            try:
                for line in child.stdout:
                    print(line, end="", file=sys.stderr, flush=True)
                child.wait()
            except KeyboardInterrupt:
                print(child.communicate()[0], end="", file=sys.stderr)
                raise
        if child.returncode:
            raise RuntimeError(f"Proofmill's process ended with status {child.returncode}.")
        outcome: T | UserError | OSError = pickle.loads(exchange.read_bytes())
    if isinstance(outcome, UserError | OSError):
        raise outcome
    return outcome


def _interrupt_when_input_ends() -> None:
    """The parent closes the pipe to interrupt, and the system does if the parent is killed."""
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGINT)


def _call_as_child(exchange: Path) -> None:
    """Call the function that is pickled in the file, and leave the outcome in its place."""
    protect_child_imports()
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, signal.default_int_handler)
    try:
        threading.Thread(target=_interrupt_when_input_ends, daemon=True).start()
        outcome = pickle.loads(exchange.read_bytes())()
    except (UserError, OSError) as error:
        outcome = error
    except KeyboardInterrupt:
        sys.exit("Interrupted. Every reply received is kept.")
    exchange.write_bytes(pickle.dumps(outcome))


if __name__ == "__main__":
    _call_as_child(Path(sys.argv[1]))
