"""Recovers the gold formulas of a released AAC record, which gives its scheme but no names.

An AAC record names its scheme, but does not say which phrase, such as "a cousin of Ann", is which
letter. Proofmill finds the phrases of each sentence, and accepts them if they fit the scheme in
exactly one way. Otherwise `logic_samples.gold` is null. The invalid twin's formulas negate the
phrase that its text negates, which need not be the formula's last term.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, islice, pairwise, permutations

from proofmill.studies.logic.datasets.aac.schemes import Scheme
from proofmill.studies.logic.datasets.aac.statements import (
    Group,
    Property,
    Statement,
    Term,
    follows,
    gold_formulas,
)

_MAX_SPLITS = 50

_RELATION = re.compile(
    r"\b(?i:an?|every|no|some|is|or) "
    r"((?:(?!(?:an?|not?|also|one|none|any|at|every) )[a-z][a-z-]* ){1,2}(?:of|to) )"
)
_AFTER_NAME = re.compile(
    r",? (?:is|who|which|that|and|or|nor|but|yet|while|without)\b(?! [A-Z0-9])|, (?![A-Z0-9])|$"
)
_EXISTENCE = re.compile(r"(?<!if )\bsome|not every|there (?:is|exists) (?!no)", re.IGNORECASE)
_INDIVIDUAL = re.compile(r"(?:.* that )?(.+?) is ")


@dataclass(frozen=True)
class Interpretation:
    """How a text fits its scheme: the order of its premises, and the phrase for each letter."""

    premises: tuple[Statement, ...]  # in the order of the text
    names: dict[str, str]


@dataclass(frozen=True)
class _Sentence:
    """A sentence, and the predicate phrases that it mentions."""

    text: str
    phrases: list[str]


def recover_gold(
    scheme: Scheme, premises: str, conclusion: str, twin: str
) -> tuple[str | None, str | None]:
    """JSONFOL for the valid argument, and for the one that concludes `twin` instead."""
    found = read_record(scheme, premises, conclusion)
    if found is None:
        return None, None
    valid = gold_formulas(found.premises, scheme.conclusion, found.names)
    # The twin negates the phrase that is mentioned last, which need not be the last term.
    *earlier, last = _sentence(conclusion.removesuffix(".")).phrases
    letter = next(letter for letter, name in found.names.items() if name == last)
    flipped = scheme.conclusion.flipped(letter)
    denial = re.compile(rf"not (?=an? {re.escape(last)})")
    is_flipped = last not in earlier and denial.sub("", conclusion) == denial.sub("", twin)
    if not is_flipped or follows(found.premises, flipped):
        return valid, None
    return valid, gold_formulas(found.premises, flipped, found.names)


def read_record(scheme: Scheme, premises: str, conclusion: str) -> Interpretation | None:
    """The one way in which the text fits the scheme, or None."""
    last = _sentence(conclusion.removesuffix("."))
    individual = {}
    if letter := scheme.conclusion.individual:
        if not (name := _individual(premises, conclusion)):
            return None
        individual[letter] = name
    options = [
        (
            _disorder(statements, sentences, names),
            Interpretation(statements[:-1], names | individual),
        )
        for split in _splits(premises, len(scheme.premises))
        for sentences in [[*split, last]]
        for statements, names in _fits(scheme, sentences, individual)
    ]
    if len({_meaning(found, scheme.conclusion) for _, found in options}) != 1:
        return None
    return min(options, key=lambda each: each[0])[1]


def _splits(text: str, count: int) -> Iterator[list[_Sentence]]:
    """Each way to cut the text into sentences, as a full stop may be part of a name."""
    stops = [at for at, character in enumerate(text) if character == "."]
    if not stops:
        return
    for cuts in islice(combinations(stops[:-1], count - 1), _MAX_SPLITS):
        spans = pairwise((-1, *cuts, stops[-1]))
        yield [_sentence(text[start + 1 : end]) for start, end in spans]


def _sentence(text: str) -> _Sentence:
    phrases = []
    for relation in _RELATION.finditer(text):
        end = _AFTER_NAME.search(text, relation.end())
        phrases.append(text[relation.start(1) : end.start() if end else None])
    return _Sentence(text, phrases)


def _individual(premises: str, conclusion: str) -> str | None:
    """The individual's name as the premises spell it, since a conclusion may lower its case."""
    subject = _INDIVIDUAL.match(conclusion)
    if not subject:
        return None
    spellings: list[str] = re.findall(rf"(?<!\w){re.escape(subject[1])}(?= is )", premises, re.I)
    return min([*spellings, subject[1]]) if spellings else None


def _fits(
    scheme: Scheme, sentences: list[_Sentence], individual: dict[str, str]
) -> Iterator[tuple[tuple[Statement, ...], dict[str, str]]]:
    phrases = list(dict.fromkeys(phrase for each in sentences for phrase in each.phrases))
    letters = sorted({letter for each in scheme.premises for letter in each.letters})
    if len(phrases) != len(letters):
        return
    for order in permutations(phrases):
        names = dict(zip(letters, order, strict=True))
        if not _says(sentences[-1], scheme.conclusion, names | individual):
            continue
        for premises in permutations(scheme.premises):
            pairs = zip(sentences[:-1], premises, strict=True)
            if all(_says(sentence, each, names | individual) for sentence, each in pairs):
                yield (*premises, scheme.conclusion), names


def _says(sentence: _Sentence, statement: Statement, names: dict[str, str]) -> bool:
    if set(sentence.phrases) != {names[letter] for letter in statement.letters}:
        return False
    if statement.individual:
        return f"{names[statement.individual]} is ".casefold() in sentence.text.casefold()
    if statement.condition is None:
        return bool(_EXISTENCE.search(sentence.text))
    # The condition comes first, unless the claim is said to be necessary for it.
    phrase = sentence.phrases[-1 if " necessary for " in sentence.text else 0]
    return phrase in {names[letter] for letter in Statement("all", statement.condition).letters}


def _disorder(
    statements: tuple[Statement, ...], sentences: list[_Sentence], names: dict[str, str]
) -> int:
    """How many statements have their terms in another order than the text."""
    pairs = zip(statements, sentences, strict=True)
    return sum([names[x] for x in each.letters] != sentence.phrases for each, sentence in pairs)


def _meaning(found: Interpretation, conclusion: Statement) -> object:
    """Equal for interpretations that differ only in the order of operands of "and" or "or"."""

    def unordered(prop: Property | None) -> object:
        if isinstance(prop, Group):
            return prop.connective, frozenset(map(unordered, prop.parts)), prop.negated
        return (found.names[prop.letter], prop.negated) if isinstance(prop, Term) else None

    statements = (*found.premises, conclusion)
    return tuple((s.about, unordered(s.condition), unordered(s.claim)) for s in statements)
