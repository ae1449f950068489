"""A smallest world in which the premises hold and the conclusion fails, and its wording."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count, product

from proofmill.errors import plural
from proofmill.studies.logic.fol.notation.formulas import show_name
from proofmill.studies.logic.fol.smtlib import Encoding, applied

MAX_UNNAMED = 4  # individuals beyond one for each constant
MAX_FACTS = 2_000  # possible ones, true or false, and values of functions
_WORTH_SAVING = 3  # facts, by listing those that are false

NONE_SMALL_ENOUGH = "No countermodel was small enough to find and show."

# The value that ends each `(term value)` pair of an answer to `get-value`.
_VALUE = re.compile(r"\((?:[cp]\d+|\([^()]*\))\s+(\w+)\)")

Case = tuple[int, tuple[int, ...]]  # a predicate or a function, and its arguments


@dataclass(frozen=True)
class World:
    """Individuals and symbols by number, so that it fits any choice of names."""

    size: int
    referents: tuple[int, ...]
    facts: tuple[Case, ...]
    values: tuple[tuple[Case, int], ...]


def find_world(encoding: Encoding, check: Callable[[str, str], tuple[str, str]]) -> World | None:
    """Tries each size in turn. `check(script, query)` gives Z3's result and, if sat, its answer."""
    constants = [f"c{number}" for number in range(len(encoding.constants))]
    # Without equality, no formula can tell whether two constants name one individual.
    distinct = [] if encoding.uses_equality else constants
    for size in range(max(1, len(distinct)), len(constants) + MAX_UNNAMED + 1):
        symbols = (*encoding.predicates, *encoding.functions)
        if sum(size**arity for _, arity in symbols) + size > MAX_FACTS:
            break
        calls, facts = _cases(encoding.functions, size), _cases(encoding.predicates, size)
        terms = constants + [
            applied(f"{letter}{number}", [f"e{i}" for i in args])
            for letter, cases in (("f", calls), ("p", facts))
            for number, args in cases
        ]
        script = (
            f"(declare-datatype U ({' '.join(f'(e{i})' for i in range(size))}))",
            encoding.premises,
            f"(assert (not {encoding.conclusion}))",
            *(f"(assert (= {symbol} e{i}))" for i, symbol in enumerate(distinct)),
        )
        query = f"(get-value ({' '.join(terms)}))" if terms else ""
        result, answer = check("\n".join(script), query)
        if result == "unsat":
            continue
        values = _VALUE.findall(answer)
        if result != "sat" or len(values) != len(terms):
            break
        first_truth = len(constants) + len(calls)
        individuals = [int(value.removeprefix("e")) for value in values[:first_truth]]
        truths = values[first_truth:]
        return World(
            size,
            tuple(individuals[: len(constants)]),
            tuple(fact for fact, truth in zip(facts, truths, strict=True) if truth == "true"),
            tuple(zip(calls, individuals[len(constants) :], strict=True)),
        )
    return None


def _cases(symbols: tuple[tuple[str, int], ...], size: int) -> list[Case]:
    return [
        (number, individuals)
        for number, (_, arity) in enumerate(symbols)
        for individuals in product(range(size), repeat=arity)
    ]


def describe(world: World | None, encoding: Encoding) -> str:
    if world is None:
        return NONE_SMALL_ENOUGH
    named: list[list[str]] = [[] for _ in range(world.size)]
    for constant, individual in zip(encoding.constants, world.referents, strict=True):
        named[individual].append(show_name(constant))
    spare = (name for n in count(1) if (name := f"thing{n}") not in encoding.constants)
    names = [aliases or [next(spare)] for aliases in named]

    def written(name: str, individuals: tuple[int, ...]) -> str:
        args = ", ".join(names[individual][0] for individual in individuals)
        return show_name(name) + (f"({args})" if args else "")

    def holding(predicate: int) -> list[str]:
        """Z3 often makes a predicate true wherever it can, so the exceptions may be fewer."""
        name, arity = encoding.predicates[predicate]
        cases = list(product(range(world.size), repeat=arity))
        true = [written(name, each) for each in cases if (predicate, each) in known]
        false = [written(name, each) for each in cases if (predicate, each) not in known]
        if len(true) <= len(false) + _WORTH_SAVING:
            return true
        return [f"every case of {show_name(name)}" + (f" but {', '.join(false)}" if false else "")]

    known = set(world.facts)
    everyone = ", ".join(" = ".join(aliases) for aliases in names)
    facts = "; ".join(fact for each in range(len(encoding.predicates)) for fact in holding(each))
    values = "; ".join(
        f"{written(encoding.functions[function][0], args)} = {names[value][0]}"
        for (function, args), value in world.values
    )
    return (
        f"Take a world of {plural(world.size, 'individual')}: {everyone}. "
        + (f"The functions give: {values}. " if values else "")
        + (f"Only this holds: {facts}. " if facts else "No predicate holds of anything. ")
        + "There every premise is true and the conclusion is false."
    )
