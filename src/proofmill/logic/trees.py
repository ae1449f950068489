"""Formulas as plain tuples over numbered symbols, cheap to edit, compare and remember."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

_REMEMBERED = 1 << 15
_EVERY_WORLD = (1 << 512) - 1
_UNORDERED = ("and", "or", "iff", "xor")
QUANTIFIERS = ("forall", "exists")


class Tree(NamedTuple):
    op: str
    """`atom`, `equals`, `not`, `and`, `or`, `if`, `iff`, `xor`, `forall` or `exists`."""
    parts: tuple["Tree", ...] = ()
    symbols: tuple[int, ...] = ()
    """The predicate, if any, then the terms. The outermost quantifier binds -1, the next -2."""


def negation(tree: Tree) -> Tree:
    return tree.parts[0] if tree.op == "not" else Tree("not", (tree,))


def joined(op: str, parts: tuple[Tree, ...]) -> Tree:
    return parts[0] if len(parts) == 1 else Tree(op, parts)


def subtrees(tree: Tree) -> Iterator[Tree]:
    yield tree
    for part in tree.parts:
        yield from subtrees(part)


def renamed(tree: Tree, new: Callable[[int], int]) -> Tree:
    if tree.symbols:
        return Tree(tree.op, (), tuple(map(new, tree.symbols)))
    return Tree(tree.op, tuple(renamed(part, new) for part in tree.parts))


@lru_cache(_REMEMBERED)
def names_in(tree: Tree) -> frozenset[int]:
    """Its predicates and constants."""
    return frozenset(symbol for each in subtrees(tree) for symbol in each.symbols if symbol >= 0)


@lru_cache(_REMEMBERED)
def tidied(tree: Tree) -> Tree:
    """One spelling for formulas that differ only in the order and grouping of operands."""
    parts = [tidied(part) for part in tree.parts]
    if tree.op in ("and", "or"):
        parts = [each for part in parts for each in (part.parts if part.op == tree.op else [part])]
    return tree._replace(parts=tuple(sorted(parts) if tree.op in _UNORDERED else parts))


@lru_cache(_REMEMBERED)
def steps(tree: Tree) -> int:
    """The work of finding its signature, which a quantifier doubles."""
    return 1 + sum(map(steps, tree.parts)) * (2 if tree.op in QUANTIFIERS else 1)


@lru_cache(_REMEMBERED)
def signature(tree: Tree) -> int:
    """Its truth in 512 fixed worlds of two individuals, a bit each.

    Formulas with different signatures differ in meaning. Equal ones prove nothing.
    """
    return _truth(tree, ()) & _EVERY_WORLD


def _truth(tree: Tree, variables: tuple[int, ...]) -> int:
    """A term's value is the worlds in which it names the second individual."""
    op, parts, symbols = tree
    if op == "atom":
        return _holds(symbols[:1], [_term(term, variables) for term in symbols[1:]])
    if op == "equals":
        return ~(_term(symbols[0], variables) ^ _term(symbols[1], variables))
    if op in QUANTIFIERS:
        values = [_truth(parts[0], (*variables, individual)) for individual in (0, -1)]
    else:
        values = [_truth(part, variables) for part in parts]
    result = values[0]
    for value in values[1:]:
        if op in ("and", "forall"):
            result &= value
        elif op in ("or", "exists"):
            result |= value
        else:
            result = ~result | value if op == "if" else result ^ value
    return ~result if op in ("not", "iff") else result


def _term(term: int, variables: tuple[int, ...]) -> int:
    return variables[~term] if term < 0 else _random_worlds((term,))


def _holds(fact: tuple[int, ...], terms: list[int]) -> int:
    if not terms:
        return _random_worlds(fact)
    first, *rest = terms
    if first in (0, -1):
        return _holds((*fact, first), rest)
    return ~first & _holds((*fact, 0), rest) | first & _holds((*fact, -1), rest)


@lru_cache(_REMEMBERED)
def _random_worlds(fact: tuple[int, ...]) -> int:
    return int.from_bytes(blake2b(repr(fact).encode()).digest())
