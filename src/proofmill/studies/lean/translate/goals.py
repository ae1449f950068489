"""What a prompt shows of a step: the goals that it touches, what changed, and what it uses."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from proofmill.studies.lean.proofs import NO_GOALS, Premise
from proofmill.studies.lean.quoting import capped, clipped, one_line

MAX_GOALS = 4
MAX_HYPOTHESES = 12
MAX_PREMISES = 4
MAX_FORMULA = 300
MAX_TACTIC = 600
MAX_DOC = 120
MAX_GIST = 160

_NAME = re.compile(r"[\w'✝]+")


class _Hypothesis(NamedTuple):
    """One name in a goal's context, with its type."""

    name: str
    type: str


class _PrintedGoal(NamedTuple):
    """A goal, parsed from the text that Lean prints."""

    case: str
    hypotheses: tuple[_Hypothesis, ...]
    target: str


@dataclass(frozen=True)
class StepView:
    """A step as a prompt shows it, shortened to the goals that it changes."""

    tactic: str
    before: str
    after: str
    premises: list[str]
    closes: bool
    """Whether it proves the goals that it touches."""


def view(tactic: str, before: str, after: str, premises: Sequence[str] = ()) -> StepView:
    old, new = _goals(before), _goals(after)
    touched, left = _without(old, new), _without(new, old)
    closes = bool(touched and not left) or not new
    if not touched:
        touched = old[:1]
    if not (left or closes):
        left = new[:1]
    named = set(_NAME.findall(tactic))
    return StepView(
        tactic=clipped(tactic.strip(), MAX_TACTIC),
        before=_shown(touched, named),
        after=_shown(_changes(left, touched), named),
        premises=capped(premises, MAX_PREMISES),
        closes=closes,
    )


def described(premise: Premise) -> str:
    line = premise.name
    if statement := one_line(premise.statement or ""):
        # A signature as Lean prints it already begins with the name.
        has_name = premise.name in re.split(r"\s|\.\{", statement, maxsplit=2)[:2]
        line = statement if has_name else f"{line} : {statement}"
    line = clipped(line, MAX_FORMULA)
    if doc := one_line((premise.doc or "").strip().partition("\n\n")[0]):
        line += f" -- {clipped(doc, MAX_DOC)}"
    return line


def gist(message: str) -> str:
    """The start of a message from Lean, whose sentences run over several lines."""
    return clipped(one_line(message), MAX_GIST)


def _goals(state: str) -> list[_PrintedGoal]:
    blocks = (block.strip() for block in re.split(r"\n[ \t]*\n", state))
    return [_goal(block) for block in blocks if block and block != NO_GOALS]


def _goal(block: str) -> _PrintedGoal:
    """Parses one goal. Lean indents the further lines of a formula, and prints the target last."""
    *lines, target = map(one_line, re.split(r"\n(?=\S)", block))
    case = lines.pop(0) if lines and lines[0].startswith("case ") else ""
    hypotheses: list[_Hypothesis] = []
    for line in lines:
        names, colon, type_ = line.partition(" : ")
        hypotheses += (_Hypothesis(name, type_) for name in (names.split() if colon else [line]))
    return _PrintedGoal(case, tuple(hypotheses), target)


def _without(goals: Iterable[_PrintedGoal], others: Iterable[_PrintedGoal]) -> list[_PrintedGoal]:
    return list((Counter(goals) - Counter(others)).elements())


def _changes(goals: Sequence[_PrintedGoal], origins: Sequence[_PrintedGoal]) -> list[_PrintedGoal]:
    """The goals without the parts that they share with their `origins`."""
    if not origins:
        return list(goals)
    known = set(origins[0].hypotheses).intersection(*(goal.hypotheses for goal in origins))
    only = origins[0] if len(origins) == 1 else None
    return [
        _PrintedGoal(
            "" if only and goal.case == only.case else goal.case,
            tuple(each for each in goal.hypotheses if each not in known),
            "⊢ (the same goal)" if only and goal.target == only.target else goal.target,
        )
        for goal in goals
    ]


def _shown(goals: Sequence[_PrintedGoal], named: set[str]) -> str:
    blocks = ["\n".join(_lines(goal, named)) for goal in goals]
    return "\n".join(capped(blocks, MAX_GOALS)) or NO_GOALS


def _lines(goal: _PrintedGoal, named: set[str]) -> list[str]:
    """A goal's lines, with at most `MAX_HYPOTHESES` hypotheses.

    Those named in the tactic are kept first, then those in the target, then the newest.
    """
    in_target = set(_NAME.findall(goal.target))
    ranked = sorted(goal.hypotheses, key=lambda each: (each.name in named, each.name in in_target))
    kept = set(ranked[-MAX_HYPOTHESES:])
    lines = [goal.case] if goal.case else []
    if (hidden := len(ranked) - MAX_HYPOTHESES) > 0:
        lines.append(f"[… {hidden} more]")
    shown = (each for each in goal.hypotheses if each in kept)
    for type_, group in groupby(shown, key=lambda each: each.type):
        names = " ".join(each.name for each in group)
        lines.append(f"{names} : {type_}" if type_ else names)
    return [clipped(line, MAX_FORMULA) for line in (*lines, goal.target)]
