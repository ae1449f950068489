"""Items as one JSON value of bounded size, in which nothing is stored twice.

`pool` holds strings, and lists of places in `pool`. A block is the list of its kind, its label and
its content; an item is the list of its id, title, facets and block; a facet, of its name and
values. `lists` has each experiment's items, as places in `pool`.
"""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from proofmill.report.parts import Block, ListedItem

Value = str | tuple["Value", ...]

_ENCODE = json.JSONEncoder(ensure_ascii=False).encode
_BYTES_PER_PLACE = 8


@dataclass(frozen=True)
class Packed:
    """The packed items, and the counts of those that did not fit."""

    json: str
    """The JSON text, which is safe within a script element."""
    left_out: dict[str, Counter[str]]
    """The items that did not fit, counted by experiment and then by outcome."""


def pack(lists: Mapping[str, Sequence[ListedItem]], most_bytes: int) -> Packed:
    pool = _Pool()
    places: dict[str, dict[int, int]] = {name: {} for name in lists}
    left_out: dict[str, Counter[str]] = {name: Counter() for name in lists}
    for *_, name, position in sorted(_queue(lists)):
        item = lists[name][position]
        if pool.size < most_bytes:
            places[name][position] = pool.add(_value(item))
            pool.size += _BYTES_PER_PLACE
        else:
            left_out[name][str(item.facets["outcome"])] += 1
    index = [[name, [kept[each] for each in sorted(kept)]] for name, kept in places.items()]
    text = f'{{"lists":{_inert(index)},"pool":[{",".join(pool.entries)}]}}'
    return Packed(text, left_out)


def _queue(lists: Mapping[str, Sequence[ListedItem]]) -> Iterator[tuple[bool, bool, int, str, int]]:
    """Yield a sort key for each item.

    Right answers come last. Lists take turns, so the longest loses most, evenly from all its cells.
    """
    for name, items in lists.items():
        turns = Random(0).sample(range(len(items)), len(items))
        for position, item in enumerate(items):
            right, unchanged = item.facets["outcome"] == "right", "change" not in item.facets
            yield right, unchanged, turns[position], name, position


def _value(item: ListedItem) -> Value:
    cell = ("model", item.key[0]), ("method", item.key[1])
    facets = tuple(
        (name, values) if isinstance(values, str) else (name, *values)
        for name, values in item.facets.items()
        if values
    )
    return "/".join(map(str, item.key)), item.title, (*cell, *facets), item.opened()


def _inert(value: object) -> str:
    return _ENCODE(value).replace("<", "\\u003c")


class _Pool:
    """Gives each distinct value a place, so that it is stored once."""

    def __init__(self) -> None:
        self.entries: list[str] = []
        self.size = 0
        self._places: dict[Value, int] = {}

    def add(self, value: Value) -> int:
        place = self._places.get(value)
        if place is None:
            if isinstance(value, str):
                entry = _inert(value)
            else:
                parts = (*value[:2], *value.content) if isinstance(value, Block) else value
                entry = str([self.add(each) for each in parts]).replace(" ", "")
            place = self._places[value] = len(self.entries)
            self.entries.append(entry)
            self.size += len(entry.encode()) + 1
        return place
