"""Reads one experiment's rows for a study's section of the report."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import cycle
from typing import Any, NamedTuple, TypeVar

from proofmill.extend.registry import installed_studies
from proofmill.report.parts import Chosen, Listing, link, listing
from proofmill.report.points import PALETTE, Estimate, Point
from proofmill.warehouse.manifest import Result
from proofmill.warehouse.order import CellOrder
from proofmill.warehouse.query import Answer, Snapshot
from proofmill.warehouse.schema import literal

K = TypeVar("K")
Row = dict[str, Any]

_WORD = re.compile(r"\w+")
_CELL_PART = re.compile(r"\b(?:model|method)\b")


class Among(NamedTuple):
    """A filter for the rows that have one of these values in these columns."""

    columns: Sequence[str]
    values: Collection[Sequence[object]]

    @property
    def condition(self) -> str:
        own = ", ".join(f"{each}::text" for each in self.columns)
        return f"[{own}] in (select unnest(?::json::text[][]))"

    @property
    def parameters(self) -> list[str]:
        # DuckDB reads one JSON text far faster than it converts a Python list.
        return [json.dumps([[str(part) for part in each] for each in self.values])]


def of_answers(chosen: Chosen, id_column: str = "item_id") -> Among | None:
    """Return the filter for the rows of the chosen answers."""
    return None if chosen is None else Among(("model", "method", "repeat", id_column), chosen)


def of_items(chosen: Chosen, id_column: str = "item_id") -> Among | None:
    """Return the filter for the rows of the items that have a chosen answer."""
    return None if chosen is None else Among((id_column,), {key[3:] for key in chosen})


class Results:
    """One experiment's published results, with the queries that a report section needs."""

    def __init__(self, snapshot: Snapshot, experiment: str, stored: list[Result]) -> None:
        self._snapshot = snapshot
        self._absent = tables_of(stored[0].id.family) - snapshot.tables.keys()
        self.experiment = experiment
        self._partial = {(each.id.model, each.id.method) for each in stored if each.missing}
        self._order = CellOrder(snapshot.store, snapshot.manifest)
        methods = sorted(
            {each.id.method for each in stored if each.id.method},
            key=lambda method: self._order.key(experiment, None, method),
        )
        self._colours = dict(zip(methods, cycle(PALETTE)))

    def rows(self, source: str, order: str = "all", among: Among | None = None) -> list[Row]:
        """Return the experiment's rows of a table, or of a query with an `experiment` column.

        Models and methods sort as the config lists them. There are no rows if it reads a table
        that no run has published yet.
        """
        return self._query(source, order, among).records()

    def answers(self, source: str, id_column: str = "item_id", answer: str = "answer") -> str:
        """Return the query for `Section.answers`, from a table or query with a row per answer."""
        if self._lacks(source):
            return ""
        columns = f"model, method, repeat, {id_column} as item_id, status, correct"
        return f"select {columns}, ({answer})::text as answer {self._own(source)}"

    def means(self, scores: str, order: str = "all") -> list[Row]:
        """Return each group's mean score, with its interval, as `estimate`.

        The query gives `item_id`, `cluster` and `score`, and its other columns make the groups.
        """
        own = f"from ({scores}) where experiment = {literal(self.experiment)}"
        rows = self.rows(f"with scores as ({own}) from clustered_mean(scores)", order)
        return [row | {"estimate": (row["mean"], row["ci_low"], row["ci_high"])} for row in rows]

    def listing(self, title: str, sql: str) -> list[Listing]:
        answer = self._query(sql, "all")
        return [listing(title, answer)] if answer.rows else []

    def point(self, row: Row, panel: str, estimate: Estimate, **filters: object) -> Point:
        """Return a point for the row's cell, which links to its items that pass `filters`."""
        model, method = row["model"], row["method"]
        partial = bool(row.get("errors")) or (model, method) in self._partial
        return Point(
            cell_name(row) + (" (partial)" if partial else ""),
            panel,
            *estimate,
            link=link(self.experiment, model=model, method=method, **filters),
            colour=self._colours.get(method, PALETTE[0]),
            partial=partial,
        )

    def _lacks(self, source: str) -> bool:
        return not self._absent.isdisjoint(_WORD.findall(source))

    def _own(self, source: str) -> str:
        rows = source if source.isidentifier() else f"({source})"
        return f"from {rows} where experiment = {literal(self.experiment)}"

    def _query(self, source: str, order: str, among: Among | None = None) -> Answer:
        if self._lacks(source):
            return Answer([], [])
        answer = self._snapshot.query(
            f"select * exclude (experiment) {self._own(source)} "
            f"and {among.condition if among else 'true'} "
            f"order by {_CELL_PART.sub(self._by_place, order)}",
            among.parameters if among else (),
        )
        return self._order.arranged(answer, self.experiment) if order == "all" else answer

    def _by_place(self, part: re.Match[str]) -> str:
        names = ", ".join(map(literal, self._order.names(self.experiment, part[0])))
        return f"list_position([{names}]::text[], {part[0]}), {part[0]}"


def experiments(snapshot: Snapshot, study: str) -> Iterator[Results]:
    """Yield the results of each of the study's experiments, in the order of their names."""
    stored: dict[str, list[Result]] = {}
    for each in snapshot.manifest.results if snapshot.manifest else ():
        if each.id.experiment and each.id.family == study:
            stored.setdefault(each.id.experiment, []).append(each)
    return (Results(snapshot, name, stored[name]) for name in sorted(stored))


def grouped(rows: Iterable[Row], key: Callable[[Row], K]) -> defaultdict[K, list[Row]]:
    found = defaultdict(list)
    for row in rows:
        found[key(row)].append(row)
    return found


def cell_name(row: Row) -> str:
    return f"{row['model']} · {row['method']}"


def tables_of(name: str) -> set[str]:
    """Return the names of all tables that the study's section may read."""
    study = installed_studies()[name]
    marts = study.marts.glob("*.sql") if study.marts else ()
    return {"llm_calls", *(each.name for each in study.tables), *(each.stem for each in marts)}
