"""What a prompt shows of a step: as much as one budget allows, the most relevant parts first.

A step's prompt has no position, step number or file name. Everything but the tactic shares one
budget of characters, which is filled in this order:

1. The targets of the first four goals, before and after the step.
2. The hypotheses that the step names, uses, changes or adds. Then come their variables and the
   target's, the instances, and the type of numerals that are compared without a variable.
3. The lemmas that the step names.
4. The project's definitions in those formulas, and the definitions that they use.
5. The lemmas that a tactic such as `simp` or `grind` found. For a fixed procedure such as `omega`,
   only the project's own are shown.
6. Further goals, and the rest of long formulas. A shortened formula shows its ends and the part
   that changed.
7. Other hypotheses about the same variables, then basic lemmas such as `And.intro`, and then the
   remaining hypotheses, newest first.

`[…]` marks what is left out. A step with at most 4 goals of 12 hypotheses, 4 named lemmas and no
long formula always has room for all of those. In a prompt of your own, use `step.definitions` and
`step.numbers` for the definitions and the numerals' types.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from proofmill.studies.lean.proofs import NO_GOALS, Premise, Step
from proofmill.studies.lean.quoting import abridged, clipped, more, one_line
from proofmill.studies.lean.translate.relevance import (
    Rank,
    definitions_behind,
    found_lemmas,
    hypothesis_ranks,
    is_plumbing,
    names_in,
)
from proofmill.studies.lean.translate.states import Change, Goal, change

BUDGET = 3000
"""Characters for a step's goals, lemmas and definitions together."""
MAX_FORMULA = 300
"""Characters of a lemma, or of a shortened formula."""
MAX_DEFINITION = 600
"""Characters of a definition in a step's prompt."""
MAX_TACTIC = 600
"""Characters of a tactic."""
MAX_DOC = 120
"""Characters of a docstring's first paragraph."""
MAX_GIST = 160

# A step within these counts is shown whole and in its own order, as users' cached replies had it.
_FEW_GOALS = 4
_FEW_HYPOTHESES = 12
_FEW_PREMISES = 4


@dataclass(frozen=True)
class StepView:
    """A step as a prompt shows it, shortened to the goals that it changes."""

    tactic: str
    before: str
    after: str
    premises: list[str]
    definitions: list[str]
    numbers: list[str]
    """Such as `1 - 2 : Int`, where a goal does not show which kind of number is meant."""
    closes: bool
    """Whether it proves the goals that it touches."""


@dataclass
class _Part:
    """A formula, lemma or definition that competes for room."""

    rank: Rank
    whole: str
    short: str
    label: str = ""
    """A hypothesis's name, or a goal's case."""
    goal: "_Part | None" = None
    """The target without which a hypothesis is not shown."""
    shown: str | None = None

    @property
    def size(self) -> int:
        return len(self.label) + len(self.short) + len(" : \n")


_GoalParts = tuple[_Part, list[_Part]]


def view(tactic: str, before: str, after: str, premises: Sequence[str] = ()) -> StepView:
    """A step of which only the text is known, such as a worked example."""
    return _view(tactic, change(tactic, before, after), (), premises)


def step_view(step: Step) -> StepView:
    named = {each.name for each in step.premises}
    definitions = [each for each in definitions_of(step) if each.name not in named]
    formulas = _formulas(step) if step.number_types else ""
    return _view(
        step.tactic,
        change(step.tactic, step.goals_before, step.goals_after),
        step.hypotheses,
        [described(each) for each in step.premises],
        [described(each) for each in found_lemmas(step)],
        [described(each, MAX_DEFINITION) for each in definitions],
        [each for each in map(one_line, step.number_types) if each.partition(" : ")[0] in formulas],
    )


def definitions_of(step: Step) -> list[Premise]:
    """The project's definitions in what the step works on."""
    if not step.definitions:
        return []
    state = f"{step.goals_before} {step.goals_after}"
    return definitions_behind(_formulas(step), state, step.definitions)


def _formulas(step: Step) -> str:
    """What the step works on, which leaves out idle hypotheses and waiting goals."""
    goals = change(step.tactic, step.goals_before, step.goals_after)
    used = _used(step.tactic, goals, step.hypotheses)
    formulas = [step.tactic]
    for goal in (*goals.touched, *goals.left):
        ranked = zip(goal.hypotheses, hypothesis_ranks(goal, used), strict=True)
        formulas += [goal.target, *(each.type for each, rank in ranked if rank <= Rank.SETTING)]
    return "\n".join(formulas)


def described(premise: Premise, longest: int = MAX_FORMULA) -> str:
    line = premise.name
    if statement := one_line(premise.statement or ""):
        # A signature as Lean prints it already begins with the name.
        has_name = premise.name in re.split(r"\s|\.\{", statement, maxsplit=2)[:2]
        line = statement if has_name else f"{line} : {statement}"
    line = clipped(line, longest)
    if doc := one_line((premise.doc or "").strip().partition("\n\n")[0]):
        line += f" -- {clipped(doc, MAX_DOC)}"
    return line


def gist(message: str) -> str:
    """The start of a message from Lean, whose sentences run over several lines."""
    return clipped(one_line(message), MAX_GIST)


def _view(
    tactic: str,
    goals: Change,
    hypotheses: Collection[str],
    premises: Sequence[str],
    found: Sequence[str] = (),
    definitions: Sequence[str] = (),
    numbers: Sequence[str] = (),
) -> StepView:
    used = _used(tactic, goals, hypotheses)
    before = list(_goal_parts(goals.touched, goals.left, used))
    after = list(_goal_parts(goals.news, goals.touched, used))
    named = [
        _Part(Rank.PLUMBING if is_plumbing(line.partition(" ")[0]) else Rank.LEMMA, line, line)
        for line in premises
    ]
    if len(named) > _FEW_PREMISES:
        named.sort(key=lambda part: part.rank)
    unnamed = [_Part(Rank.FOUND, line, line) for line in found]
    defined = [_Part(Rank.DEFINITION, line, line) for line in definitions]
    typed = [_Part(Rank.SETTING, line, line) for line in numbers]

    # Among hypotheses of one rank, the newest come first.
    own = [part for target, context in (*before, *after) for part in (target, *context[::-1])]
    room = BUDGET
    if len(named) <= _FEW_PREMISES and _is_small(before) and _is_small(after):
        room = max(room, sum(part.size for part in (*own, *named)))
    _fill([*own, *named, *unnamed, *defined, *typed], room)
    return StepView(
        tactic=clipped(tactic.strip(), MAX_TACTIC),
        before=_state(before),
        after=_state(after),
        premises=_listed([*named, *unnamed]),
        definitions=_listed(defined),
        numbers=_listed(typed),
        closes=not goals.left,
    )


def _used(tactic: str, goals: Change, hypotheses: Collection[str]) -> set[str]:
    """The names of the hypotheses that the step names, uses, changes or adds."""
    added = (each.name for goal in goals.news for each in goal.hypotheses)
    return {*hypotheses, *names_in(tactic), *added}


def _goal_parts(
    goals: Sequence[Goal], others: Sequence[Goal], used: Collection[str]
) -> Iterator[_GoalParts]:
    """`others` are the goals on the step's other side, which tell what changed in a formula."""
    for index, goal in enumerate(goals):
        other = others[min(index, len(others) - 1)] if others else goal
        first = Rank.TARGET if index < _FEW_GOALS else Rank.FURTHER_GOAL
        short = abridged(goal.target, other.target, MAX_FORMULA)
        target = _Part(first, goal.target, short, clipped(goal.case, MAX_FORMULA))
        types, context = dict(other.hypotheses), []
        for (name, type_), rank in zip(goal.hypotheses, hypothesis_ranks(goal, used), strict=True):
            if rank <= Rank.SETTING:
                whole, short = type_, abridged(type_, types.get(name, type_), MAX_FORMULA)
            else:
                whole = short = clipped(type_, MAX_FORMULA)
            label = clipped(name, MAX_FORMULA)
            context.append(_Part(max(rank, first), whole, short, label, target))
        yield target, context


def _is_small(goals: Sequence[_GoalParts]) -> bool:
    return len(goals) <= _FEW_GOALS and all(
        len(context) <= _FEW_HYPOTHESES
        and all(len(part.whole) <= MAX_FORMULA for part in (target, *context))
        for target, context in goals
    )


def _fill(parts: Sequence[_Part], room: int) -> None:
    """Gives the parts their `shown` text, by rank, as far as the room goes."""
    long = [(Rank.UNABRIDGED, part) for part in parts if part.whole != part.short]
    for rank, part in sorted([*((p.rank, p) for p in parts), *long], key=lambda claim: claim[0]):
        if rank == Rank.UNABRIDGED:
            text, size = part.whole, len(part.whole) - len(part.short)
            possible = part.shown is not None
        else:
            text, size = part.short, part.size
            possible = part.goal is None or part.goal.shown is not None
        if possible and size <= room:
            part.shown = text
            room -= size


def _listed(parts: Sequence[_Part]) -> list[str]:
    lines = [part.shown for part in parts if part.shown is not None]
    return [*lines, *more(len(parts) - len(lines))]


def _state(goals: Sequence[_GoalParts]) -> str:
    lines, hidden = [], 0
    for target, context in goals:
        if target.shown is None:
            hidden += 1
            continue
        kept = [part for part in context if part.shown is not None]
        lines += [*filter(None, [target.label]), *more(len(context) - len(kept))]
        for type_, group in groupby(kept, key=lambda part: part.shown):
            names = " ".join(part.label for part in group)
            lines.append(f"{names} : {type_}" if type_ else names)
        lines.append(target.shown)
    return "\n".join([*lines, *more(hidden)]) or NO_GOALS
