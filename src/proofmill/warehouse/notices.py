"""Says which of the tables that a reader is shown are older than the last run."""

from collections.abc import Collection, Iterable

from proofmill.errors import listed, plural
from proofmill.warehouse.manifest import Manifest, Stale
from proofmill.warehouse.query import Snapshot, current_names

_MAX_NOTICES = 5


def stale_in(snapshot: Snapshot) -> list[Stale]:
    """What is old in the snapshot. A shell may hold one while later runs publish."""
    run = snapshot.manifest
    if run is None:
        return []
    last = next((each for each in snapshot.store.manifests() if each.status != "running"), run)
    if last.catalog is None or last.run_id == run.run_id:
        return last.stale
    reason = f"run {last.run_id} has published since they were opened"
    return [
        *run.stale,
        Stale(tables=[*snapshot.store.catalog(run)], run_id=run.run_id, reason=reason),
    ]


def notices(stale: Iterable[Stale], tables: Collection[str] | None = None) -> list[str]:
    """A sentence for each cause. With `tables`, it names those of them that the cause touches."""
    by_cause: dict[tuple[str, str, bool], list[Stale]] = {}
    for each in stale:
        if tables is None or any(name in tables for name in each.tables):
            by_cause.setdefault((each.run_id, each.reason, not each.experiment), []).append(each)
    found = []
    for (run_id, reason, _), entries in by_cause.items():
        names = {name for each in entries for name in each.tables}
        experiments = listed(f"'{each.experiment}'" for each in entries if each.experiment)
        if tables is not None:
            rows = f"{experiments} in " if experiments else ""
            rows += listed(names.intersection(tables))
        else:
            rows = experiments or listed(names)
        found.append(
            f"Not up to date: {rows}, from run {run_id}. The reason: {reason.rstrip('.')}."
        )
    if found[_MAX_NOTICES:]:
        found[_MAX_NOTICES:] = ["More is not up to date; the table stale_tables has it all."]
    return found


def warn_if_stale(snapshot: Snapshot, sql: str | None = None) -> None:
    """Warn about the tables that `sql` names, or else about all."""
    for notice in notices(stale_in(snapshot), None if sql is None else current_names(sql)):
        snapshot.store.reporter.warn(notice)


def ending_of(run: Manifest) -> str:
    """The run's status, qualified where the bare word would mislead."""
    if run.status == "failed" and _renewed(run):
        return "failed in part"
    old_replies = any(each.run_id == run.run_id for each in run.stale)
    return f"{run.status}, with old replies" if old_replies else run.status


def what_was_published(run: Manifest) -> str:
    """For a failed run, a sentence on how much of it was published all the same."""
    if run.status != "failed" or not run.catalog:
        return ""
    tried = {each.id.experiment for each in run.stages if each.id.experiment}
    kept = [each for each in run.stale if each.run_id != run.run_id]
    names = [f"'{each.experiment}'" for each in kept if each.experiment in tried]
    names += [name for each in kept if not each.experiment for name in each.tables]
    sentence = f"It published {len(_renewed(run)):,} of {plural(len(tried), 'experiment')}"
    return sentence + (f", and kept the last version of {listed(names)}." if names else ".")


def _renewed(run: Manifest) -> set[str]:
    kept = {each.experiment for each in run.stale if each.run_id != run.run_id}
    published = {each.id.experiment for each in run.results if each.id.experiment}
    return {name for name in published if name not in kept}
