"""Locates a translation's faults against the gold formulas, under its best alignment of names."""

from dataclasses import dataclass
from functools import lru_cache, reduce
from operator import and_

from proofmill.studies.logic.faults.alignment import Alignment, alignments
from proofmill.studies.logic.faults.budget import StepBudget, StepBudgetExceeded
from proofmill.studies.logic.faults.comparing import Comparer, Mismatch
from proofmill.studies.logic.faults.symbols import NumberedArgument, is_small, numbered, to_formula
from proofmill.studies.logic.faults.trees import Tree, names_in, renamed, signature, steps
from proofmill.studies.logic.fol.jsonfol import Argument
from proofmill.studies.logic.fol.notation.formulas import show_part

MAX_COMPARED = 24  # alignments, the most promising first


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
        options = alignments(ours.symbols, theirs.symbols)
        if not options:
            return None
        try:
            mismatches = self._fewest(ours, theirs, options)
        except StepBudgetExceeded:
            return None
        names = {n: symbol.name for n, symbol in (ours.symbols | theirs.symbols).items()}
        return [_fault(each, names) for each in mismatches]

    def _fewest(
        self, answer: NumberedArgument, gold: NumberedArgument, options: list[Alignment]
    ) -> list[Mismatch]:
        budget = StepBudget()
        sentences = (*answer.premises, answer.conclusion)
        budget.spend("ranking", len(options) * sum(map(steps, sentences)))
        comparer = Comparer(budget)
        ranked = sorted(
            (
                (_distance(aligned, gold), aligned)
                for aligned in (_aligned(answer, a) for a in options)
            ),
            key=lambda option: option[0],
        )
        tried: list[list[Mismatch]] = []
        for distance, aligned in ranked[:MAX_COMPARED]:
            # A fault adds at most 2 to the distance, so no later alignment can do better.
            if any(not faults or distance > 2 * _cost(faults)[0] for faults in tried):
                break
            tried.append(
                comparer.premises(aligned.premises, gold.premises)
                + comparer.conclusion(aligned.conclusion, gold.conclusion)
            )
        return min(tried, key=_cost)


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
    *premises, conclusion = (
        _renamed(tree, tuple((n, alignment.get(n, n)) for n in names_in(tree)))
        for tree in (*answer.premises, answer.conclusion)
    )
    return NumberedArgument(tuple(premises), conclusion, answer.symbols)


@lru_cache(1 << 15)
def _renamed(tree: Tree, pairs: tuple[tuple[int, int], ...]) -> Tree:
    new = dict(pairs)
    return renamed(tree, lambda symbol: new.get(symbol, symbol))


def _distance(answer: NumberedArgument, gold: NumberedArgument) -> int:
    """A quick estimate: 1 for each premise that the other side lacks, and 2 for a conclusion."""
    distance = 2 * (signature(answer.conclusion) != signature(gold.conclusion))
    ours, theirs = ([signature(each) for each in side.premises] for side in (answer, gold))
    for given, claimed in ((ours, theirs), (theirs, ours)):
        worlds = reduce(and_, given, -1)
        distance += sum(bool(worlds & ~claim) for claim in claimed)
    return distance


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
