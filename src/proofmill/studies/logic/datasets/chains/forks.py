"""Triplets of problems that differ in one premise, the fork, and have a label each.

    fact → stem → fork ─┬→ branch → the conclusion      True
                        ├→ branch → its negation        False
                        └→ branch → something else      Uncertain

The fork has three versions, and each opens one branch. The branches are drawn alike, and are dealt
to the versions by lot. So only following a branch to its end tells the labels apart.

Two more stems end in versions of the fork, but start from facts about other people. Without them,
a reasoner could work back as far as the fork, and take the stem on trust.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from proofmill.studies.logic.datasets.aac.statements import Group, Term
from proofmill.studies.logic.datasets.chains.chance import Chance
from proofmill.studies.logic.datasets.chains.links import (
    SUBJECT,
    Letters,
    Link,
    links,
    plain_rule,
)
from proofmill.studies.logic.datasets.chains.sentences import (
    Claim,
    Fact,
    OneOf,
    Rule,
    Sentence,
    Tie,
    Towards,
    opposite,
)
from proofmill.studies.logic.datasets.samples import INVALID, UNCERTAIN, VALID

CONCLUDED = "n0"
"""The noun of the conclusion."""


@dataclass(frozen=True)
class Problem:
    premises: list[Sentence]
    label: str
    chain: list[int]
    """The positions of the premises that lead from the first fact to the end of the open branch."""


@dataclass(frozen=True)
class Triplet:
    problems: list[Problem]
    conclusion: Fact
    fork: int
    """The position of the premise in which the problems differ."""
    distance: int
    """How many premises of the chain come after the fork."""
    letters: Mapping[str, int]
    """How many letters of each kind it uses."""


def _terms(letters: Letters) -> Sequence[Claim]:
    negated = letters.chance.coin()
    return [Term(letters.new("n"), negated) for _ in range(3)]


def _negations(letters: Letters) -> Sequence[Claim]:
    first, second = letters.noun(), letters.noun()
    pairs = (first, second), (opposite(first), second), (first, opposite(second))
    return [Group("and", pair) for pair in pairs]


def _connectives(letters: Letters) -> Sequence[Claim]:
    pair = letters.noun(), letters.noun()
    return [Group("and", pair), Group("or", pair, negated=True), OneOf(*pair)]


def _quantifiers(letters: Letters) -> Sequence[Claim]:
    verb, kind = letters.new("v"), letters.noun()
    return [Towards(verb, "every", kind), Towards(verb, "no", kind), Towards(verb, "part", kind)]


def _relations(letters: Letters) -> Sequence[Claim]:
    person = letters.new("p")
    return [Tie(letters.new("v"), person) for _ in range(3)]


def _individuals(letters: Letters) -> Sequence[Claim]:
    verb = letters.new("v")
    return [Tie(verb, letters.new("p")) for _ in range(3)]


def _directions(letters: Letters) -> Sequence[Claim]:
    verb, person = letters.new("v"), letters.new("p")
    return [Tie(verb, person), Tie(verb, person, passive=True), Tie(verb, None)]


EDITS: dict[str, Callable[[Letters], Sequence[Claim]]] = {
    "term": _terms,
    "negation": _negations,
    "connective": _connectives,
    "quantifier": _quantifiers,
    "relation": _relations,
    "individual": _individuals,
    "direction": _directions,
}
"""For each kind of edit, three claims that are one such edit apart. None follows from another."""


def draw_triplet(depth: int, edit: str, distractors: int, chance: Chance) -> Triplet:
    """Each problem's chain has `depth` premises after its first fact."""
    letters = Letters(chance)
    conclusion = letters.term()
    ends = {VALID: conclusion, INVALID: opposite(conclusion), UNCERTAIN: letters.term()}
    distance = 1 + chance.below(depth)
    versions = chance.shuffled(EDITS[edit](letters))
    stem = _stem(SUBJECT, depth - distance, letters)
    forks = [_fork(SUBJECT, stem, each) for each in versions]
    # If they agree half of the time, the commonest version says the least about the open branch.
    one, other, _ = chance.shuffled(versions)
    decoys = [
        _decoy(each, depth - distance, letters) for each in (one, chance.choice((one, other)))
    ]
    branches = [
        _branch(version, end, distance, letters)
        for version, end in zip(versions, ends.values(), strict=True)
    ]
    terms = [link.reached for path in (stem, *branches) for link in path]
    idle = [_distractor(chance.choice(terms), letters) for _ in range(distractors)]

    shared = [each for path in (stem, *branches) for each in _premises(path)]
    shared = chance.shuffled([*shared, *decoys[0], *decoys[1], *idle])
    place = chance.below(len(shared) + 1)
    problems = []
    for label, fork, branch in zip(ends, forks, branches, strict=True):
        premises = [*shared[:place], fork, *shared[place:]]
        positions = {premise: position for position, premise in enumerate(premises)}
        chain = [positions[each] for each in (*_premises(stem), fork, *_premises(branch))]
        problems.append(Problem(premises, label, chain))
    fact = Fact(SUBJECT, conclusion)
    return Triplet(chance.shuffled(problems), fact, place, distance, letters.used)


def _stem(person: str, size: int, letters: Letters) -> list[Link]:
    if not size:
        return []
    first = letters.term()
    return [Link([Fact(person, first)], first), *links(first, size - 1, letters)]


def _fork(person: str, stem: Sequence[Link], version: Claim) -> Sentence:
    return Rule(stem[-1].reached, version) if stem else Fact(person, version)


def _decoy(version: Claim, size: int, letters: Letters) -> list[Sentence]:
    person = letters.new("p")
    stem = _stem(person, size, letters)
    return [*_premises(stem), _fork(person, stem, version)]


def _branch(opener: Claim, end: Term, size: int, letters: Letters) -> list[Link]:
    if size == 1:
        return [Link([Rule(opener, end)], end)]
    first = letters.term()
    path = [Link([Rule(opener, first)], first), *links(first, size - 2, letters)]
    return [*path, Link([plain_rule(path[-1].reached, end, letters.chance)], end)]


def _distractor(term: Term, letters: Letters) -> Sentence:
    """It names a term of a path, and a new noun or person, so it helps no proof."""
    match letters.chance.below(3):
        case 0:
            return plain_rule(letters.term(), term, letters.chance)
        case 1:
            return plain_rule(term, letters.term(), letters.chance)
        case _:
            return Fact(letters.new("p"), term)


def _premises(path: Sequence[Link]) -> list[Sentence]:
    return [premise for link in path for premise in link.premises]
