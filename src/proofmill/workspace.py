"""A folder with a config, a cache and a warehouse, and the lock that one run holds on it."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from proofmill.errors import UserError
from proofmill.progress import Reporter
from proofmill.warehouse.damage import CheckedSnapshot
from proofmill.warehouse.database import refresh_database
from proofmill.warehouse.query import Snapshot
from proofmill.warehouse.store import Store
from proofmill.warehouse.tab import settle_tab

CONFIG_NAME = "proofmill.toml"
# A reader holds the lock for a moment, to mark a killed run.
_LOCK_SECONDS = 3


class Workspace:
    def __init__(self, root: Path, reporter: Reporter) -> None:
        self.root = root.resolve()
        self.config_file = self.root / CONFIG_NAME
        if not self.config_file.is_file():
            raise UserError(
                f"There is no {CONFIG_NAME} in {self.root}. Make one with `proofmill init`, or "
                "name the workspace with -C."
            )
        self.reporter = reporter
        self.cache_dir = self.root / "cache"
        self.store = Store(self.root / "warehouse", reporter)
        self._lock = FileLock(self.store.folder / "lock")

    @contextmanager
    def held(self) -> Iterator[None]:
        """Hold the workspace for a run."""
        self.store.prepare()
        with self.locked():
            self._mark_killed_run()
            yield

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Take the lock, which needs no free space. The system frees it if the process dies."""
        try:
            self._lock.acquire(timeout=_LOCK_SECONDS)
        except Timeout:
            run = next(self.store.manifests(), None)
            running = run and run.status == "running"
            holder = f"run {run.run_id} ({run.holder})" if run and running else "another command"
            raise UserError(
                f"{self.root} is in use by {holder}. Wait for it, or stop it."
            ) from None
        try:
            yield
        finally:
            self._lock.release()

    def check_output(self, path: Path) -> None:
        """Refuse to let a command's output take the place of what cannot be made again."""
        target = path.resolve()
        if target == self.config_file.resolve() or path.name.lower() == CONFIG_NAME:
            what = "a workspace's config"
        elif target.is_relative_to(self.cache_dir.resolve()):
            what = "in the cache of replies"
        elif self.store.owns(path):
            what = "part of the warehouse"
        else:
            return
        raise UserError(f"{path} is {what}, so nothing was written. Name another place.")

    def snapshot(self) -> Snapshot:
        """The newest tables. It never waits for a run."""
        newest = next(self.store.manifests(), None)
        if newest and newest.status == "running":
            with suppress(Timeout, OSError), self._lock.acquire(timeout=0):
                self._mark_killed_run()
        with suppress(OSError):  # A read-only workspace can still be queried.
            refresh_database(self.store)
        return CheckedSnapshot(self.store)

    def _mark_killed_run(self) -> None:
        newest = next(self.store.manifests(), None)
        if newest and newest.status == "running":
            newest.status = "interrupted"
            settle_tab(self.store, newest)
            self.store.save_manifest(newest)


def this_process() -> str:
    return f"process {os.getpid()} on {socket.gethostname()}"
