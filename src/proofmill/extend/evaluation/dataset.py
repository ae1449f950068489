"""Items, the data sets that give them, and the ingest stage that stores them."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cache
from typing import Any, Generic, TypeVar

from proofmill.errors import Problem, UserError, plural
from proofmill.extend.job import Job, Tables
from proofmill.extend.tables import EXAMPLES, INPUTS, TARGETS
from proofmill.files import digest
from proofmill.reading.sources import SourceFile
from proofmill.warehouse.schema import Table


@dataclass(frozen=True, slots=True)
class Item:
    """One thing to ask. `target` and `fields` must be what JSON can hold."""

    id: str
    input: str
    """The text that a method puts to the model."""
    target: Any = None
    """The right answer. A scorer sees it, but a method and a reader see None."""
    _: KW_ONLY
    fields: Mapping[str, Any] = field(default_factory=dict)
    """Other facts, which methods see too."""
    cluster: str | None = None
    """Shared by related items, which an interval must not count as independent."""
    pair: str | None = None
    """Shared by items that `limit` should keep together."""
    file: str = ""
    place: str = ""
    """Where in `file` it stands, such as "line 3", for messages."""
    examples: Sequence["Item"] = ()
    """The solved items that its method chose to show with it."""


I = TypeVar("I", bound=Item)  # noqa: E741


@dataclass(frozen=True)
class Contents(Generic[I]):
    """What a data set gives, if it has more than items."""

    items: Iterable[I]
    examples: Iterable[Item] = ()
    """Solved items that prompts may show. They are never scored."""
    rows: Callable[[Sequence[I]], Tables] | None = None
    """Fills the data set's own tables, given the items that `limit` kept."""


Load = Callable[[Job], Iterable[Item] | Contents[Any]]


@dataclass(frozen=True)
class Dataset:
    """Where a study's items come from."""

    load: Load
    """Reads `job.files`, and tells `job.report` of bad records."""
    files: Sequence[SourceFile] | None = None
    """Left out: the tables and JSON files that the experiment's `source` names."""
    tools: Mapping[str, str] = field(default_factory=dict)
    memory: int = 0
    remote: bool = False
    """These three are as for a `ComputeStage`."""


def ingest(job: Job, *, load: Load, limit: int | None, seed: int, items: Table | None) -> Tables:
    """`items` is the standard table of items, if the study has one."""
    found = load(job)
    contents = found if isinstance(found, Contents) else Contents(found)
    every, repeats = distinct(contents.items)
    job.report(repeats)
    if not every:
        faults = (str(problem) for problem in job.problems if not problem.warning)
        raise UserError(next(faults, f"{job.id}: the data set has no item. Check its source."))
    kept = limited(every, limit, seed)
    # Targets stand apart, so that no prompt can hold one and a corrected one asks nothing again.
    tables = {table: map(_row, kept) for table in (INPUTS, TARGETS, items) if table}
    own = contents.rows(kept) if contents.rows else {}
    return {**tables, EXAMPLES: map(_row, contents.examples), **own}


def limited(items: list[I], limit: int | None, seed: int) -> list[I]:
    """A subset chosen by hash, so that a higher limit keeps it. An odd cut may part a pair."""
    if limit is None:
        return items
    return sorted(items, key=lambda item: digest(["limit", seed, item.pair or item.id]))[:limit]


def distinct(
    items: Iterable[I], merit: Callable[[I], int] = lambda item: 0
) -> tuple[list[I], list[Problem]]:
    """Each id once, in its copy of most merit. An id whose copies disagree is left out."""
    by_id: dict[str, list[I]] = defaultdict(list)
    for item in items:
        by_id[item.id].append(item)
    kept, problems = [], []
    repeats: dict[str, list[tuple[I, I]]] = defaultdict(list)
    for first, *others in by_id.values():
        if conflicts := [each for other in others if (each := _conflict(first, other))]:
            problems.append(conflicts[0])
            continue
        kept.append(max(first, *others, key=merit) if others else first)
        for other in others:
            repeats[other.file].append((other, first))
    for (repeat, first), *rest in repeats.values():
        more = f", as with {plural(len(rest), 'more repeat')} in this file" if rest else ""
        message = f"repeats the text at {_where(first)}. It is kept once{more}."
        problems.append(Problem(repeat.file, _place(repeat), message, warning=True))
    return kept, problems


def stored_items(job: Job, table: Table, targets: Table | None = None) -> dict[str, Item]:
    """The items of a job's input, by id. They have targets only if a table of those is named."""
    decode = cache(json.loads)  # Items mostly have equal fields, which are then held once.
    known = dict(job.columns(targets, "item_id", "target")) if targets else {}
    rows: Iterator[tuple[str, str, str]] = job.columns(table, "item_id", "input", "fields")
    return {
        item_id: Item(item_id, text, decode(known.get(item_id, "null")), fields=decode(fields))
        for item_id, text, fields in rows
    }


def _conflict(first: Item, other: Item) -> Problem | None:
    if other.input != first.input:
        fault = f"another text has the same id at {_where(first)}, so both are left out."
        return Problem(other.file, _place(other), f"{fault} Give each its own.")
    if other.target != first.target:
        fault = f"this text is labelled {other.target} here and {first.target} at {_where(first)}"
        return Problem(other.file, _place(other), f"{fault}, so it is left out. Correct one label.")
    return None


def _place(item: Item) -> str:
    return item.place or f"item {item.id}"


def _where(item: Item) -> str:
    return ", ".join(filter(None, (item.file, _place(item))))


def _row(item: Item) -> dict[str, object]:
    return {
        "item_id": item.id,
        "input": item.input,
        "target": _encode(item.target),
        "fields": _encode(item.fields),
        "cluster": item.cluster or item.id,
    }


_encode = json.JSONEncoder(ensure_ascii=False).encode
