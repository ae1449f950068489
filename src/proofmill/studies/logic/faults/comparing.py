"""Finds where two arguments with the same names differ. Z3 decides what is equivalent.

Two sentences count as different if Z3 cannot prove them equivalent within its limit.
"""

from collections import defaultdict
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from proofmill.studies.logic.faults.budget import StepBudget
from proofmill.studies.logic.faults.edits import KINDS, Edit, edits
from proofmill.studies.logic.faults.symbols import to_formula
from proofmill.studies.logic.faults.trees import (
    Tree,
    canonical,
    joined,
    names_in,
    names_in_order,
    negation,
    renumbered,
    signature,
    steps,
)
from proofmill.studies.logic.fol.jsonfol import Argument
from proofmill.studies.logic.fol.solver import Prover

MAX_EDITS = 1_000
"""Edits that are tried on one sentence."""
PROOF_LIMIT = 50_000
"""Z3's resource units for one equivalence."""
_PROOF_STEPS = 20_000
"""Steps that one question to Z3 costs."""
_MAX_PARTNERS = 3  # gold premises that one faulty premise is compared with
_MAX_MERGED = 10  # unmatched premises in which one fault is looked for, across their borders

_Premises = dict[int, Tree]  # by position


class Mismatch(NamedTuple):
    """One difference between the answer and the gold, with its symbols still as numbers."""

    place: str
    position: int | None  # among the answer's premises
    kind: str
    expected: Tree | None
    found: Tree | None
    path: str = ""
    depth: int = 0
    is_literal: bool = True  # the edit gives the gold sentence itself, not just an equivalent


class Comparer:
    """Compares one answer with its gold, under one alignment after another.

    Its methods raise `StepBudgetExceeded` once the budget is spent.
    """

    FAR = 3

    def __init__(self, budget: StepBudget) -> None:
        self._budget = budget

    def distance(self, found: Tree, gold: Tree) -> int:
        """An estimate, without Z3: the same, one edit from its wording or its meaning, or `FAR`."""
        if signature(found) == signature(gold):
            return 0
        likely = self._likely(found, gold, ())
        return 1 + (canonical(likely[0].result) != canonical(gold)) if likely else self.FAR

    def conclusion(self, found: Tree, gold: Tree) -> list[Mismatch]:
        if self._same(found, gold):
            return []
        return [_mismatch("conclusion", None, found, gold, self._repairing_edit(found, gold))]

    def premises(self, found: tuple[Tree, ...], gold: tuple[Tree, ...]) -> list[Mismatch]:
        ours, theirs = dict(enumerate(found)), dict(enumerate(gold))
        alike = defaultdict(list)
        for n, each in theirs.items():
            alike[signature(each)].append(n)
        for at, each in enumerate(found):
            left = (n for n in alike[signature(each)] if n in theirs)
            match = next((n for n in left if self._same(each, theirs[n])), None)
            if match is not None:
                del ours[at], theirs[match]
        return [
            fault
            for fault in self._unmatched(ours, theirs)
            # A repeated premise is neither extra nor missing.
            if (fault.expected or not self._is_among(fault.found, gold))
            and (fault.found or not self._is_among(fault.expected, found))
        ]

    def _is_among(self, premise: Tree | None, others: tuple[Tree, ...]) -> bool:
        return premise is not None and any(self._same(premise, other) for other in others)

    def _unmatched(self, ours: _Premises, theirs: _Premises) -> list[Mismatch]:
        self._drop_splits(ours, theirs)
        self._drop_splits(theirs, ours)
        if ours and theirs and self._same(_all(ours), _all(theirs)):
            return []
        if theirs and len(ours) != len(theirs) and max(len(ours), len(theirs)) <= _MAX_MERGED:
            for at, each in ours.items():  # one fault in a premise that was also split or merged
                rest = tuple(other for position, other in ours.items() if position != at)
                edit = self._repairing_edit(each, _all(theirs), rest)
                if edit and edit.kind != "missing":
                    return [_mismatch("premise", at, each, _all(theirs), edit)]
        return self._paired(ours, theirs)

    def _drop_splits(self, wholes: _Premises, pieces: _Premises) -> None:
        """Removes each premise that the other side has split into several, and those pieces."""
        for at, whole in list(wholes.items()):
            implied = {n: p for n, p in pieces.items() if not signature(whole) & ~signature(p)}
            if implied and self._same(whole, _all(implied)):
                del wholes[at]
                for position in implied:
                    del pieces[position]

    def _paired(self, ours: _Premises, theirs: _Premises) -> list[Mismatch]:
        """Pairs premises that one edit repairs, and then those with most names in common."""
        options = []
        for at, found in ours.items():
            overlaps = sorted((-_overlap(found, gold), n) for n, gold in theirs.items())
            for overlap, n in overlaps[:_MAX_PARTNERS]:
                edit = self._repairing_edit(found, theirs[n]) if overlap else None
                fault = _mismatch("premise", at, found, theirs[n], edit)
                if overlap or len(ours) == len(theirs):
                    options.append(((not edit, not fault.is_literal, overlap, at, n), fault))
        faults = []
        for (*_, at, n), fault in sorted(options, key=lambda option: option[0]):
            if at in ours and n in theirs:
                faults.append(fault)
                del ours[at], theirs[n]
        faults += [Mismatch("premise", at, "extra", None, each) for at, each in ours.items()]
        faults.sort(key=lambda fault: fault.position or 0)
        lost = dict.fromkeys(theirs.values())
        return faults + [Mismatch("premise", None, "missing", each, None) for each in lost]

    def _repairing_edit(
        self, found: Tree, gold: Tree, beside: tuple[Tree, ...] = ()
    ) -> Edit | None:
        """The edit after which `found`, with the sentences `beside` it, means `gold`."""
        likely = self._likely(found, gold, beside)
        proved = (e for e in likely if self._same(joined("and", (e.result, *beside)), gold))
        return next(proved, None)

    def _likely(self, found: Tree, gold: Tree, beside: tuple[Tree, ...]) -> list[Edit]:
        tried, likely = _likely_edits(found, gold, beside)
        self._budget.spend((found, gold, beside), tried * (steps(found) + steps(gold)))
        return likely

    def _same(self, one: Tree, other: Tree) -> bool:
        if signature(one) != signature(other):
            return False
        claim = Tree("iff", (canonical(one), canonical(other)))
        if claim.parts[0] == claim.parts[1]:
            return True
        claim = renumbered(claim, names_in_order(claim))
        self._budget.spend(claim, _PROOF_STEPS)
        return _is_valid(claim)


@lru_cache(1 << 15)
def _is_valid(claim: Tree) -> bool:
    """Claims are numbered, so arguments that differ only in names share their proofs."""
    denial = to_formula(negation(claim), {number: str(number) for number in names_in(claim)})
    # Nothing refutes an argument from a premise to itself, so no countermodel is searched for.
    argument = Argument(premises=(denial,), conclusion=denial)
    return Prover(PROOF_LIMIT).decide(argument).verdict == "inconsistent"


@lru_cache(1 << 15)
def _likely_edits(found: Tree, gold: Tree, beside: tuple[Tree, ...]) -> tuple[int, list[Edit]]:
    """How many edits were tried, and those that give the gold's signature, the best first."""
    others, wanted = signature(Tree("and", beside)) if beside else -1, signature(gold)
    tried = list(islice(edits(found, gold), MAX_EDITS))
    likely = [edit for edit in tried if signature(edit.result) & others == wanted]
    likely.sort(key=lambda e: (canonical(e.result) != canonical(gold), KINDS.index(e.kind)))
    return len(tried), likely


def _mismatch(
    place: str, position: int | None, found: Tree, gold: Tree, edit: Edit | None
) -> Mismatch:
    if edit is None:
        return Mismatch(place, position, "other", gold, found, is_literal=False)
    is_literal = canonical(edit.result) == canonical(gold)
    return Mismatch(
        place, position, edit.kind, edit.expected, edit.found, edit.path, edit.depth, is_literal
    )


def _all(premises: _Premises) -> Tree:
    return joined("and", tuple(premises.values()))


def _overlap(one: Tree, other: Tree) -> float:
    return len(names_in(one) & names_in(other)) / max(1, len(names_in(one) | names_in(other)))
