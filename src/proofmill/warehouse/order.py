"""The order in which the config lists each experiment's models and methods.

Queries sort by name, and what they give is then put in this order. So no query need know of it.
"""

import math
from collections.abc import Collection

from proofmill.warehouse.manifest import Manifest
from proofmill.warehouse.query import Answer, query_results
from proofmill.warehouse.schema import CELL, INTEGER, TEXT, Column, Table
from proofmill.warehouse.store import Store

CELLS = Table(
    "_cells",
    "One row per cell of the config.",
    (
        *CELL,
        Column("position", INTEGER, "Its place in the config, from 0."),
        Column("section", TEXT, "Its model's name, or that of the swept model that it comes from."),
    ),
    key=("position",),
    internal=True,
)

_PARTS = ("model", "method")


class CellOrder:
    """The order of one run's config. Names that it lacks come last, by the alphabet."""

    def __init__(self, store: Store, run: Manifest | None) -> None:
        query = f"select experiment, model, method, section from {CELLS.name} order by position"
        self._places: dict[tuple[str | None, str, str | None], int] = {}
        self.sweeps: dict[str, list[str]] = {}
        """The combinations that experiments list, by the name of their swept model."""
        rows = query_results(store, CELLS, run.results if run else (), query)
        for position, (experiment, model, method, section) in enumerate(rows):
            for scope in (experiment, None):
                self._places.setdefault((scope, "model", model), position)
                self._places.setdefault((scope, "method", method), position)
            if section != model and model not in self.sweeps.setdefault(section, []):
                self.sweeps[section].append(model)

    def key(
        self, experiment: str | None, model: str | None, method: str | None = None
    ) -> tuple[str, float, str, float, str]:
        """Return what a cell sorts by. With no experiment, a name's first mention counts."""
        of_model = self._places.get((experiment, "model", model), math.inf)
        of_method = self._places.get((experiment, "method", method), math.inf)
        return experiment or "", of_model, model or "", of_method, method or ""

    def names(self, experiment: str, part: str) -> list[str]:
        """Return the experiment's models or methods, as `part` says."""
        wanted = experiment, part
        return [name for *scope, name in self._places if name and tuple(scope) == wanted]

    def arranged(self, answer: Answer, experiment: str | None = None) -> Answer:
        """Put the rows in the order of their cells. Those of one cell keep their own order.

        `experiment` is for an answer without that column.
        """

        def key(row: tuple[object, ...]) -> tuple[str, float, str, float, str]:
            cell = (row[at] if at is not None else None for at in places)
            own, model, method = (None if each is None else str(each) for each in cell)
            return self.key(own or experiment, model, method)

        columns = answer.columns
        places = [columns.index(each.name) if each.name in columns else None for each in CELL]
        return Answer(columns, sorted(answer.rows, key=key))


def order_by_cell(table: str, columns: Collection[str]) -> str:
    """Return the clause that does for a stored table what `CellOrder.arranged` does for rows."""
    parts = [part for part in _PARTS if part in columns]
    if "experiment" not in columns or not parts:
        return ""
    terms = (
        f"""(
            select min(position) from {CELLS.name} as cells
            where cells.experiment = {table}.experiment and cells.{part} = {table}.{part}::text
        ), {part}"""
        for part in parts
    )
    return f"order by experiment, {', '.join(terms)}, {table}.rowid"
