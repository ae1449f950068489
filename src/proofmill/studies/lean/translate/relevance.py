"""How much each hypothesis, lemma and definition matters to a step."""

import re
from collections.abc import Collection, Sequence
from enum import IntEnum, auto

from proofmill.studies.lean.proofs import Premise, Step
from proofmill.studies.lean.translate.states import Goal, Hypothesis

_NAME = re.compile(r"[\w'✝]+")
# The rules of logic and equality, and the internals of tactics. A textbook cites none of them.
_PLUMBING = re.compile(
    r"""(?: And | Or | Iff | Eq | HEq | Ne | Not | Exists | True | False | Decidable | Lean
        | Mathlib\.(?:Tactic|Meta) )\..*
    | rfl | id | trivial | absurd | propext | congr(?:Arg|Fun'?)? | \w+_congr(?:_\w+)?
    | (?:of_)?eq_(?:self|true|false)\w*'? | (?:iff|and|or)_(?:self|true|false)
    | (?:true|false)_(?:and|or|iff) | implies_true | not_(?:true|false)_eq_\w+""",
    re.VERBOSE,
)
_SEARCHES = re.compile(
    r"""\w*simp\w* | grind | aesop\w* | solve_by_elim | apply_rules | (?:exact|apply|rw)\?
    | gcongr | mono | fun_prop | continuity | measurability""",
    re.VERBOSE,
)


class Rank(IntEnum):
    """The order in which the parts of a step get room in its prompt."""

    TARGET = auto()
    USED = auto()
    """A hypothesis that the step names, uses, changes or adds."""
    SETTING = auto()
    """An instance, or a variable of the target or of a used hypothesis."""
    LEMMA = auto()
    DEFINITION = auto()
    FOUND = auto()
    FURTHER_GOAL = auto()
    UNABRIDGED = auto()
    """The rest of a long formula that matters."""
    RELATED = auto()
    """A hypothesis about those variables. A trace does not say what was used, so this stands in."""
    PLUMBING = auto()
    OTHER = auto()


def names_in(*texts: str) -> set[str]:
    return set(_NAME.findall(" ".join(texts)))


def is_plumbing(name: str) -> bool:
    return _PLUMBING.fullmatch(name) is not None


def found_lemmas(step: Step) -> list[Premise]:
    """What a search chose. A procedure such as `omega` uses the same lemmas for any goal."""
    named = {each.name for each in step.premises}
    found = (each for each in step.found if each.name not in named and not is_plumbing(each.name))
    return [each for each in found if each.own or _SEARCHES.match(step.kind)]


def hypothesis_ranks(goal: Goal, used: Collection[str]) -> list[Rank]:
    mentioned = names_in(goal.target, *(h.type for h in goal.hypotheses if h.name in used))
    variables = mentioned & {each.name for each in goal.hypotheses}

    def rank(hypothesis: Hypothesis) -> Rank:
        if hypothesis.name in used:
            return Rank.USED
        if hypothesis.name in variables or hypothesis.name.startswith("inst✝"):
            return Rank.SETTING
        return Rank.RELATED if variables & names_in(hypothesis.type) else Rank.OTHER

    return [rank(each) for each in goal.hypotheses]


def definitions_behind(formulas: str, state: str, definitions: Sequence[Premise]) -> list[Premise]:
    """The definitions that `formulas` have, and then those that these are made of.

    `state` is all that Lean printed. A definition that nothing names is hidden by a notation, so
    it may be in any formula.
    """
    made_of = {each: names_in(each.statement or "") - {_word(each)} for each in definitions}
    visible = names_in(state).union(*made_of.values())
    wanted = names_in(formulas) | {_word(each) for each in definitions} - visible
    chosen: list[Premise] = []
    while more := [each for each in made_of if _word(each) in wanted]:
        chosen += more
        wanted = set().union(*(made_of.pop(each) for each in more))
    return chosen


def _word(premise: Premise) -> str:
    """Lean leaves out namespaces that are open, so only a name's last word is sure to show."""
    return ["", *_NAME.findall(premise.name)][-1]
