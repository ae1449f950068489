"""Finds and describes a smallest world in which the premises hold and the conclusion fails.

The verdicts `contradicted` and `undetermined` come with a countermodel that has the fewest
individuals, if one is within the limits. Each constant is a separate individual, unless the
argument uses equality. A predicate that holds nearly everywhere is described by its exceptions, as
in `every case of R but R(a, a)`.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, product

from proofmill.errors import plural
from proofmill.studies.logic.fol.jsonfol import Symbol
from proofmill.studies.logic.fol.notation.formulas import show_name
from proofmill.studies.logic.fol.smtlib import Encoding, Problem, applied
from proofmill.studies.logic.fol.truth_tables import first_counterexample, fits_a_table

MAX_UNNAMED = 4
"""Individuals in a countermodel, beyond one for each constant."""
MAX_FACTS = 2_000
"""Possible facts and values of functions in a countermodel."""
_MIN_SAVING = 3  # A predicate is described by its exceptions if that saves more facts than this.

NONE_SMALL_ENOUGH = "No countermodel was small enough to find and show."

# The value that ends each `(term value)` pair of an answer to `get-value`.
_VALUE = re.compile(r"\((?:[cp]\d+|\([^()]*\))\s+(\w+)\)")


@dataclass(frozen=True)
class World:
    """A finite model. It holds identifiers only, so that it fits any choice of names."""

    individuals: list[str]
    values: dict[tuple[str, tuple[str, ...]], str]
    """For each identifier and its arguments, an individual, `true` or `false`."""


def find_world(problem: Problem, check: Callable[[str, str], tuple[str, str]]) -> World | None:
    """Tries each size in turn. `check(script, query)` gives Z3's result and, if sat, its answer."""
    constants = problem.constants
    # Without equality, no formula can tell whether two constants name one individual.
    distinct = () if problem.uses_equality else constants
    for size in range(max(1, len(distinct)), len(constants) + MAX_UNNAMED + 1):
        if sum(size**arity for _, arity in problem.arities) + size > MAX_FACTS:
            break
        individuals = [f"e{number}" for number in range(size)]
        named = dict(zip(distinct, individuals, strict=False))
        cases = [(constant, ()) for constant in constants if constant not in named] + [
            (identifier, args)
            for identifier, arity in problem.arities
            for args in product(individuals, repeat=arity)
        ]
        if fits_a_table(problem, cases):
            values = first_counterexample(problem, individuals, named, cases)
            result = "unsat" if values is None else "sat"
        else:
            query = f"(get-value ({' '.join(applied(*case) for case in cases)}))" if cases else ""
            result, answer = check(_script(problem, individuals, named), query)
            values = _VALUE.findall(answer)
        if result == "unsat":
            continue
        if result != "sat" or values is None or len(values) != len(cases):
            break
        referents = {(constant, ()): individual for constant, individual in named.items()}
        return World(individuals, dict(zip(cases, values, strict=True)) | referents)
    return None


def _script(problem: Problem, individuals: list[str], named: dict[str, str]) -> str:
    lines = (
        f"(declare-datatype U ({' '.join(f'({each})' for each in individuals)}))",
        problem.premises,
        f"(assert (not {problem.conclusion}))",
        *(f"(assert (= {constant} {individual}))" for constant, individual in named.items()),
    )
    return "\n".join(lines)


def describe(world: World | None, encoding: Encoding) -> str:
    """The world in English, with the argument's own names."""
    if world is None:
        return NONE_SMALL_ENOUGH
    names, identifiers = _names(world, encoding), encoding.identifiers

    def cases(symbol: Symbol) -> Iterator[tuple[str, str]]:
        """Each application of the symbol as it is written, with its value."""
        for args in product(world.individuals, repeat=symbol.arity):
            inside = f"({', '.join(names[each][0] for each in args)})" if args else ""
            yield show_name(symbol.name) + inside, world.values[identifiers[symbol], args]

    def facts_about(predicate: Symbol) -> list[str]:
        """Z3 often makes a predicate true wherever it can, so the exceptions may be fewer."""
        true = [case for case, value in cases(predicate) if value == "true"]
        false = [case for case, value in cases(predicate) if value != "true"]
        if len(true) <= len(false) + _MIN_SAVING:
            return true
        exceptions = f" but {', '.join(false)}" if false else ""
        return [f"every case of {show_name(predicate.name)}{exceptions}"]

    everyone = ", ".join(" = ".join(aliases) for aliases in names.values())
    facts = "; ".join(fact for each in encoding.predicates for fact in facts_about(each))
    values = "; ".join(
        f"{case} = {names[value][0]}" for each in encoding.functions for case, value in cases(each)
    )
    return (
        f"Take a world of {plural(len(names), 'individual')}: {everyone}. "
        + (f"The functions give: {values}. " if values else "")
        + (f"Only this holds: {facts}. " if facts else "No predicate holds of anything. ")
        + "There every premise is true and the conclusion is false."
    )


def _names(world: World, encoding: Encoding) -> dict[str, list[str]]:
    """The constants that name each individual. One that has none is given a new name."""
    names: dict[str, list[str]] = {individual: [] for individual in world.individuals}
    for constant, identifier in encoding.constants.items():
        names[world.values[identifier, ()]].append(show_name(constant.name))
    taken = {constant.name for constant in encoding.constants}
    spare = (name for number in count(1) if (name := f"thing{number}") not in taken)
    return {individual: aliases or [next(spare)] for individual, aliases in names.items()}
