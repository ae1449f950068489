"""What `cache prune` may remove. Only files of known kinds are ever looked at.

Without options, `cache prune` removes `warehouse/damaged/`, old temporary files, and the Parquet
files and stage records that no run uses. With both `--keep-runs` and `--older-than`, a run is
removed only if both say so. `--replies` also removes the replies that no kept run's `llm_calls`
refers to, including those of `informalize`.

These are always kept:

- the newest run, the newest tables, and any work that was stored since their run began;
- labels, the records of running batches, and any file that Proofmill does not know;
- while a cell is partial, the runs back to its last complete one, which is the gate's baseline;
- replies that arrived after some experiment's last run began, since an interrupted run may have
  paid for them. A run with a bad row or an empty source file does not count as a last run, since it
  says nothing about the replies to those items.

Pruning works on a full disk, and is refused during a run. A query may fail if files are removed
while it is under way; run it again.
"""

import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC
from pathlib import Path

import duckdb

from proofmill.engine.publishing.input_gaps import experiments_with_gaps
from proofmill.errors import UserError
from proofmill.files import TEMPORARY_SUFFIX
from proofmill.llm.cache.store import ReplyCache
from proofmill.llm.tables import LLM_CALLS
from proofmill.stats.history import History
from proofmill.warehouse.manifest import Manifest
from proofmill.warehouse.store import Store
from proofmill.warehouse.views import select_files

_DAY_SECONDS = 24 * 60 * 60
# `plan` writes without the lock, so a young temporary file may be in use.
_TEMPORARY_SECONDS = 10 * 60
"""Age in seconds at which a temporary file is removed."""
_DIGEST_GLOB = "[0-9a-f]" * 32


@dataclass(frozen=True)
class PruningPlan:
    """The runs that pruning keeps, and the files that it removes."""

    kept_runs: list[Manifest]
    files: dict[str, list[Path]]
    """The files by kind. Each precedes those that it refers to, so removal can stop anywhere."""

    def remove_files(self) -> None:
        """Remove the files, in order."""
        for paths in self.files.values():
            for path in paths:
                path.unlink(missing_ok=True)


def plan_pruning(store: Store, keep_runs: int | None, older_than_days: float | None) -> PruningPlan:
    """Work out what may be removed. The caller must hold the workspace's lock."""
    damaged = sorted(path for path in store.damaged.glob("*") if path.is_file())
    runs = list(store.manifests())
    newest = next((run for run in runs if run.catalog), None)
    old = _runs_to_remove(store, runs, keep_runs, older_than_days)
    if newest:
        old.discard(newest.run_id)
    kept = [run for run in runs if run.run_id not in old]
    # What was stored since then is the work of a plan or an unfinished run, for the next to reuse.
    cutoff = _start_of(newest) if newest else 0

    results = [result for run in kept for result in run.results]
    named = {each.fingerprint for each in results}
    records = filter(None, map(store.stage_record, named))
    pieces = {piece for record in records for piece in record.pieces}
    unnamed_records = _json_files_except(store.stages, named | pieces)
    unused_records = _modified_before(cutoff, unnamed_records)
    # A stage record that stays keeps its Parquet files.
    for path in set(unnamed_records).difference(unused_records):
        if record := store.stage_record(path.stem):
            results.append(record.result)
    used = store.paths_of(results)
    files = {
        "runs": [store.runs / f"{run_id}.json" for run_id in sorted(old)],
        "stage records": unused_records,
        "Parquet files": _modified_before(cutoff, (p for p in store.data_files() if p not in used)),
        "lists of tables": _json_files_except(store.catalogs, {run.catalog for run in kept}),
        "temporary files": _abandoned_temporary_files(store),
        "damaged files": damaged,
    }
    return PruningPlan(kept, files)


def unused_replies(
    store: Store, cache: ReplyCache, kept_runs: Sequence[Manifest], experiments: Collection[str]
) -> dict[str, int]:
    """Return the size, by key, of each reply that no kept run used and no unfinished work needs.

    A reply that an interrupted run paid for is in no table, and a later `run --only` of another
    experiment does not change that. So it must be older than every experiment's last results
    from whole sources: a file that is empty for one night says nothing about its replies.
    """
    published = [run for run in kept_runs if run.catalog]
    if not published:
        raise UserError("--replies: no run has said yet which replies are in use. Run first.")
    last_runs = [published[0], *(_last_run_of(store, name, published) for name in experiments)]
    cutoff = min(map(_start_of, last_runs))
    used = _keys_used(store, published)
    return {
        row.key: row.size for row in cache.scan() if row.arrived < cutoff and row.key not in used
    }


def _json_files_except(folder: Path, digests: Collection[str | None]) -> list[Path]:
    return sorted(path for path in folder.glob(f"{_DIGEST_GLOB}.json") if path.stem not in digests)


def _abandoned_temporary_files(store: Store) -> list[Path]:
    name = f".{_DIGEST_GLOB}{TEMPORARY_SUFFIX}"
    folders = (store.folder, store.runs, store.stages, store.catalogs, *store.folder.glob("data/*"))
    paths = (path for folder in folders for path in folder.glob(name))
    return _modified_before(time.time() - _TEMPORARY_SECONDS, paths)


def _runs_to_remove(
    store: Store, runs: Sequence[Manifest], keep: int | None, days: float | None
) -> set[str]:
    if keep is None and days is None:
        return set()
    before = time.time() - (days or 0) * _DAY_SECONDS
    keep = keep or 1
    # After partial nights, the gate looks further back than the last run.
    if baseline := History(store, {}).oldest_baseline():
        needed = sum(run.run_id >= baseline.run_id for run in runs)
        if needed > keep:
            keep = needed
            store.reporter.note(
                f"The runs from {baseline.run_id} on stay, since the gate compares with that one."
            )
    return {run.run_id for run in runs[keep:] if _start_of(run) < before}


def _last_run_of(store: Store, experiment: str, published: Sequence[Manifest]) -> Manifest:
    """Find the newest run in which the experiment ran on whole sources without failing."""
    for run in published:
        # A failed run may have withheld the results of stages that went well.
        ran = run.status != "failed" and any(
            each.id.experiment == experiment for each in run.stages
        )
        if ran and experiment not in experiments_with_gaps(store, run.results):
            return run
    raise UserError(
        f"--replies: none of the runs to be kept ran '{experiment}' on whole sources and without "
        "failing, so its replies cannot be told from unused ones. Mend what the table "
        "input_problems lists and run it, or keep more runs."
    )


def _keys_used(store: Store, runs: Sequence[Manifest]) -> set[str]:
    paths = store.paths_of(result for run in runs for result in run.results)
    calls = sorted(path for path in paths if path.parent.name == LLM_CALLS.name)
    if lost := next((path for path in calls if not store.is_whole(path)), None):
        raise UserError(
            f"--replies: {lost} is missing or damaged, so the replies in use are not known. "
            "See `proofmill cache verify`."
        )
    with duckdb.cursor() as database:
        query = f"select distinct cache_key from ({select_files(store, LLM_CALLS, calls)})"
        return {key for (key,) in database.execute(query).fetchall()}


def _start_of(run: Manifest) -> float:
    return run.started_at.replace(tzinfo=UTC).timestamp()


def _modified_before(moment: float, paths: Iterable[Path]) -> list[Path]:
    return [path for path in paths if path.stat().st_mtime < moment]
