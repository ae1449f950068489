"""Groups a run's failed requests by the model that was asked, and by their cause."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from http import HTTPStatus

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
_STOPPED = re.compile(r"\A(Model '.*?' was stopped: |This cell was stopped\. )", re.DOTALL)
_STATUS = re.compile(r"\bHTTP (\d{3})\b")
_STATUS_NAMES = {str(each.value): f" ({each.phrase})" for each in HTTPStatus}
# Each is matched at the start of an error, where a provider's text never stands.
_CAUSES = {
    r"The environment variable (\w+) is not set": r"the environment variable \1 is not set",
    r"The environment variable (\w+) holds": r"the environment variable \1 holds no usable key",
    "The budget of": "the budget ran out",
    "no reply is in the cache": "the run is offline, and the cache has no reply",
    "no reply has been imported": "no reply has been imported",
    "no reply within the timeout": "no reply came within the timeout",
    "cannot connect to": "the server cannot be reached",
    "lost the connection to": "the connection was lost",
    "no reply in HTTP": "the response held no reply",
    "the server broke off": "the server broke off its reply",
    "the reply ended with the unknown": "the reply has an unknown finish reason",
}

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


def cause_of(error: str) -> str:
    """Return the kind of an error. Of a provider's text, only the HTTP status gets into it."""
    return next(_causes(_STOPPED.sub("", error)), "an error that llm_calls describes")


def _causes(error: str) -> Iterator[str]:
    for start, words in _CAUSES.items():
        if match := re.match(start, error):
            yield match.expand(words)
    if match := _STATUS.search(error):
        yield f"HTTP {match[1]}{_STATUS_NAMES.get(match[1], '')}"
