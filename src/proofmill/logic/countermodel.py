"""A smallest world in which the premises hold and the conclusion fails, and its wording."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count, product

from proofmill.errors import plural
from proofmill.logic.notation import show_name
from proofmill.logic.smtlib import Encoding, applied

MAX_UNNAMED = 4  # individuals beyond one for each constant
MAX_FACTS = 2_000  # possible ones, true or false
_WORTH_SAVING = 3  # facts, by listing those that are false

NONE_SMALL_ENOUGH = "No countermodel was small enough to find and show."

# The value that ends each `(term value)` pair of an answer to `get-value`.
_VALUE = re.compile(r"\((?:[cp]\d+|\([^()]*\))\s+(\w+)\)")

Fact = tuple[int, tuple[int, ...]]


@dataclass(frozen=True)
class World:
    """Individuals, constants and predicates by number, so that it fits any choice of names."""

    size: int
    referents: tuple[int, ...]
    facts: tuple[Fact, ...]


def find_world(encoding: Encoding, check: Callable[[str, str], tuple[str, str]]) -> World | None:
    """Tries each size in turn. `check(script, query)` gives Z3's result and, if sat, its answer."""
    constants = [f"c{number}" for number in range(len(encoding.constants))]
    # Without equality, no formula can tell whether two constants name one individual.
    distinct = [] if encoding.uses_equality else constants
    for size in range(max(1, len(distinct)), len(constants) + MAX_UNNAMED + 1):
        if sum(size**arity for _, arity in encoding.predicates) + size > MAX_FACTS:
            break
        facts = [
            (predicate, individuals)
            for predicate, (_, arity) in enumerate(encoding.predicates)
            for individuals in product(range(size), repeat=arity)
        ]
        terms = constants + [applied(f"p{p}", [f"e{i}" for i in args]) for p, args in facts]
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
        referents, truths = values[: len(constants)], values[len(constants) :]
        return World(
            size,
            tuple(int(value.removeprefix("e")) for value in referents),
            tuple(fact for fact, truth in zip(facts, truths, strict=True) if truth == "true"),
        )
    return None


def describe(world: World | None, encoding: Encoding) -> str:
    if world is None:
        return NONE_SMALL_ENOUGH
    named: list[list[str]] = [[] for _ in range(world.size)]
    for constant, individual in zip(encoding.constants, world.referents, strict=True):
        named[individual].append(show_name(constant))
    spare = (name for n in count(1) if (name := f"thing{n}") not in encoding.constants)
    names = [aliases or [next(spare)] for aliases in named]

    def written(predicate: int, individuals: tuple[int, ...]) -> str:
        args = ", ".join(names[individual][0] for individual in individuals)
        return show_name(encoding.predicates[predicate][0]) + (f"({args})" if args else "")

    def holding(predicate: int) -> list[str]:
        """Z3 often makes a predicate true wherever it can, so the exceptions may be fewer."""
        name, arity = encoding.predicates[predicate]
        cases = list(product(range(world.size), repeat=arity))
        true = [written(predicate, each) for each in cases if (predicate, each) in known]
        false = [written(predicate, each) for each in cases if (predicate, each) not in known]
        if len(true) <= len(false) + _WORTH_SAVING:
            return true
        return [f"every case of {show_name(name)}" + (f" but {', '.join(false)}" if false else "")]

    known = set(world.facts)
    everyone = ", ".join(" = ".join(aliases) for aliases in names)
    facts = "; ".join(fact for each in range(len(encoding.predicates)) for fact in holding(each))
    return (
        f"Take a world of {plural(world.size, 'individual')}: {everyone}. "
        + (f"Only this holds: {facts}. " if facts else "No predicate holds of anything. ")
        + "There every premise is true and the conclusion is false."
    )
