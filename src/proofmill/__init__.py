"""Proofmill: a nightly pipeline that measures how well language models reason."""

import os
from typing import TYPE_CHECKING

from proofmill.errors import UserError

if TYPE_CHECKING:
    from proofmill.api.workspace import Workspace

__all__ = ["UserError", "open"]


def open(path: str | os.PathLike[str] = ".") -> "Workspace":
    """The workspace in this folder, to plan, run and query."""
    from proofmill.api.workspace import Workspace

    return Workspace(path)
