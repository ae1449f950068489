"""The links of a chain. Each leads from one term that is known of the subject to a new one.

A link is one of AAC's schemes, or an argument with a relation. Its other letters are new, so it
needs each of its premises, and nothing leads round it.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

from proofmill.studies.logic.datasets.aac.schemes import SCHEMES, Scheme
from proofmill.studies.logic.datasets.aac.statements import Group, Property, Statement, Term
from proofmill.studies.logic.datasets.chains.chance import Chance
from proofmill.studies.logic.datasets.chains.sentences import (
    Fact,
    Rule,
    Sentence,
    Tie,
    Towards,
    opposite,
)

SUBJECT = "p0"
"""The person whom the conclusion is about."""

_LINKS_PER_RELATION = 4  # on average, where there is room for one


class Letters:
    """Hands out letters that one problem has not used yet."""

    def __init__(self, chance: Chance) -> None:
        self.chance = chance
        self.used = Counter({"p": 1})

    def new(self, kind: str) -> str:
        self.used[kind] += 1
        return f"{kind}{self.used[kind] - 1}"

    def noun(self) -> Term:
        return Term(self.new("n"))

    def term(self) -> Term:
        """A new noun, or its negation."""
        return Term(self.new("n"), negated=self.chance.coin())


class Link(NamedTuple):
    premises: list[Sentence]
    reached: Term


@dataclass(frozen=True)
class _Form:
    make: Callable[[Term, Letters], Link]
    size: int
    negated: bool | None = None
    """Whether the term that it starts from must be negated. None: either will do."""


def links(start: Term, size: int, letters: Letters) -> list[Link]:
    """Links from `start` on, with `size` premises in all."""
    made: list[Link] = []
    while size:
        schemes, relations = _forms(start.negated, size)
        with_relation = letters.chance.below(_LINKS_PER_RELATION) == 0
        form = letters.chance.choice(relations if relations and with_relation else schemes)
        made.append(form.make(start, letters))
        start, size = made[-1].reached, size - form.size
    return made


def plain_rule(known: Term, reached: Term, chance: Chance) -> Rule:
    """A rule to be used by modus ponens, or by modus tollens."""
    return Rule(known, reached) if chance.coin() else Rule(opposite(reached), opposite(known))


@cache
def _forms(negated: bool, room: int) -> tuple[list[_Form], list[_Form]]:
    """The forms without a relation and those with one, that fit the term and the room."""
    schemes, relations = [], [_Form(_through_everyone, 3), _Form(_through_nobody, 3)]
    for scheme in SCHEMES.values():
        start, others, end = _ends(scheme)
        if scheme.conclusion.about != "some":
            size = len(others) + isinstance(start, Group) + isinstance(end, Group)
            sign = start.negated if isinstance(start, Term) else None
            schemes.append(_Form(partial(_by_scheme, scheme), size, sign))
        elif isinstance(start, Term) and isinstance(end, Term):
            relations.append(_Form(partial(_through_someone, scheme), len(others) + 2))

    def fitting(forms: Sequence[_Form]) -> list[_Form]:
        return [each for each in forms if each.size <= room and each.negated in (None, negated)]

    return fitting(schemes), fitting(relations)


def _ends(scheme: Scheme) -> tuple[Property, list[Statement], Property]:
    """What a scheme starts from, the premises that it needs besides, and what it arrives at."""
    conclusion = scheme.conclusion
    if conclusion.condition:
        return conclusion.condition, [*scheme.premises], conclusion.claim
    first = next(each for each in scheme.premises if each.about == conclusion.about)
    others = [each for each in scheme.premises if each is not first]
    if conclusion.individual:
        return first.claim, others, conclusion.claim
    return _rest(first.claim), others, _rest(conclusion.claim)


def _rest(claim: Property) -> Property:
    """What "some H is…" says of an H."""
    assert isinstance(claim, Group)
    return claim.parts[1] if len(claim.parts) == 2 else Group("and", claim.parts[1:])


def _instance(
    scheme: Scheme, letters: Letters, given: Mapping[str, Term]
) -> tuple[Property, list[Sentence], Property]:
    """As `_ends`, in the problem's own letters."""
    own = dict.fromkeys(letter for each in scheme.premises for letter in each.letters)
    terms = {letter: given.get(letter) or letters.noun() for letter in own}
    premises = tuple(each.substituted(terms) for each in scheme.premises)
    start, others, end = _ends(
        replace(scheme, premises=premises, conclusion=scheme.conclusion.substituted(terms))
    )
    sentences: list[Sentence] = [
        Rule(each.condition, each.claim) if each.condition else Fact(SUBJECT, each.claim)
        for each in others
    ]
    return start, sentences, end


def _by_scheme(scheme: Scheme, known: Term, letters: Letters) -> Link:
    """Where a scheme starts from several terms, or ends in them, a plain rule joins it on."""
    first = _ends(scheme)[0]
    given = {first.letter: Term(known.letter)} if isinstance(first, Term) else {}
    start, premises, end = _instance(scheme, letters, given)
    if isinstance(start, Group):
        premises = [Rule(known, start), *premises]
    if isinstance(end, Term):
        return Link(premises, end)
    reached = letters.term()
    return Link([*premises, Rule(end, reached)], reached)


def _through_someone(scheme: Scheme, known: Term, letters: Letters) -> Link:
    """A scheme about "some H", where the Hs are those whom the subject stands in a relation to."""
    start, premises, end = _instance(scheme, letters, {})
    assert isinstance(start, Term) and isinstance(end, Term)
    verb, reached = letters.new("v"), letters.term()
    first, last = (Towards(verb, "some", each) for each in (start, end))
    return Link([Rule(known, first), *premises, Rule(last, reached)], reached)


def _through_everyone(known: Term, letters: Letters) -> Link:
    """The subject admires every baker, and Bo is a baker. So the subject admires Bo."""
    verb, person, kind, reached = letters.new("v"), letters.new("p"), letters.noun(), letters.term()
    every = Rule(known, Towards(verb, "every", kind))
    return Link([every, Fact(person, kind), Rule(Tie(verb, person), reached)], reached)


def _through_nobody(known: Term, letters: Letters) -> Link:
    """The subject admires no baker, but admires Bo. So the subject admires a non-baker."""
    verb, person, kind, reached = letters.new("v"), letters.new("p"), letters.term(), letters.term()
    none, some = Towards(verb, "no", kind), Towards(verb, "some", opposite(kind))
    return Link([Rule(known, none), Fact(SUBJECT, Tie(verb, person)), Rule(some, reached)], reached)
