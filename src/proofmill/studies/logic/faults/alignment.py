"""Works out which of an answer's names stands for which gold name.

A name that can be recognised is pinned, so no renaming can explain its faults away. The others
may stand for any gold name that is left, one each, and never for its negation.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import permutations, product
from math import perm, prod
from operator import itemgetter

from proofmill.studies.logic.fol.jsonfol import Symbol

MAX_ALIGNMENTS = 5_040

Alignment = dict[int, int]
_Symbols = Mapping[int, Symbol]

_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_WORD = re.compile(r"[^\W\d_]{3,}")
_STOP_WORDS = frozenset(("the", "and", "for", "has"))
_NEGATIONS = frozenset(("not", "non"))


def alignments(answer: _Symbols, gold: _Symbols) -> list[Alignment]:
    """Every alignment that the names allow, or none if there are too many to try."""
    negations = _NEGATIONS.difference(*(_words(symbol.name) for symbol in gold.values()))
    # `notTall` hides its negation from the solver, so it stands for nothing.
    answer = {n: each for n, each in answer.items() if negations.isdisjoint(_words(each.name))}
    pinned = _pinned(answer, gold)
    taken = set(pinned.values())
    groups = [
        (
            [n for n, symbol in answer.items() if _type(symbol) == kind and n not in pinned],
            [n for n, symbol in gold.items() if _type(symbol) == kind and n not in taken],
        )
        for kind in dict.fromkeys(map(_type, gold.values()))
    ]
    sizes = (sorted(map(len, group), reverse=True) for group in groups)
    if prod(perm(more, fewer) for more, fewer in sizes) > MAX_ALIGNMENTS:
        return []
    return [
        pinned | {ours: theirs for pairs in choice for ours, theirs in pairs.items()}
        for choice in product(*(_pairings(*group) for group in groups))
    ]


def _type(symbol: Symbol) -> tuple[str, int]:
    """Only a symbol of the same type can stand for this one."""
    return symbol.kind, symbol.arity


def _pairings(ours: list[int], theirs: list[int]) -> Iterator[Alignment]:
    if len(ours) <= len(theirs):
        return (dict(zip(ours, each, strict=True)) for each in permutations(theirs, len(ours)))
    return (dict(zip(each, theirs, strict=True)) for each in permutations(ours, len(theirs)))


def _pinned(answer: _Symbols, gold: _Symbols) -> Alignment:
    """Pairs of names that are more like each other than like any other that is left."""
    similarity = {
        (ours, theirs): score
        for ours, mine in answer.items()
        for theirs, other in gold.items()
        if _type(mine) == _type(other) and any(score := _similarity(mine.name, other.name))
    }
    pinned: Alignment = {}
    for (ours, theirs), score in sorted(similarity.items(), key=itemgetter(1), reverse=True):
        rivals = (
            other
            for (a, g), other in similarity.items()
            if (a == ours) != (g == theirs) and a not in pinned and g not in pinned.values()
        )
        is_free = ours not in pinned and theirs not in pinned.values()
        if is_free and all(other < score for other in rivals):
            pinned[ours] = theirs
    return pinned


def _similarity(name: str, gold: str) -> tuple[bool, int, bool]:
    """Whether the names are equal, how many of the gold's words occur, and whether all do."""
    words, wanted = _words(name), _words(gold)
    stems = [word[: max(4, len(word) - 2)] for word in wanted]
    found = sum(
        any(stem in word if len(stem) > 4 else word.startswith(stem) for word in words)
        for stem in stems
    )
    return name == gold, found, 0 < found == len(wanted)


@lru_cache(4096)
def _words(name: str) -> tuple[str, ...]:
    # A character at a time, since sorting a long run of combining marks takes quadratic time.
    decomposed = "".join(unicodedata.normalize("NFKD", c) for c in name)
    plain = "".join(c for c in decomposed if not unicodedata.combining(c))
    words = _WORD.findall(_WORD_START.sub(" ", plain).casefold())
    return tuple(word for word in words if word not in _STOP_WORDS)
