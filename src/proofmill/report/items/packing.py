"""Items as one JSON value of bounded size, in which nothing is stored twice.

`pool` holds strings, and lists of places in `pool`. A block is the list of its kind, its label and
its content. An item is the list of its id, title, facets and block, of every answer to the same
item, and of its earlier answer; a facet, of its name and values. `lists` has each experiment's
items, as places in `pool`.
"""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from proofmill.report.items.context import Context
from proofmill.report.items.sampling import Sample
from proofmill.report.parts import Block, ListedItem

Value = str | tuple["Value", ...]

_ENCODE = json.JSONEncoder(ensure_ascii=False).encode
_BYTES_PER_PLACE = 8


@dataclass(frozen=True)
class Packed:
    """The packed items, and the counts of those that did not fit."""

    json: bytes
    """The JSON text in UTF-8, which is safe within a script element."""
    left_out: dict[str, Counter[str]]
    """The items that did not fit, counted by experiment and then by outcome."""


def pack(
    sample: Sample, bodies: Iterable[Block], contexts: Mapping[str, Context], most_bytes: int
) -> Packed:
    """`bodies` are those of the sample's queue. No more are taken than there is room for."""
    pool = _Pool()
    places: dict[str, dict[int, int]] = {name: {} for name in sample.lists}
    left_out = {name: counts.copy() for name, counts in sample.totals.items()}
    for (name, position), body in zip(sample.queue, bodies, strict=True):
        item = sample.lists[name][position]
        places[name][position] = pool.add(_value(item, body, contexts[name]))
        most_bytes -= _BYTES_PER_PLACE
        left_out[name][str(item.facets["outcome"])] -= 1
        if len(pool.entries) >= most_bytes:
            break
    index = [[name, [kept[each] for each in sorted(kept)]] for name, kept in places.items()]
    text = b'{"lists":%b,"pool":[%b]}' % (_inert(index).encode(), bytes(pool.entries[:-1]))
    return Packed(text, {name: +counts for name, counts in left_out.items()})


def _value(item: ListedItem, body: Block, context: Context) -> Value:
    cell = ("model", item.key[0]), ("method", item.key[1])
    facets = tuple(
        (name, values) if isinstance(values, str) else (name, *values)
        for name, values in item.facets.items()
        if values
    )
    key = item.answer
    beside = context.answers[item.item_id], context.earlier.get(key, ())
    return "/".join(map(str, key)), item.title, (*cell, *facets), body, *beside


def _inert(value: object) -> str:
    return _ENCODE(value).replace("<", "\\u003c")


class _Pool:
    """Gives each distinct value a place, so that it is stored once."""

    def __init__(self) -> None:
        self.entries = bytearray()
        """Each with a comma after it. As text they would take up to four times the memory."""
        self._places: dict[Value, int] = {}

    def add(self, value: Value) -> int:
        place = self._places.get(value)
        if place is None:
            if isinstance(value, str):
                entry = _inert(value)
            else:
                parts = (*value[:2], *value.content) if isinstance(value, Block) else value
                entry = str([self.add(each) for each in parts]).replace(" ", "")
            place = self._places[value] = len(self._places)
            self.entries += f"{entry},".encode()
        return place
