"""Lets only one run at a time install a program into the per-user folder."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from filelock import AsyncFileLock

from proofmill.errors import UserError


@asynccontextmanager
async def install_lock(path: Path, action: str) -> AsyncIterator[None]:
    """Hold the lock file `path`. A full or read-only disk is reported as "Cannot `action`"."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        async with AsyncFileLock(path):
            yield
    except OSError as error:
        raise UserError(
            f"Cannot {action}: {error}. Free some space, or set PROOFMILL_HOME to a folder "
            "that you can write to."
        ) from error
