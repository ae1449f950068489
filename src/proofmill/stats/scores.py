"""What a study measures, and each item's score in a run.

The logic and multiple-choice studies have the measure `correct`. The exam also has `points_share`,
the share of a question's own points.

The Lean study has three measures of a step: `step_explained` (its status is `ok`), `step_unflagged`
(the mechanical checks found no fault) and `step_correct:LABELLER`. It measures a theorem by
`key_points:LABELLER`. Labellers are never mixed. But every judge model is called `judge`, so a
change to a stricter one shows as a drop.
"""

from collections.abc import Iterable
from functools import cache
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
    draws: str | None = None
    """A query for items that are drawn anew each period: experiment, item_id, draw and stratum.

    Runs with different draws get an unpaired test, of items that have the same stratum.
    """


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
    draw: str | None = None
    stratum: str | None = None
    """These two are for fresh items, as in `Measure.draws`."""


Scores = dict[str, ItemScore]
"""The scores of one cell and measure, by item id."""

_NO_DRAWS = """
    select null::text as experiment, null::text as item_id, null as draw, null as stratum
    where false
"""


def draw_of(scores: Scores) -> str | None:
    """Return the draw that the items are from, if they are fresh."""
    return next((each.draw for each in scores.values()), None)


def read_scores(snapshot: Snapshot, measures: Iterable[Measure]) -> dict[Subject, Scores]:
    """Return each item's mean score over its repeats, which are not independent evidence."""
    found: dict[Subject, Scores] = {}
    score = cache(ItemScore)  # Most items have the same cluster and value as many others.
    for measure in measures:
        name = literal(measure.name) + (
            f" || ':' || {identifier(measure.per)}" if measure.per else ""
        )
        answer = snapshot.query(f"""
            select
                experiment, model, method, measure, list(item_id order by item_id),
                list(cluster order by item_id), list(value order by item_id),
                list(draw order by item_id), list(stratum order by item_id)
            from (
                select
                    experiment, model, method, {name} as measure, item_id,
                    coalesce(min(cluster), item_id) as cluster,
                    round(avg(score::double), 12) as value
                from ({measure.sql})
                group by experiment, model, method, {name}, item_id
            )
            left join ({measure.draws or _NO_DRAWS}) using (experiment, item_id)
            group by all
            order by experiment, model, method, measure
        """)
        for *subject, item_ids, clusters, values, draws, strata in answer.rows:
            scores = zip(item_ids, map(score, clusters, values, draws, strata), strict=True)
            found.setdefault(Subject(*subject), {}).update(scores)
    return found
