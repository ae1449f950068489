"""What a study measures, and each item's score in a run."""

from collections.abc import Iterable
from typing import NamedTuple

from proofmill.warehouse.query import Snapshot
from proofmill.warehouse.schema import identifier, literal


class Measure(NamedTuple):
    """A score from 0 to 1, where more is better.

    The query gives a row per answer: experiment, model, method, item_id, cluster and score. Related
    items share a cluster. The score is null where nothing is known, as for a failed request.
    """

    name: str
    sql: str
    per: str | None = None
    """A further column, whose values are never mixed: each makes a measure of its own."""


class Subject(NamedTuple):
    """A cell and a measure. The part of the cell in which the compared sides differ is None."""

    experiment: str | None
    model: str | None
    method: str | None
    measure: str

    @property
    def cell(self) -> str:
        return "/".join(filter(None, (self.experiment, self.model, self.method)))


class ItemScore(NamedTuple):
    """An item's score, which is None if unknown, and the cluster of items that it belongs to."""

    cluster: str
    value: float | None


Scores = dict[str, ItemScore]
"""The scores of one cell and measure, by item id."""


def read_scores(snapshot: Snapshot, measures: Iterable[Measure]) -> dict[Subject, Scores]:
    """Return each item's mean score over its repeats, which are not independent evidence."""
    found: dict[Subject, Scores] = {}
    for measure in measures:
        name = literal(measure.name) + (
            f" || ':' || {identifier(measure.per)}" if measure.per else ""
        )
        answer = snapshot.query(f"""
            select
                experiment, model, method, {name}, item_id,
                coalesce(min(cluster), item_id), round(avg(score::double), 12)
            from ({measure.sql})
            group by experiment, model, method, {name}, item_id
            order by all
        """)
        for *subject, item_id, cluster, value in answer.rows:
            found.setdefault(Subject(*subject), {})[item_id] = ItemScore(cluster, value)
    return found
