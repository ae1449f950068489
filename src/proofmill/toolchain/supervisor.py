"""Runs a command, and ends it and its children when standard input closes.

The parent holds the other end of that pipe, so it closes however the parent dies. This file is run
as a script that leads a new session, and may import only the standard library.
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading

GRACE_SECONDS = 10
EXIT_NOTE = "Exited with status "
"""The command's status is printed after this, since the supervisor dies with its own group."""


def supervise(command: list[str]) -> None:
    """Run `command` until it or the parent ends, and then kill the whole process group."""
    done = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: done.set())
    try:
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL)
    except OSError as error:
        sys.exit(f"{command[0]}: {error.strerror}")

    def wait_for_parent() -> None:
        os.read(0, 1)
        done.set()

    def wait_for_child() -> None:
        print(f"{EXIT_NOTE}{child.wait()}.", flush=True)
        done.set()

    try:
        for wait in (wait_for_parent, wait_for_child):
            threading.Thread(target=wait, daemon=True).start()
        done.wait()
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        os.killpg(os.getpid(), signal.SIGTERM)
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(GRACE_SECONDS)
    finally:
        os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    supervise(sys.argv[1:])
