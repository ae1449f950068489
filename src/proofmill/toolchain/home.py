"""The per-user folder for downloaded programs and models, shared by all workspaces."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    """`PROOFMILL_HOME` if it is set, or else the system's usual folder for a program's data."""
    if chosen := os.environ.get("PROOFMILL_HOME"):
        return Path(chosen).expanduser().absolute()
    return user_data_path("proofmill", appauthor=False)
