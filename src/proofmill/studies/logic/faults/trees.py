"""Formulas as plain tuples over numbered symbols, which are cheap to edit, compare and cache."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple, TypeVar

_CACHE_SIZE = 1 << 15
_EVERY_WORLD = (1 << 512) - 1
_UNORDERED = ("and", "or", "iff", "xor")
QUANTIFIERS = ("forall", "exists")

_T = TypeVar("_T")


class Tree(NamedTuple):
    """A formula. An atom or an equation has `symbols`, and any other formula has `parts`."""

    op: str
    """`atom`, `equals`, `not`, `and`, `or`, `if`, `iff`, `xor`, `forall` or `exists`."""
    parts: tuple["Tree", ...] = ()
    symbols: tuple[int, ...] = ()
    """The predicate, if any, then the terms. The outermost quantifier binds -1, the next -2."""
    arities: tuple[int, ...] = ()
    """Where a term has a function: for each symbol of the terms, how many arguments follow it."""


def folded_terms(tree: Tree, value: Callable[[int, list[_T]], _T]) -> list[_T]:
    """Each term of an atom or equation, as `value(symbol, values of its arguments)`."""
    symbols = tree.symbols[tree.op == "atom" :]
    if not tree.arities:
        return [value(symbol, []) for symbol in symbols]
    later: list[_T] = []
    for symbol, arity in zip(reversed(symbols), reversed(tree.arities), strict=True):
        later = [value(symbol, later[:arity]), *later[arity:]]
    return later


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
        return Tree(tree.op, (), tuple(map(new, tree.symbols)), tree.arities)
    return Tree(tree.op, tuple(renamed(part, new) for part in tree.parts))


def aligned(tree: Tree, alignment: Mapping[int, int]) -> Tree:
    """The tree with each name that the alignment has replaced by its counterpart."""
    return _with_names(tree, tuple((n, alignment.get(n, n)) for n in names_in(tree)))


@lru_cache(_CACHE_SIZE)
def _with_names(tree: Tree, pairs: tuple[tuple[int, int], ...]) -> Tree:
    new = dict(pairs)
    return renamed(tree, lambda symbol: new.get(symbol, symbol))


def renumbered(tree: Tree, names: Sequence[int]) -> Tree:
    """The tree with these names numbered from 0."""
    return aligned(tree, {name: number for number, name in enumerate(names)})


def names_in_order(tree: Tree) -> list[int]:
    return [*dict.fromkeys(n for each in subtrees(tree) for n in each.symbols if n >= 0)]


@lru_cache(_CACHE_SIZE)
def names_in(tree: Tree) -> frozenset[int]:
    """The numbers of the tree's predicates, functions and constants."""
    return frozenset(symbol for each in subtrees(tree) for symbol in each.symbols if symbol >= 0)


@lru_cache(_CACHE_SIZE)
def canonical(tree: Tree) -> Tree:
    """Gives the same tree for formulas that differ only in the order and grouping of operands."""
    parts = [canonical(part) for part in tree.parts]
    if tree.op in ("and", "or"):
        parts = [each for part in parts for each in (part.parts if part.op == tree.op else [part])]
    return tree._replace(parts=tuple(sorted(parts) if tree.op in _UNORDERED else parts))


@lru_cache(_CACHE_SIZE)
def steps(tree: Tree) -> int:
    """The cost of computing the tree's signature. Each quantifier doubles that of its body."""
    return (
        1 + sum(tree.arities) + sum(map(steps, tree.parts)) * (2 if tree.op in QUANTIFIERS else 1)
    )


@lru_cache(_CACHE_SIZE)
def signature(tree: Tree) -> int:
    """The tree's truth value in 512 fixed worlds of two individuals, one bit for each.

    Formulas with different signatures differ in meaning. Equal signatures prove nothing.
    """
    return _truth(tree, ()) & _EVERY_WORLD


def _truth(tree: Tree, variables: tuple[int, ...]) -> int:
    """A term's value is the worlds in which it names the second individual."""
    op, parts, symbols, _ = tree
    if symbols:
        terms = folded_terms(tree, lambda s, args: variables[~s] if s < 0 else _holds((s,), args))
        return _holds(symbols[:1], terms) if op == "atom" else ~(terms[0] ^ terms[1])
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


def _holds(fact: tuple[int, ...], terms: list[int]) -> int:
    if not terms:
        return _random_worlds(fact)
    first, *rest = terms
    if first in (0, -1):
        return _holds((*fact, first), rest)
    return ~first & _holds((*fact, 0), rest) | first & _holds((*fact, -1), rest)


@lru_cache(_CACHE_SIZE)
def _random_worlds(fact: tuple[int, ...]) -> int:
    return int.from_bytes(blake2b(repr(fact).encode()).digest())
