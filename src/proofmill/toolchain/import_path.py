"""Keeps a workspace's files, such as a user's `random.py`, from being imported by accident.

The command sets `PYTHONSAFEPATH` for every process that it starts.
"""

import os
from pathlib import Path


def protect_child_imports() -> None:
    """Keep the working folder off the import path of every Python that is started from now on.

    Call this before changing folder. `python -c` and `python -m` import from the working folder
    first. Libraries start their processes that way, and only the environment reaches all of them.
    """
    os.environ["PYTHONSAFEPATH"] = "1"
    if entries := os.environ.get("PYTHONPATH"):
        # An empty or relative entry would come to mean the workspace.
        absolute = (str(Path(entry).absolute()) for entry in entries.split(os.pathsep))
        os.environ["PYTHONPATH"] = os.pathsep.join(absolute)
