"""Groups a run's failed requests by the model that was asked, and by their cause."""

from collections import Counter
from dataclasses import dataclass, field

from proofmill.llm.responses.causes import cause_of
from proofmill.report.parts import link
from proofmill.warehouse.order import CellOrder
from proofmill.warehouse.query import Snapshot

_FAILED = """
    select
        experiment, model, method, asked_model, coalesce(error, '') as error, purpose,
        list(repeat), list(item_id), list(cache_key)
    from llm_calls where status = 'error'
    group by all order by experiment, model, method, asked_model, error, purpose
"""

Place = tuple[str | None, str | None, int, str]
"""Model, method, repeat and item id. A request that serves all cells has no model or method."""


@dataclass
class Failure:
    """The requests of one experiment to one model that failed for one cause."""

    experiment: str
    asked_model: str
    cause: str
    """In Proofmill's own words, so it is safe to send anywhere."""
    errors: Counter[str] = field(default_factory=Counter)
    """The messages as they were logged. They may quote the provider, and so a prompt."""
    purposes: set[str] = field(default_factory=set)
    requests: set[str] = field(default_factory=set)
    """Their cache keys, so a request that several answers share counts once."""
    places: set[Place] = field(default_factory=set)

    @property
    def name(self) -> str:
        return f"{self.asked_model}: {self.cause}"

    @property
    def link(self) -> str:
        return link(self.experiment, failure=self.name)

    @property
    def cells(self) -> set[tuple[str | None, str | None]]:
        return {place[:2] for place in self.places}


def failures_in(snapshot: Snapshot) -> list[Failure]:
    """Return the snapshot's failures, the largest first."""
    if "llm_calls" not in snapshot.tables:
        return []
    rows = CellOrder(snapshot.store, snapshot.manifest).arranged(snapshot.query(_FAILED)).rows
    found: dict[tuple[str, str, str], Failure] = {}
    for experiment, model, method, asked, error, purpose, repeats, item_ids, keys in rows:
        group = experiment, asked, cause_of(error)
        failure = found.setdefault(group, Failure(*group))
        failure.errors[error] += len(keys)
        failure.purposes.add(purpose or "answer")
        failure.requests.update(keys)
        failure.places.update(
            (model, method, *each) for each in zip(repeats, item_ids, strict=True)
        )
    return sorted(found.values(), key=lambda each: -len(each.requests))
