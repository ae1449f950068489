"""Draws each measure over the runs that changed it.

Each measure gets a trend once two runs differ. It covers the last runs that changed the study's
results.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice

from proofmill.errors import UserError
from proofmill.report.charts import trend
from proofmill.report.parts import Figure, link
from proofmill.report.points import Point
from proofmill.stats.history import History
from proofmill.stats.scores import Measure
from proofmill.warehouse.damage import CheckedSnapshot
from proofmill.warehouse.manifest import Manifest
from proofmill.warehouse.order import CellOrder
from proofmill.warehouse.query import Snapshot
from proofmill.warehouse.schema import identifier, literal

MAX_RUNS = 12
"""The most runs in a trend."""

_CAPTION = (
    f"The mean and its 95% interval, in up to {MAX_RUNS} recent runs that changed this study's "
    "results. Times are in UTC. Runs may differ in their items."
)


def trends(snapshot: Snapshot, study: str, measures: Sequence[Measure]) -> dict[str, list[Figure]]:
    """Return the figures by experiment. A single run gives none."""
    runs = list(islice(_changing_runs(snapshot, study), MAX_RUNS))[::-1]
    if len(runs) < 2 or not measures:
        return {}
    points: dict[tuple[str, str], list[Point]] = {}
    order = CellOrder(snapshot.store, snapshot.manifest)
    for run, when in zip(runs, _labels(runs), strict=True):
        partial = {(r.id.experiment, r.id.model, r.id.method) for r in run.results if r.missing}
        try:
            means = CheckedSnapshot(snapshot.store, run).query(_means(measures))
        except UserError as error:
            snapshot.store.reporter.warn(f"Run {run.run_id} is left out of the trends: {error}")
            continue
        for experiment, measure, model, method, mean, low, high in order.arranged(means).rows:
            is_partial = (experiment, model, method) in partial
            target = link(experiment, model=model, method=method)
            points.setdefault((experiment, measure), []).append(
                Point(model, method, mean, low, high, target, partial=is_partial, column=when)
            )
    found: dict[str, list[Figure]] = {}
    for (experiment, measure), series in sorted(points.items()):
        if len({each.column for each in series}) > 1:
            title = f"Over runs: {measure.replace('_', ' ')}"
            late = ", ".join(dict.fromkeys(each.column for each in series if each.partial))
            caption = _CAPTION + (f" Partial: {late}." if late else "")
            found.setdefault(experiment, []).extend(
                trend(f"trend_{measure}", title, caption, series)
            )
    return found


def _changing_runs(snapshot: Snapshot, study: str) -> Iterator[Manifest]:
    """Yield the runs that changed the study's results, the newest first."""

    def files(run: Manifest) -> object:
        return {each.id: each.files for each in run.results if each.id.family == study}

    for found, equal in groupby(History(snapshot.store, {}).runs(), files):
        if found:
            *_, earliest = equal
            yield earliest


def _labels(runs: Sequence[Manifest]) -> list[str]:
    """Return the shortest labels that tell the runs apart."""
    for pattern in ("%b %d", "%b %d %H:%M", "%b %d %H:%M:%S"):
        labels = [run.started_at.strftime(pattern) for run in runs]
        if len(set(labels)) == len(runs):
            return labels
    return [run.run_id for run in runs]


def _means(measures: Sequence[Measure]) -> str:
    selects = []
    for measure in measures:
        per = f" || ', ' || {identifier(measure.per)}" if measure.per else ""
        selects.append(f"""
            select
                experiment, {literal(measure.name)}{per} as measure, model, method,
                item_id::text as item_id, cluster::text as cluster, score::double as score
            from ({measure.sql})
        """)
    return f"""
        with scores as ({" union all ".join(selects)})
        select experiment, measure, model, method, mean, ci_low, ci_high
        from clustered_mean(scores) order by all
    """
