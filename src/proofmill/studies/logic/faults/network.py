"""Describes each name by its place in the argument, whatever it is called and however worded."""

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from itertools import groupby, islice, permutations
from typing import NamedTuple

from proofmill.studies.logic.faults.budget import StepBudget
from proofmill.studies.logic.faults.symbols import NumberedArgument
from proofmill.studies.logic.faults.trees import Tree, names_in_order, renumbered, signature, steps

_MAX_ORDERS = 120  # of one sentence's names
_PATH_LENGTH = 3
_MAX_PATHS = 60  # of one length, from one name
_COLOUR_ROUNDS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48)


class Sentence(NamedTuple):
    """Two sentences of one shape are likely to mean the same once their `orders` are lined up."""

    tree: Tree
    shape: int
    orders: list[tuple[int, ...]]
    """Its names. There are several orders where names can change places, as in A ∧ B."""


class Network:
    """An argument's sentences, the conclusion last, joined by the names that they share."""

    def __init__(
        self, argument: NumberedArgument, types: Mapping[int, int], budget: StepBudget
    ) -> None:
        self.sentences = [_sentence(each, False, types, budget) for each in argument.premises]
        self.sentences.append(_sentence(argument.conclusion, True, types, budget))
        self.mentions: dict[int, list[int]] = defaultdict(list)
        self._roles: dict[tuple[int, int], int] = {}
        for at, (_, shape, orders) in enumerate(self.sentences):
            for name in orders[0]:
                self.mentions[name].append(at)
                self._roles[at, name] = hash((shape, min(each.index(name) for each in orders)))

    def names(self, at: int) -> tuple[int, ...]:
        return self.sentences[at].orders[0]

    def features(self) -> dict[int, set[int]]:
        """Each name's paths, most of which outlast a fault nearby, and its colours, which see far.

        The colours are those of colour refinement (Weisfeiler-Leman).
        """
        found = {name: self._paths(name) for name in self.mentions}
        colours = dict.fromkeys(self.mentions, 0)
        for number in range(1, _COLOUR_ROUNDS[-1] + 1):
            around = [0] * len(self.sentences)
            for (at, name), role in self._roles.items():
                around[at] += hash((role, colours[name]))
            colours = dict.fromkeys(self.mentions, number)
            for (at, name), role in self._roles.items():
                colours[name] += hash((role, around[at]))
            if number in _COLOUR_ROUNDS:
                for name, colour in colours.items():
                    found[name].add(colour)
        return found

    def _paths(self, start: int) -> set[int]:
        found = {self._roles[at, start] for at in self.mentions[start]}
        paths = [(0, start, at) for at in self.mentions[start]]
        for _ in range(_PATH_LENGTH):
            longer = (
                (hash((label, self._roles[at, name], self._roles[on, other])), other, on)
                for label, name, at in paths
                for other in self.names(at)
                if other != name
                for on in self.mentions[other]
                if on != at
            )
            paths = list(islice(longer, _MAX_PATHS + 1))
            if len(paths) > _MAX_PATHS:  # A part of them would depend on the premises' order.
                break
            found.update(path[0] for path in paths)
        return found


def _sentence(
    tree: Tree, is_conclusion: bool, types: Mapping[int, int], budget: StepBudget
) -> Sentence:
    names = sorted(names_in_order(tree), key=types.__getitem__)
    pattern, kinds = renumbered(tree, names), tuple(types[name] for name in names)
    candidates = _orders(kinds)
    budget.spend((pattern, kinds), len(candidates) * steps(tree))
    least, orders = _least(pattern, kinds)
    shape = hash((is_conclusion, least, kinds))
    return Sentence(tree, shape, [tuple(names[at] for at in order) for order in orders])


@lru_cache(1 << 12)
def _least(pattern: Tree, types: tuple[int, ...]) -> tuple[int, list[tuple[int, ...]]]:
    """The least signature that an order of the names gives, and the orders that give it."""
    signatures = {order: signature(renumbered(pattern, order)) for order in _orders(types)}
    least = min(signatures.values())
    return least, [order for order, each in signatures.items() if each == least]


@lru_cache(1 << 8)
def _orders(types: tuple[int, ...]) -> list[tuple[int, ...]]:
    """Each order that keeps names of a type together, or if they are too many, the written one."""
    orders: list[tuple[int, ...]] = [()]
    for _, group in groupby(range(len(types)), key=types.__getitem__):
        longer = ((*start, *rest) for rest in permutations(group) for start in orders)
        orders = list(islice(longer, _MAX_ORDERS + 1))
    return orders if len(orders) <= _MAX_ORDERS else [tuple(range(len(types)))]
