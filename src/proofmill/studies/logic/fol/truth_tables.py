"""Tries all worlds of a few facts at once, which takes less time than starting Z3.

A table is an integer with one bit for each world. A world's number, in binary, says which facts
hold in it.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache, reduce
from operator import and_, or_, xor
from typing import Any

from proofmill.studies.logic.fol.smtlib import Problem

MAX_TABLE_FACTS = 18

Fact = tuple[str, tuple[str, ...]]  # a predicate and its individuals

_TOKEN = re.compile(r"[()]|[^\s()]+")
_FOLDS = {"and": and_, "or": or_, "xor": xor, "forall": and_, "exists": or_}


def fits_a_table(problem: Problem, facts: Sequence[Fact]) -> bool:
    return problem.is_flat and not problem.uses_equality and len(facts) <= MAX_TABLE_FACTS


def first_counterexample(
    problem: Problem, individuals: Sequence[str], named: Mapping[str, str], facts: Sequence[Fact]
) -> list[str] | None:
    """`true` or `false` for each fact, in the first world that refutes the argument.

    No other such world has only some of its true facts, so each of them is needed.
    """
    columns = dict(zip(facts, _columns(len(facts)), strict=True))

    def table(term: Any, bound: Mapping[str, str]) -> int:
        parts: list[Any] = [term] if isinstance(term, str) else term
        operator, *operands = parts
        match operator:
            case "forall" | "exists":
                [[variable, _]], body = operands
                cases = (table(body, {**bound, variable: each}) for each in individuals)
                return reduce(_FOLDS[operator], cases)
            case "and" | "or" | "xor":
                return reduce(_FOLDS[operator], (table(each, bound) for each in operands))
            case "not":
                return table(operands[0], bound) ^ every_world
            case "=>":
                return table(operands[0], bound) ^ every_world | table(operands[1], bound)
            case "=":
                return table(operands[0], bound) ^ every_world ^ table(operands[1], bound)
        return columns[operator, tuple(bound[each] for each in operands)]

    worlds = every_world = (1 << (1 << len(facts))) - 1
    for command, term, *_ in _read(f"{problem.premises}(assert (not {problem.conclusion}))"):
        if command == "assert":
            worlds &= table(term, named)
    if not worlds:
        return None
    first = (worlds & -worlds).bit_length() - 1
    return ["true" if first >> place & 1 else "false" for place in range(len(facts))]


@cache
def _columns(count: int) -> tuple[int, ...]:
    """The table of each of so many facts."""
    if not count:
        return ()
    half = 1 << (count - 1)
    return (*(each << half | each for each in _columns(count - 1)), ((1 << half) - 1) << half)


def _read(script: str) -> list[Any]:
    """The script's commands, as nested lists."""
    open_lists: list[list[Any]] = [[]]
    for token in _TOKEN.findall(script):
        if token == "(":
            open_lists.append([])
        else:
            finished = open_lists.pop() if token == ")" else token
            open_lists[-1].append(finished)
    return open_lists[0]
