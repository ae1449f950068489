"""Reads the goals that Lean prints, and finds what a step changed in them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from proofmill.studies.lean.proofs import NO_GOALS
from proofmill.studies.lean.quoting import one_line


class Hypothesis(NamedTuple):
    """One name in a goal's context, with its type."""

    name: str
    type: str


class Goal(NamedTuple):
    """A goal, parsed from the text that Lean prints."""

    case: str
    hypotheses: tuple[Hypothesis, ...]
    target: str


class Change(NamedTuple):
    """The goals that a step touches, and those that it leaves in their place."""

    touched: list[Goal]
    left: list[Goal]

    @property
    def news(self) -> list[Goal]:
        """The goals that are left, without the parts that they share with the touched ones."""
        if not self.touched:
            return self.left
        first, *others = self.touched
        known = set(first.hypotheses).intersection(*(goal.hypotheses for goal in others))
        return [
            Goal(
                "" if not others and goal.case == first.case else goal.case,
                tuple(each for each in goal.hypotheses if each not in known),
                "⊢ (the same goal)" if not others and goal.target == first.target else goal.target,
            )
            for goal in self.left
        ]


def change(tactic: str, before: str, after: str) -> Change:
    old, new = _goals(before), _goals(after)
    touched, left = _without(old, new), _without(new, old)
    if touched:
        return Change(touched, left)
    # A step that changes nothing is about the first goal, but an alternative may have several.
    count = None if tactic.startswith("|") else 1
    return Change(old[:count], left or new[:count])


def _goals(state: str) -> list[Goal]:
    blocks = (block.strip() for block in re.split(r"\n[ \t]*\n", state))
    return [_goal(block) for block in blocks if block and block != NO_GOALS]


def _goal(block: str) -> Goal:
    """Parses one goal. Lean indents the further lines of a formula, and prints the target last."""
    *lines, target = map(one_line, re.split(r"\n(?=\S)", block))
    case = lines.pop(0) if lines and lines[0].startswith("case ") else ""
    hypotheses: list[Hypothesis] = []
    for line in lines:
        names, colon, type_ = line.partition(" : ")
        hypotheses += (Hypothesis(name, type_) for name in (names.split() if colon else [line]))
    return Goal(case, tuple(hypotheses), target)


def _without(goals: Iterable[Goal], others: Sequence[Goal]) -> list[Goal]:
    return list((Counter(goals) - Counter(others)).elements())
