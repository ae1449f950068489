"""Works out which tables a run leaves older than itself, where they come from, and why."""

from collections.abc import Iterator, Sequence

from proofmill.engine.graph import Graph
from proofmill.engine.ledger import Ledger, unit_of
from proofmill.warehouse.manifest import Result, Stale
from proofmill.warehouse.sql.marts import Mart
from proofmill.warehouse.store import Store

_LEFT_OUT = "the last run did not include it"
_MAX_REASON = 300


def stale_if_unpublished(store: Store, run_id: str) -> list[Stale]:
    """A killed run cannot say that it left everything as it was, so it says so beforehand."""
    last = store.newest_published()
    if last is None:
        return []
    tables = [name for name, table in store.catalog(last).items() if not table.retired]
    reason = f"run {run_id} ended before it published anything"
    return [*last.stale, Stale(tables=tables, run_id=last.run_id, reason=reason)]


def stale_when_published(
    store: Store, graph: Graph, ledger: Ledger, run_id: str
) -> Iterator[Stale]:
    last = store.newest_published()
    already_stale = {each.unit for each in last.stale} if last else set()
    causes = {unit: (run_id, reason) for unit, reason in ledger.old_replies.items()}
    for unit, (source, reason) in _origins(store, ledger.kept()).items():
        # Importing labels or training selects no experiment, and so passes none over.
        if graph.selected or unit in already_stale or unit in ledger.failures:
            causes[unit] = source, ledger.failures.get(unit, reason)
    by_unit: dict[str, list[Result]] = {}
    for result in ledger.published():
        by_unit.setdefault(unit_of(result.id), []).append(result)
    public = {name for name, table in ledger.tables.items() if not table.internal}
    for unit in sorted(causes.keys() & by_unit.keys()):
        (source, reason), results = causes[unit], by_unit[unit]
        yield Stale(
            tables=sorted(public & _tables_built_on(results, graph)),
            experiment=results[0].id.experiment,
            unit=unit,
            run_id=source,
            reason=reason.partition("\n")[0][:_MAX_REASON],
        )


def _origins(store: Store, kept: Sequence[Result]) -> dict[str, tuple[str, str]]:
    """By unit: the last run that renewed it, and why none has since.

    The last run tells, unless it is of the first release, which recorded only what it ran.
    """
    units, found = {unit_of(each.id) for each in kept}, dict[str, tuple[str, str]]()
    published = (each for each in store.manifests() if each.catalog)
    while units and (run := next(published, None)):
        recorded = {each.unit: (each.run_id, each.reason) for each in run.stale}
        found |= {unit: recorded.get(unit, (run.run_id, _LEFT_OUT)) for unit in units}
        failed = {unit_of(each.id) for each in run.stages if each.error}
        units -= recorded.keys() | ({unit_of(each.id) for each in run.stages} - failed)
    return found


def _tables_built_on(results: Sequence[Result], graph: Graph) -> set[str]:
    """Those that the results fill, and the marts that may show their rows."""
    tables = {name for each in results for name in each.files}
    if results[0].id.is_mart:
        return tables  # The marts built from it are kept too, and have records of their own.
    studies = {each.id.family for each in results if each.id.experiment}
    for mart in graph.selects:
        of_another_study = studies and mart.study and mart.study not in studies
        if isinstance(mart, Mart) and tables.intersection(mart.reads) and not of_another_study:
            tables.add(mart.name)
    return tables
