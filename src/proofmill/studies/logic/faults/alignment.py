"""Works out which of an answer's names stands for which gold name.

- A name that shares more words with one gold name than with any other stands for it, as
  `isPupilOfZeno` does for "pupil of Zeno". So does `pupilOf(x, zeno)`, if all the gold predicates
  take one argument. The start of a word counts too, and katakana counts by its sound: `Vari` and
  `ヴァリコーン` both stand for `varikorn`.
- Any other name, such as `P1`, may stand for any gold name that is left, and the choice with the
  fewest faults counts. So a translation that swaps two such names throughout is faithful, and one
  that swaps two recognisable names is not. If such a name is used twice and miscopied once, either
  place may be reported.
- A function stands only for a function with as many arguments, and never for a relation.
- No name stands for a negation. A dropped ¬ is a fault even if it is dropped everywhere, and
  `notTall` is a `symbol` fault.
- Two spellings of one name are two names, as they are to Z3. One of them is a `symbol` fault.
- A name with no counterpart in the gold may be shown as an unrelated gold name that was left over.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import permutations
from operator import itemgetter

from proofmill.studies.logic.faults.katakana import romanised
from proofmill.studies.logic.fol.jsonfol import Symbol

Alignment = dict[int, int]
_Symbols = Mapping[int, Symbol]

_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_WORD = re.compile(r"[^\W\d_]{3,}")
_STOP_WORDS = frozenset(("the", "and", "for", "has"))
_NEGATIONS = frozenset(("not", "non"))


def types_of(answer: _Symbols, gold: _Symbols) -> dict[int, int]:
    """A number for each symbol. Only one with the same number can stand for it."""
    numbers = {kind: n for n, kind in enumerate(dict.fromkeys(map(_type, gold.values())))}
    negations = _NEGATIONS.difference(*(_words(symbol.name) for symbol in gold.values()))

    def number(symbol: Symbol) -> int:
        # `notTall` hides its negation from the solver, so it stands for nothing.
        is_negated = symbol.name.lower() not in negations and negations & {*_words(symbol.name)}
        return -1 if is_negated else numbers.get(_type(symbol), -1)

    return {n: number(symbol) for n, symbol in {**answer, **gold}.items()}


def pairings(
    ours: Sequence[int], theirs: Sequence[int], types: Mapping[int, int]
) -> Iterator[Alignment]:
    """Every way to pair as many of these names as their types allow."""
    if not theirs:
        yield {}
        return
    kind = types[theirs[0]]
    alike = ([n for n in side if types[n] == kind] for side in (ours, theirs))
    others = [n for n in theirs if types[n] != kind]
    for pairs in _pairings(*alike):
        for rest in pairings(ours, others, types):
            yield pairs | rest


def _type(symbol: Symbol) -> tuple[str, int]:
    return symbol.kind, symbol.arity


def _pairings(ours: list[int], theirs: list[int]) -> Iterator[Alignment]:
    if len(ours) <= len(theirs):
        return (dict(zip(ours, each, strict=True)) for each in permutations(theirs, len(ours)))
    return (dict(zip(each, theirs, strict=True)) for each in permutations(ours, len(theirs)))


def pinned_names(answer: _Symbols, gold: _Symbols) -> Alignment:
    """Pairs of names that are more like each other than like any other that is left."""
    types = types_of(answer, gold)
    similarity = {
        (ours, theirs): score
        for ours, theirs in _candidates(answer, gold)
        if types[ours] == types[theirs]
        and any(score := _similarity(answer[ours].name, gold[theirs].name))
    }
    pairs_of = defaultdict(list)
    for pair in similarity:
        for name in pair:
            pairs_of[name].append(pair)
    pinned: Alignment = {}
    used: set[int] = set()
    for pair, score in sorted(similarity.items(), key=itemgetter(1), reverse=True):
        rivals = (each for name in pair for each in pairs_of[name] if used.isdisjoint(each))
        if used.isdisjoint(pair) and all(
            each == pair or similarity[each] < score for each in rivals
        ):
            pinned[pair[0]] = pair[1]
            used.update(pair)
    return pinned


def _candidates(answer: _Symbols, gold: _Symbols) -> Iterator[tuple[int, int]]:
    """Names can only be alike if they are equal, or one has the start of a word of the other."""
    index = defaultdict(list)
    for theirs, symbol in gold.items():
        for key in (symbol.name, *(word[:3] for word in _words(symbol.name))):
            index[key].append(theirs)
    for ours, symbol in answer.items():
        keys = {word[at : at + 3] for word in _words(symbol.name) for at in range(len(word) - 2)}
        for theirs in sorted({n for key in (symbol.name, *keys) for n in index.get(key, ())}):
            yield ours, theirs


def _similarity(name: str, gold: str) -> tuple[bool, int, bool, bool]:
    """Whether the names are equal, how many gold words occur, whether all do, and no others."""
    words, wanted = _words(name), _words(gold)
    stems = [word[: max(4, len(word) - 2)] for word in wanted]
    found = sum(
        any(stem in word if len(stem) > 4 else word.startswith(stem) for word in words)
        for stem in stems
    )
    if len(words) == len(wanted) == 1 and wanted[0].startswith(words[0]):
        found = 1  # An abbreviation: `archi` is no more "archer" than "architect".
    return name == gold, found, 0 < found == len(wanted), found > 0 and words == wanted


@lru_cache(4096)
def _words(name: str) -> tuple[str, ...]:
    # A character at a time, since sorting a long run of combining marks takes quadratic time.
    decomposed = "".join(unicodedata.normalize("NFKD", c) for c in romanised(name))
    plain = "".join(c for c in decomposed if not unicodedata.combining(c))
    words = _WORD.findall(_WORD_START.sub(" ", plain).casefold())
    return tuple(word for word in words if word not in _STOP_WORDS)
