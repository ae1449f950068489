"""Where a translation departs from the gold formulas, under the alignment that suits it best."""

from dataclasses import dataclass
from functools import cache, lru_cache, partial, reduce
from operator import and_

from proofmill.studies.logic.faults.alignment import Alignment, alignments
from proofmill.studies.logic.faults.allowance import Allowance, TooMuchWork
from proofmill.studies.logic.faults.comparing import PROOF_LIMIT, Comparer, Difference, is_valid
from proofmill.studies.logic.faults.symbols import NumberedArgument, is_small, numbered, to_formula
from proofmill.studies.logic.faults.trees import Tree, names_in, renamed, signature, steps
from proofmill.studies.logic.fol.jsonfol import Argument
from proofmill.studies.logic.fol.notation.formulas import show_part
from proofmill.studies.logic.fol.solver import Prover

MAX_COMPARED = 24  # alignments, the most promising first


@dataclass(frozen=True)
class Fault:
    place: str
    premise: int | None
    path: str
    kind: str
    expected: str | None
    found: str | None


class Locator:
    def __init__(self) -> None:
        # Claims are numbered, so arguments that differ only in names share their proofs.
        self._is_valid = cache(partial(is_valid, Prover(PROOF_LIMIT)))

    def faults(self, answer: Argument, gold: Argument) -> list[Fault] | None:
        """No faults if the answer is faithful, and None if it is past the search's bounds."""
        if not (is_small(answer) and is_small(gold)):
            return None
        ours, theirs = numbered(answer, gold)
        options = alignments(ours.symbols, theirs.symbols)
        if not options:
            return None
        try:
            differences = self._fewest(ours, theirs, options)
        except TooMuchWork:
            return None
        names = {n: symbol.name for n, symbol in (ours.symbols | theirs.symbols).items()}
        return [_fault(each, names) for each in differences]

    def _fewest(
        self, answer: NumberedArgument, gold: NumberedArgument, options: list[Alignment]
    ) -> list[Difference]:
        allowance = Allowance()
        sentences = (*answer.premises, answer.conclusion)
        allowance.spend("ranking", len(options) * sum(map(steps, sentences)))
        comparer = Comparer(self._is_valid, allowance)
        ranked = sorted(
            (
                (_misfit(aligned, gold), aligned)
                for aligned in (_aligned(answer, a) for a in options)
            ),
            key=lambda option: option[0],
        )
        tried: list[list[Difference]] = []
        for misfit, aligned in ranked[:MAX_COMPARED]:
            # A fault adds at most 2 to the misfit, so no later alignment can do better.
            if any(not faults or misfit > 2 * _cost(faults)[0] for faults in tried):
                break
            tried.append(
                comparer.premises(aligned.premises, gold.premises)
                + comparer.conclusion(aligned.conclusion, gold.conclusion)
            )
        return min(tried, key=_cost)


def _cost(faults: list[Difference]) -> tuple[int, int, int]:
    """Fewest edits, then closest to the gold's wording; a tie is laid on the conclusion."""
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


def _misfit(answer: NumberedArgument, gold: NumberedArgument) -> int:
    """Premises that the other side's do not seem to imply, and 2 for a different conclusion."""
    misfit = 2 * (signature(answer.conclusion) != signature(gold.conclusion))
    ours, theirs = ([signature(each) for each in side.premises] for side in (answer, gold))
    for given, claimed in ((ours, theirs), (theirs, ours)):
        worlds = reduce(and_, given, -1)
        misfit += sum(bool(worlds & ~claim) for claim in claimed)
    return misfit


def _fault(difference: Difference, names: dict[int, str]) -> Fault:
    def shown(tree: Tree | None) -> str | None:
        return show_part(to_formula(tree, names, difference.depth)) if tree else None

    at = difference.position
    if difference.place == "conclusion":
        sentence = "conclusion"
    else:
        sentence = "premises" if at is None else f"premises[{at}]"
    return Fault(
        place=difference.place,
        premise=None if at is None else at + 1,
        path=sentence + difference.path,
        kind=difference.kind,
        expected=shown(difference.expected),
        found=shown(difference.found),
    )
