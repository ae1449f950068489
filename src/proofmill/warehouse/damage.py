"""Finds the warehouse's missing and damaged files, and says how each is mended."""

import re
from collections.abc import Iterator, Sequence

from proofmill.errors import UserError
from proofmill.warehouse.manifest import Manifest
from proofmill.warehouse.query import Answer, Snapshot, current_names
from proofmill.warehouse.store import Store
from proofmill.warehouse.views import files_of

_RUN_AGAIN = "`proofmill run` makes it anew, from the cached replies."
_RESTORE = "Restore it from a backup, or prune the older runs."


def verify_warehouse(store: Store) -> Iterator[str]:
    """Yield a line for each fault. Damaged files are moved aside, since they break the views."""
    listed = set(store.manifest_names())
    runs = list(store.manifests())
    for name in sorted(listed - set(store.manifest_names())):
        yield f"{store.runs / name} is damaged, so that run has left the history."
    newest = next((run for run in runs if run.catalog), None)
    if newest and not store.catalog(newest):
        yield f"The list of tables in {store.catalogs} is missing or damaged. {_RUN_AGAIN}"
    current = store.paths_of(newest.results if newest else ())
    published = store.paths_of(result for run in runs for result in run.results)
    for path in sorted({*published, *store.data_files(), *store.empty_files()}):
        if store.is_whole(path):
            continue
        state = "damaged" if path.exists() else "missing"
        store.set_aside(path)
        if path in current:
            advice = _RUN_AGAIN
        elif path in published:
            advice = f"History lacks its rows. {_RESTORE}"
        else:
            advice = "No rows were lost."
        yield f"{path} is {state}. {advice}"


class CheckedSnapshot(Snapshot):
    """A `Snapshot` that checks a table's files before the table's first query.

    Without the check, DuckDB may read a damaged file as different values.
    """

    def __init__(self, store: Store, run: Manifest | None = None) -> None:
        super().__init__(store, run)
        self._checked: set[str] = set()

    def query(self, sql: str, parameters: Sequence[object] = ()) -> Answer:
        named = self.tables.keys() & re.findall(r"\w+", sql.lower())
        for table in sorted(named - self._checked):
            self._check(table, history_only=table not in current_names(sql))
        try:
            return super().query(sql, parameters)
        except UserError as error:
            # Older files are many, so they are read only if the error names one.
            for path in (*self.store.data_files(), *self.store.empty_files()):
                if path.name in str(error) and not self.store.is_whole(path):
                    raise UserError(
                        f"{path} is damaged. `proofmill cache verify` moves it out of the way."
                    ) from None
            raise

    def _check(self, table: str, *, history_only: bool) -> None:
        paths = files_of(self.store, self.manifest, table)
        lost = [path for path in paths if not self.store.is_whole(path)]
        for path in lost:
            is_current = path in files_of(self.store, self.store.newest_published(), table)
            advice = _RUN_AGAIN if is_current else _RESTORE
            fault = f"{path}, a part of {table}, is missing or damaged. {advice}"
            if not history_only:
                raise UserError(f"{fault} The other tables can still be read.")
            self.store.set_aside(path)
            self.store.reporter.warn(f"{fault} Until then, history.{table} lacks its rows.")
        if not lost:
            self._checked.add(table)
