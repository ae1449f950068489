"""A method's name: a plain method, then any of its modifiers, as in `jsonfol+schema+vote`."""

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

GOLD = "gold"
TRANSLATING = ("jsonfol", "fol")

_MODIFIERS = {
    "naive": ("repair", "vote"),
    "cot": ("repair", "vote"),
    "jsonfol": ("schema", "repair", "vote"),
    "fol": ("repair", "vote"),
    GOLD: (),
}


class Method(NamedTuple):
    plain: str
    modifiers: frozenset[str]


def read_method(name: str) -> Method:
    """Raises `ValueError` for a wrong combination. An unknown plain method passes."""
    plain, *modifiers = name.split("+")
    allowed = _MODIFIERS.get(plain, modifiers)
    for modifier in modifiers:
        if modifier not in allowed:
            choices = ", ".join(f"+{each}" for each in allowed)
            mend = f"its modifiers are {choices}" if allowed else "it asks no model, so write gold"
            raise ValueError(f"in '{name}', {plain} does not take '+{modifier}'; {mend}")
        if modifiers.count(modifier) > 1:
            raise ValueError(f"'{name}' has +{modifier} twice; keep one")
    return Method(plain, frozenset(modifiers))


def _spellings() -> Iterator[str]:
    for count in range(max(map(len, _MODIFIERS.values())) + 1):
        for plain, allowed in _MODIFIERS.items():
            yield from ("+".join((plain, *order)) for order in permutations(allowed, count))


METHODS = tuple(_spellings())
