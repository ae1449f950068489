"""Items, the data sets that give them, and the ingest stage that stores them."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from proofmill.errors import Problem, UserError, plural, suggest
from proofmill.extend.evaluation.item_tables import LazyTables, frame_of, frame_of_columns
from proofmill.extend.job import Job, Tables
from proofmill.extend.tables import BREAKDOWNS, EXAMPLES, INPUTS, ITEM_FIELDS, LEFT_OUT, TARGETS
from proofmill.files import digest
from proofmill.reading.lists import printed_items
from proofmill.reading.records import loosely
from proofmill.reading.sources import SourceFile
from proofmill.warehouse.schema import Table

if TYPE_CHECKING:
    import polars as pl

_NON_WORD = re.compile(r"\W")
_NO_COLUMNS: Mapping[str, object] = {}
_encode = json.JSONEncoder(ensure_ascii=False, default=str).encode


class Example(NamedTuple):
    """A solved item, as a prompt's template sees it."""

    item_id: str
    text: str
    answer: str

    @classmethod
    def of(cls, item: "Item") -> "Example":
        return cls(item.id, item.input, item.target)


@dataclass(frozen=True, slots=True)
class Item:
    """One thing to ask. `target` and `fields` must be values that JSON can hold.

    A repeated id is kept once, or left out if its copies disagree.
    """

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
    """The name of the file that it comes from, for messages."""
    place: str = ""
    """Where in `file` it stands, such as "line 3", for messages."""
    columns: Mapping[str, object] = field(default_factory=dict)
    """Its record as the source has it, for `item_fields`, `by` and the prompts of `[methods]`."""
    target_columns: Collection[str] = ()
    """Those of `columns` that give the answer away, and that no prompt can therefore use."""
    examples: Sequence["Item"] = ()
    """The solved items that its method chose to show with it."""

    @property
    def variables(self) -> dict[str, object]:
        """The values for a prompt's template. Punctuation in a column's name becomes `_`."""
        names = {
            _NON_WORD.sub("_", name): _for_templates(each) for name, each in self.columns.items()
        }
        examples = [Example.of(each) for each in self.examples]
        return {**self.fields, **names, "input": self.input, "examples": examples}


class _Lines(list[object]):
    """A list that a template can loop over, or print with an entry on each line."""

    def __str__(self) -> str:
        return "\n".join(map(str, self))


def _for_templates(value: object) -> object:
    entries = printed_items(value) if isinstance(value, str) else None
    return value if entries is None else _Lines(entries)


I = TypeVar("I", bound=Item)  # noqa: E741


@dataclass(frozen=True)
class Contents(Generic[I]):
    """What `load` returns if the data set has solved examples or tables of its own."""

    items: Iterable[I]
    examples: Iterable[Item] = ()
    """Solved items that prompts may show. They are never scored."""
    rows: Callable[[Sequence[I]], Tables] | None = None
    """Fills the data set's own tables, given the items that `limit` kept."""

    @staticmethod
    def of(loaded: "Iterable[Item] | Contents[Any]") -> "Contents[Any]":
        return loaded if isinstance(loaded, Contents) else Contents(loaded)


Load = Callable[[Job], Iterable[Item] | Contents[Any]]


@dataclass(frozen=True)
class Dataset:
    """Where a study's items come from."""

    load: Load
    """`load(job)` returns the items, or `Contents`. It reads `job.files`, and passes the problems
    of bad records to `job.report`.
    """
    files: Sequence[SourceFile] | None = None
    """The files for `load`. Left out: the tables and JSON files that the experiment's `source`
    names, as from `blueprint.sources(*RECORD_SUFFIXES)`.
    """
    _: KW_ONLY
    load_examples: Load | None = None
    """Reads the files that a method's `examples` names. Left out: `load`."""
    tools: Mapping[str, str] = field(default_factory=dict)
    """Versions of the programs and libraries that decide the items."""
    memory: int = 0
    """Bytes that `load` may need."""
    remote: bool = False
    """Whether `load` is slow enough to be sent to the cluster, if there is one."""


def ingest(
    job: Job, *, load: Load, limit: int | None, seed: int, by: Sequence[str], items: Table | None
) -> Tables:
    """`items` is the standard table of items, if the study has one."""
    contents = Contents.of(load(job))
    every, repeats = distinct(contents.items)
    job.report(repeats)
    if not every:
        faults = (str(problem) for problem in job.problems if not problem.warning)
        raise UserError(next(faults, f"{job.id}: the data set has no item. Check its source."))
    kept = limited(every, limit, seed)
    for item in kept:
        _check_target(item)
    left_out = set() if limit is None else {each.id for each in every} - {each.id for each in kept}
    others: Tables = {
        EXAMPLES: map(example_row, contents.examples),
        LEFT_OUT: [{"item_id": item_id} for item_id in left_out],
        BREAKDOWNS: [{"field": name} for name in _columns_named(by, every)],
    }
    own = contents.rows(kept) if contents.rows else {}
    # Targets stand apart, so that no prompt can hold one and a corrected one asks nothing again.
    return LazyTables(
        {
            **{each: partial(_item_frame, each, kept) for each in (INPUTS, TARGETS, items) if each},
            ITEM_FIELDS: partial(_field_frame, kept),
            **{each: partial(made.__getitem__, each) for made in (others, own) for each in made},
        }
    )


def limited(items: list[I], limit: int | None, seed: int) -> list[I]:
    """A subset chosen by hash, so that a higher limit keeps it. An odd cut may part a pair."""
    if limit is None:
        return items
    return sorted(items, key=lambda item: digest(["limit", seed, item.pair or item.id]))[:limit]


def distinct(
    items: Iterable[I], merit: Callable[[I], int] = lambda item: 0
) -> tuple[list[I], list[Problem]]:
    """Each id once, in its copy of most merit. An id whose copies disagree is left out."""
    kept: dict[str, I] = {}
    copies: dict[str, list[I]] = defaultdict(list)
    for item in items:
        if item.id in kept:
            copies[item.id].append(item)
        else:
            kept[item.id] = item
    problems = []
    repeats: dict[str, list[tuple[I, I]]] = defaultdict(list)
    for item_id in list(filter(copies.__contains__, kept)):
        first, others = kept[item_id], copies[item_id]
        if conflicts := [each for other in others if (each := _conflict(first, other))]:
            problems.append(conflicts[0])
            del kept[item_id]
            continue
        kept[item_id] = max(first, *others, key=merit)
        for other in others:
            repeats[other.file].append((other, first))
    for (repeat, first), *rest in repeats.values():
        more = f", as with {plural(len(rest), 'more repeat')} in this file" if rest else ""
        message = f"repeats the text at {_where(first)}. It is kept once{more}."
        problems.append(Problem(repeat.file, _place(repeat), message, warning=True))
    return list(kept.values()), problems


def stored_items(job: Job) -> dict[str, Item]:
    """A job's items by id, with their targets and their columns if those are among its inputs."""
    decode = cache(json.loads)  # Items mostly have equal fields, which are then held once.
    targets = dict(job.columns(TARGETS, "item_id", "target")) if TARGETS in job.inputs else {}
    columns: dict[str, dict[str, object]] = defaultdict(dict)
    for row in job.rows(ITEM_FIELDS) if ITEM_FIELDS in job.inputs else ():
        if not row["is_target"]:
            columns[row["item_id"]][row["field"]] = row["value"] or ""
    return {
        item_id: Item(
            item_id,
            text,
            decode(targets.get(item_id, "null")),
            fields=decode(fields),
            columns=columns.get(item_id, _NO_COLUMNS),
        )
        for item_id, text, fields in job.columns(INPUTS, "item_id", "input", "fields")
    }


def stored_examples(job: Job) -> list[Item]:
    rows = job.columns(EXAMPLES, "item_id", "input", "target", "fields", "columns")
    return [
        Item(item_id, text, json.loads(target), fields=json.loads(fields), columns=json.loads(more))
        for item_id, text, target, fields, more in rows
    ]


def _check_target(item: Item) -> None:
    """A scorer gets the target back from JSON, and a changed one would match no answer."""
    if not isinstance(item.target, str) and json.loads(_encode(item.target)) != item.target:
        raise UserError(
            f"{_where(item)}: its target, {item.target!r}, is not JSON. Give text, a number, a "
            "list or a dict."
        )


def _columns_named(by: Sequence[str], items: Sequence[Item]) -> Iterator[str]:
    """Each name as the source spells it."""
    names = {name: None for item in (items if by else ()) for name in item.columns}
    spellings = {loosely(name): name for name in names}
    for name in by:
        if loosely(name) not in spellings:
            raise UserError(f"by: the source has no column '{name}'. {suggest(name, names)}")
        yield spellings[loosely(name)]


def _item_frame(table: Table, items: Sequence[Item]) -> "pl.DataFrame":
    encoded: dict[int, str] = {}

    def encode(value: object) -> str:
        """Items mostly share their targets and fields, and keep them alive meanwhile."""
        return encoded.get(id(value)) or encoded.setdefault(id(value), _encode(value))

    columns: dict[str, Callable[[Item], object]] = {
        "item_id": lambda item: item.id,
        "input": lambda item: item.input,
        "target": lambda item: encode(item.target),
        "fields": lambda item: encode(item.fields),
        "cluster": lambda item: item.cluster or item.id,
    }
    return frame_of(table, items, columns)


def _field_frame(items: Sequence[Item]) -> "pl.DataFrame":
    columns: dict[str, Sequence[object]] = {
        "item_id": [item.id for item in items for _ in item.columns],
        "field": [name for item in items for name in item.columns],
        "value": [_text(value) for item in items for value in item.columns.values()],
        "is_target": [name in item.target_columns for item in items for name in item.columns],
    }
    return frame_of_columns(ITEM_FIELDS, columns)


def _text(value: object) -> str | None:
    if isinstance(value, str):
        return str(value).strip()
    if isinstance(value, bool | list | dict):
        return _encode(value)
    return None if value is None else str(value).strip()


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


def example_row(item: Item) -> dict[str, object]:
    shown = {
        name: _text(each) or ""
        for name, each in item.columns.items()
        if name not in item.target_columns
    }
    return {
        "item_id": item.id,
        "input": item.input,
        "target": _encode(item.target),
        "fields": _encode(item.fields),
        "columns": _encode(shown),
    }
