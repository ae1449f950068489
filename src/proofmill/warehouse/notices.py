"""Says which of the tables that a reader is shown are older than the last run.

A table can be older than the last run. `stale_tables` then names it, with the experiment whose rows
are old, the run that they come from and the reason. Marts that are built from it are listed too.

- After `--only`, the experiments that were not run are old.
- After a missing source or a failed stage, that experiment is old.
- After a faulty mart or a failed check, whatever kept its last version is old.
- After an interrupted or killed run, every table is old.
- After a cell finishes a past `refresh` period, its experiment's replies are old.

`sql`, `show`, `export`, `compare` and Python warn on standard error, and the report says so too.
The warning depends on the tables that a query names, whichever rows it selects. Other tools give no
warning, so read `stale_tables` there.

A config that is refused starts no run, so the tables keep the date of the last one. A run in which
anything failed has the status `failed`, and its last line says how much it still published.
"""

from collections.abc import Collection, Iterable

from proofmill.errors import listed, plural
from proofmill.warehouse.manifest import Manifest, Stale
from proofmill.warehouse.query import Snapshot, current_names

_MAX_NOTICES = 5
_FIRST_RELEASE = (
    "an earlier version of Proofmill made them. `proofmill run` corrects their readings and "
    "intervals from the cache"
)


def stale_in(snapshot: Snapshot) -> list[Stale]:
    """Return what is out of date in the snapshot, which may be older than the last run."""
    run = snapshot.manifest
    if run is None:
        return []
    last = next((each for each in snapshot.store.manifests() if each.status != "running"), run)
    is_superseded = last.catalog is not None and last.run_id != run.run_id
    reasons = [f"run {last.run_id} has published since they were opened"] if is_superseded else []
    reasons += [_FIRST_RELEASE] if run.proofmill_version is None else []
    tables = [*snapshot.store.catalog(run)] if reasons else []
    whole = (Stale(tables=tables, run_id=run.run_id, reason=reason) for reason in reasons)
    return [*(run if is_superseded else last).stale, *whole]


def notices(stale: Iterable[Stale], tables: Collection[str] | None = None) -> list[str]:
    """Return a sentence for each cause. With `tables`, only causes that touch them are named."""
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
        stop = "" if reason.endswith((".", "?")) else "."
        found.append(f"Not up to date: {rows}, from run {run_id}. The reason: {reason}{stop}")
    if found[_MAX_NOTICES:]:
        found[_MAX_NOTICES:] = ["More is not up to date; the table stale_tables has it all."]
    return found


def warn_if_stale(snapshot: Snapshot, sql: str | None = None) -> None:
    """Warn about the tables that `sql` names, or else about all."""
    for notice in notices(stale_in(snapshot), None if sql is None else current_names(sql)):
        snapshot.store.reporter.warn(notice)


def ending_of(run: Manifest) -> str:
    """Return the run's status, qualified where the bare word would mislead."""
    if run.status == "failed" and _renewed(run):
        return "failed in part"
    old_replies = any(each.run_id == run.run_id for each in run.stale)
    return f"{run.status}, with old replies" if old_replies else run.status


def what_was_published(run: Manifest) -> str:
    """Return a sentence on how much a failed run published. It is empty for any other run."""
    if run.status != "failed" or not run.catalog:
        return ""
    tried = {each.id.experiment for each in run.stages if each.id.experiment}
    kept = [each for each in run.stale if each.run_id != run.run_id]
    names = [f"'{each.experiment}'" for each in kept if each.experiment in tried]
    names += [name for each in kept if not each.experiment for name in each.tables]
    sentence = f"It published {len(_renewed(run)):,} of {plural(len(tried), 'experiment')}"
    return sentence + (f", and kept the last version of {listed(names)}." if names else ".")


def _renewed(run: Manifest) -> set[str]:
    """Return the experiments whose results the run brought up to date."""
    kept = {each.experiment for each in run.stale if each.run_id != run.run_id}
    kept |= {each.id.experiment for each in run.stages if each.error}
    tried = {each.id.experiment for each in run.stages}
    published = {each.id.experiment for each in run.results} & tried
    return {name for name in published - kept if name}
