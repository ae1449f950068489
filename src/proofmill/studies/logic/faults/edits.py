"""Generates the small edits that might repair a sentence, each with the kind of fault it undoes.

| Kind | One edit fixes the sentence by |
|---|---|
| `negation` | adding or dropping a ¬, or changing how far it reaches |
| `direction` | swapping the sides of →, or the two arguments of a relation |
| `connective` | changing one of ∧, ∨, →, ↔ and ⊕ for another |
| `quantifier` | swapping ∀ and ∃, binding a free variable, or swapping "all" and one individual |
| `missing` | adding a term, or a whole premise |
| `extra` | dropping a term, such as a `Person(x)` that the gold lacks, or a whole premise |
| `symbol` | putting another predicate, individual or function term in one place |

A swap of ∀ and ∃ may swap → and ∧ with it. Where several edits would do, the one that gives the
gold sentence as it is written wins, and then the first in this table.

If no single edit fixes the sentence, the kind is `other`, and the row shows both sentences. A
missing premise and an extra one in the same answer may be shown as one such fault. `expected` and
`found` both use the gold names, and lists in `path` count from 0.
"""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from proofmill.studies.logic.faults.trees import (
    QUANTIFIERS,
    Tree,
    folded_terms,
    joined,
    names_in,
    negation,
    renamed,
    subtrees,
)

KINDS = ("negation", "direction", "connective", "quantifier", "missing", "extra", "symbol", "other")

_CONNECTIVES = ("and", "or", "if", "iff", "xor")

_Changes = Iterator[tuple[str, Tree]]


class Edit(NamedTuple):
    """One change to a sentence: the subformula `found` is replaced by `expected`."""

    kind: str
    found: Tree
    expected: Tree
    result: Tree  # the whole sentence afterwards
    path: str = ""
    depth: int = 0  # quantifiers round the place


class _GoldParts(NamedTuple):
    """The parts of the gold sentence that an edit may bring in."""

    atoms: list[Tree]
    absent: list[Tree]  # its parts whose atoms the answer's sentence lacks
    names: frozenset[int]


def edits(sentence: Tree, gold: Tree) -> Iterator[Edit]:
    present = set(_atoms(sentence))
    quantifier_free = filter(_is_quantifier_free, subtrees(gold))
    absent = [part for part in quantifier_free if present.isdisjoint(_atoms(part))]
    parts = _GoldParts(_atoms(gold), list(dict.fromkeys(absent)), names_in(gold))
    for result in _rebound(sentence, gold):
        yield Edit("quantifier", sentence, result, result)
    yield from _inside(sentence, parts, 0)


def _inside(tree: Tree, gold: _GoldParts, depth: int) -> Iterator[Edit]:
    for kind, new in (*_restructured(tree), *_with_gold_parts(tree, gold, depth)):
        yield Edit(kind, tree, new, new, "", depth)
    for at, part in enumerate(tree.parts):
        step = _step(tree.op, at)
        for edit in _inside(part, gold, depth + (tree.op in QUANTIFIERS)):
            result = Tree(tree.op, (*tree.parts[:at], edit.result, *tree.parts[at + 1 :]))
            yield Edit(edit.kind, edit.found, edit.expected, result, step + edit.path, edit.depth)


def _restructured(tree: Tree) -> _Changes:
    op, parts, symbols, arities = tree
    yield "negation", negation(tree)
    if op == "atom" and len(symbols) - sum(arities) == 3:
        cut, _ = folded_terms(tree, lambda _, lengths: 1 + sum(lengths, 0))
        swapped = (symbols[0], *symbols[1 + cut :], *symbols[1 : 1 + cut])
        yield "direction", Tree(op, (), swapped, arities[cut:] + arities[:cut])
    elif op == "not" and parts[0].op in _CONNECTIVES:  # the "not" reaches too far
        first, *rest = parts[0].parts
        yield "negation", Tree(parts[0].op, (negation(first), *rest))
    elif op in QUANTIFIERS:
        yield from _requantified(tree)
    elif op in _CONNECTIVES and len(parts) > 1:
        if parts[0].op == "not":  # or not far enough
            yield "negation", negation(Tree(op, (negation(parts[0]), *parts[1:])))
        for other in _CONNECTIVES if len(parts) == 2 else ("and", "or"):
            yield "connective", Tree(other, parts)
        if len(parts) == 2:
            yield "direction" if op == "if" else "connective", Tree("if", parts[::-1])
        for at in range(len(parts)):
            yield "extra", joined(op, parts[:at] + parts[at + 1 :])


def _requantified(tree: Tree) -> _Changes:
    """Swaps the quantifier, alone or with the connective that usually goes with it."""
    body = tree.parts[0]
    yield "quantifier", Tree("exists" if tree.op == "forall" else "forall", (body,))
    if tree.op == "forall" and body.op == "if":
        yield "quantifier", Tree("exists", (Tree("and", body.parts),))
    elif tree.op == "exists" and body.op == "and":
        for cut in range(1, len(body.parts)):
            sides = (joined("and", body.parts[:cut]), joined("and", body.parts[cut:]))
            yield "quantifier", Tree("forall", (Tree("if", sides),))


def _with_gold_parts(tree: Tree, gold: _GoldParts, depth: int) -> _Changes:
    for piece in gold.absent:
        if _is_in_scope(piece, depth):
            for op in ("and", "or"):
                yield "missing", Tree(op, (tree, piece))
                yield "missing", Tree(op, (tree, negation(piece)))
            yield "missing", Tree("if", (piece, tree))
    if tree.symbols:
        for atom in gold.atoms:
            if _is_in_scope(atom, depth):
                yield "symbol", atom
                if not names_in(tree) <= gold.names:  # such as `notTall` for ¬tall
                    yield "symbol", negation(atom)


def _rebound(sentence: Tree, gold: Tree) -> Iterator[Tree]:
    """The sentence with a constant turned into a quantified variable, or the reverse."""
    for constant in _constants(sentence):
        for quantifier in QUANTIFIERS:
            yield Tree(quantifier, (_swapped(sentence, constant, -1, shift=-1),))
    if sentence.op in QUANTIFIERS:
        for constant in _constants(gold):
            yield _swapped(sentence.parts[0], -1, constant, shift=1)


def _swapped(tree: Tree, old: int, new: int, shift: int) -> Tree:
    return renamed(tree, lambda each: new if each == old else each + shift * (each < 0))


def _atoms(tree: Tree) -> list[Tree]:
    return list(dict.fromkeys(part for part in subtrees(tree) if part.symbols))


def _constants(tree: Tree) -> list[int]:
    terms = (
        term
        for atom in _atoms(tree)
        for term in zip_longest(atom.symbols[atom.op == "atom" :], atom.arities)
    )
    return sorted({symbol for symbol, arity in terms if symbol >= 0 and not arity})


def _is_quantifier_free(tree: Tree) -> bool:
    return all(part.op not in QUANTIFIERS for part in subtrees(tree))


def _is_in_scope(piece: Tree, depth: int) -> bool:
    """Whether its variables are bound at this depth."""
    return all(~symbol < depth for part in subtrees(piece) for symbol in part.symbols)


def _step(op: str, at: int) -> str:
    if op in QUANTIFIERS:
        return ".formula"
    if op == "if":
        return ".then" if at else ".if"
    return ".not" if op == "not" else f".{op}[{at}]"
