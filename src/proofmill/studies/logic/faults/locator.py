"""Locates a translation's faults against the gold formulas, under its best alignment of names.

In a small argument, all the ways of matching names are ranked, and the best are compared with the
gold. In a larger one, names are matched by the sentences around them, and the best of several
attempts counts. That search can list more faults than there are, but a translation is called
faithful only with a proof.
"""

from dataclasses import dataclass
from functools import reduce
from itertools import islice
from operator import and_, itemgetter

from proofmill.studies.logic.faults.alignment import Alignment, pairings, pinned_names, types_of
from proofmill.studies.logic.faults.budget import StepBudget, StepBudgetExceeded
from proofmill.studies.logic.faults.comparing import Comparer, Mismatch
from proofmill.studies.logic.faults.growing import Grower
from proofmill.studies.logic.faults.symbols import NumberedArgument, is_small, numbered, to_formula
from proofmill.studies.logic.faults.trees import Tree, aligned, signature, steps
from proofmill.studies.logic.fol.jsonfol import Argument
from proofmill.studies.logic.fol.notation.formulas import show_part

MAX_ALIGNMENTS = 5_040
"""Ways of matching the names of a small argument."""
MAX_RANKED_PREMISES = 8  # More seldom hold together in a sample world, which the ranking needs.
"""Gold premises of a small argument."""
MAX_COMPARED = 24
"""Best-ranked matchings that are compared with the gold."""


@dataclass(frozen=True)
class TranslationFault:
    """One place where a translation differs from the gold. Its fields are a row's columns."""

    place: str
    premise: int | None
    path: str
    kind: str
    expected: str | None
    found: str | None


class Locator:
    """Locates the faults of translations. Each result depends on its answer and gold alone."""

    def faults(self, answer: Argument, gold: Argument) -> list[TranslationFault] | None:
        """An empty list means that the answer is faithful, and None that it is too large."""
        if not (is_small(answer) and is_small(gold)):
            return None
        ours, theirs = numbered(answer, gold)
        try:
            mismatches = _fewest(ours, theirs)
        except StepBudgetExceeded:
            return None
        names = {n: symbol.name for n, symbol in (ours.symbols | theirs.symbols).items()}
        return [_fault(each, names) for each in mismatches]


def _fewest(answer: NumberedArgument, gold: NumberedArgument) -> list[Mismatch]:
    budget = StepBudget(len(gold.premises))
    pinned = pinned_names(answer.symbols, gold.symbols)
    taken = set(pinned.values())
    ways = pairings(
        [n for n in answer.symbols if n not in pinned],
        [n for n in gold.symbols if n not in taken],
        types_of(answer.symbols, gold.symbols),
    )
    limit = MAX_ALIGNMENTS if len(gold.premises) <= MAX_RANKED_PREMISES else 1
    options = list(islice(ways, limit + 1))
    if len(options) > limit:
        return _fewest_grown(answer, gold, pinned, budget)
    return _fewest_ranked(answer, gold, [pinned | each for each in options], budget)


def _fewest_ranked(
    answer: NumberedArgument, gold: NumberedArgument, options: list[Alignment], budget: StepBudget
) -> list[Mismatch]:
    budget.spend("ranking", len(options) * sum(map(steps, (*answer.premises, answer.conclusion))))
    versions = (_aligned(answer, each) for each in options)
    ranked = sorted(((_distance(each, gold), each) for each in versions), key=itemgetter(0))
    tried: list[list[Mismatch]] = []
    for (distance, _), version in ranked[:MAX_COMPARED]:
        # A fault adds at most 2 to the distance, so no later alignment can do better.
        if any(not faults or distance > 2 * _cost(faults)[0] for faults in tried):
            break
        tried.append(_compared(version, gold, budget))
    return min(tried, key=_cost)


def _fewest_grown(
    answer: NumberedArgument, gold: NumberedArgument, pinned: Alignment, budget: StepBudget
) -> list[Mismatch]:
    tried: dict[tuple[Tree, ...], list[Mismatch]] = {}
    try:
        for alignment in Grower(answer, gold, budget).alignments(pinned):
            version = _aligned(answer, alignment)
            if (key := (*version.premises, version.conclusion)) not in tried:
                tried[key] = _compared(version, gold, budget)
            if not tried[key]:
                break
    except StepBudgetExceeded:
        if not tried:
            raise
    return min(tried.values(), key=_cost)


def _compared(
    answer: NumberedArgument, gold: NumberedArgument, budget: StepBudget
) -> list[Mismatch]:
    comparer = Comparer(budget)
    in_premises = comparer.premises(answer.premises, gold.premises)
    return in_premises + comparer.conclusion(answer.conclusion, gold.conclusion)


def _cost(faults: list[Mismatch]) -> tuple[int, int, int]:
    """Ranks by fewest edits, then by nearness to the gold's wording.

    On a tie, a fault in the conclusion is preferred to one in a premise.
    """
    return (
        sum(1 + (fault.kind == "other") for fault in faults),
        sum(not fault.is_literal for fault in faults),
        sum(fault.place == "premise" for fault in faults),
    )


def _aligned(answer: NumberedArgument, alignment: Alignment) -> NumberedArgument:
    premises = tuple(aligned(each, alignment) for each in answer.premises)
    return NumberedArgument(premises, aligned(answer.conclusion, alignment), answer.symbols)


def _distance(answer: NumberedArgument, gold: NumberedArgument) -> tuple[int, int]:
    """A quick estimate: 1 for each premise that the other side lacks, and 2 for a conclusion.

    On a tie, the premises with no twin on the other side count.
    """
    distance = 2 * (signature(answer.conclusion) != signature(gold.conclusion))
    ours, theirs = ([signature(each) for each in side.premises] for side in (answer, gold))
    for given, claimed in ((ours, theirs), (theirs, ours)):
        worlds = reduce(and_, given, -1)
        distance += sum(bool(worlds & ~claim) for claim in claimed)
    return distance, len(set(ours) ^ set(theirs))


def _fault(mismatch: Mismatch, names: dict[int, str]) -> TranslationFault:
    def shown(tree: Tree | None) -> str | None:
        return show_part(to_formula(tree, names, mismatch.depth)) if tree else None

    at = mismatch.position
    if mismatch.place == "conclusion":
        sentence = "conclusion"
    else:
        sentence = "premises" if at is None else f"premises[{at}]"
    return TranslationFault(
        place=mismatch.place,
        premise=None if at is None else at + 1,
        path=sentence + mismatch.path,
        kind=mismatch.kind,
        expected=shown(mismatch.expected),
        found=shown(mismatch.found),
    )
