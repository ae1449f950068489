"""Writes an argument as SMT-LIB. Every identifier is generated, so no name reaches the solver.

Odd uses of names are read as follows, each with a note in `logic_answers.detail`:

- A free variable is the constant of that name. So is a name that a quantifier binds elsewhere in
  the argument.
- A `const` stays a constant under a quantifier of the same name.
- A name with two arities is two unrelated symbols. So is a name that is used both as a predicate
  and as a function or constant.

`prove --format smtlib` and `--format tptp` use generated symbols (`p0`, `f0`, `c0`), and give their
names in comments.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from proofmill.studies.logic.fol import jsonfol as fol
from proofmill.studies.logic.fol.notation.formulas import show_name

_CONNECTIVES = {fol.And: "and", fol.Or: "or", fol.Implies: "=>", fol.Iff: "=", fol.Xor: "xor"}

ANY_WORLD = "(declare-sort U 0)\n"
SMALL_WORLD = "(define-sort U () (_ BitVec 2))\n"
"""Two ways to declare `U`. With the second there are four individuals, so a search always ends."""

Identifiers = dict[fol.Symbol, str]


class Problem(NamedTuple):
    """An encoding without its names, which is all that a solver needs."""

    premises: str
    conclusion: str
    constants: tuple[str, ...]
    arities: tuple[tuple[str, int], ...]  # of each function and predicate
    uses_equality: bool
    is_flat: bool


@dataclass(frozen=True)
class Encoding:
    """An argument in SMT-LIB, over one sort `U`, which the caller declares.

    Symbols are numbered as they appear (`p0`, `f0`, `c0`, …), so arguments that differ only in
    names share one text.
    """

    premises: str  # declarations and assertions
    conclusion: str  # a term
    predicates: Identifiers
    functions: Identifiers
    constants: Identifiers
    uses_equality: bool
    is_flat: bool  # no function, and no quantifier inside another
    notes: tuple[str, ...]  # how each ambiguous name was read

    @property
    def identifiers(self) -> Identifiers:
        return self.predicates | self.functions | self.constants

    @property
    def problem(self) -> Problem:
        others = self.functions | self.predicates
        return Problem(
            self.premises,
            self.conclusion,
            tuple(self.constants.values()),
            tuple((identifier, symbol.arity) for symbol, identifier in others.items()),
            self.uses_equality,
            self.is_flat,
        )


def encode(argument: fol.Argument) -> Encoding:
    encoder = _Encoder()
    assertions = [f"(assert {encoder.write(premise, {})})" for premise in argument.premises]
    conclusion = encoder.write(argument.conclusion, {})
    predicates, functions, constants = encoder.identifiers.values()
    declarations = [f"(declare-const {identifier} U)" for identifier in constants.values()]
    for sort, identifiers in (("U", functions), ("Bool", predicates)):
        for (_, _, arity), identifier in identifiers.items():
            declarations.append(f"(declare-fun {identifier} ({' '.join('U' * arity)}) {sort})")
    premises, notes = "\n".join(declarations + assertions), encoder.notes()
    is_flat = not (functions or encoder.nests_quantifiers)
    return Encoding(
        premises,
        conclusion,
        predicates,
        functions,
        constants,
        encoder.uses_equality,
        is_flat,
        notes,
    )


def smtlib_problem(argument: fol.Argument) -> str:
    """A script for any solver. Names appear only in comments, with line breaks escaped."""
    encoding = encode(argument)
    lines = [
        "; unsat: the premises cannot hold with the conclusion false.",
        *(f"; {each} is {show_name(symbol.name)}" for symbol, each in encoding.identifiers.items()),
        "(set-logic UF)",
        "(declare-sort U 0)",
        encoding.premises,
        f"(assert (not {encoding.conclusion}))",
        "(check-sat)",
    ]
    return "\n".join(lines)


def applied(operator: str, operands: Sequence[str]) -> str:
    return f"({operator} {' '.join(operands)})" if operands else operator


class _Encoder:
    """Writes formulas, and collects their symbols and what is ambiguous about their names."""

    def __init__(self) -> None:
        self.identifiers: dict[str, Identifiers] = {"predicate": {}, "function": {}, "constant": {}}
        self.uses_equality = False
        self.nests_quantifiers = False
        self._variables: list[str] = []  # one for each quantifier
        self._readings: dict[tuple[str, str], None] = {}  # an ordered set

    def write(self, node: fol.Node, bound: dict[str, str]) -> str:
        """`bound` gives the identifier of each variable that is in scope."""
        match node:
            case fol.Var() if node.var in bound:
                return bound[node.var]
            case fol.Var() | fol.Const() | fol.Function() | fol.Atom():
                operator = self._identifier(node, bound)
            case fol.Quantified():
                self.nests_quantifiers |= bool(bound)
                variable = f"x{len(self._variables)}"
                self._variables.append(node.variable)
                body = self.write(node.formula, bound | {node.variable: variable})
                return f"({node.quantifier} (({variable} U)) {body})"
            case fol.And(operands=[only]) | fol.Or(operands=[only]):
                return self.write(only, bound)  # The standard wants two operands or more.
            case fol.Equals():
                operator, self.uses_equality = "=", True
            case fol.Not():
                operator = "not"
            case _:
                operator = _CONNECTIVES[type(node)]
        return applied(operator, [self.write(child, bound) for child in fol.children(node)])

    def _identifier(self, node: fol.Atom | fol.Term, bound: dict[str, str]) -> str:
        symbol = fol.symbol_of(node)
        if isinstance(node, fol.Var):
            self._readings[node.var, "is a free variable, read as a constant"] = None
        elif isinstance(node, fol.Const) and node.const in bound:
            self._readings[node.const, "is a constant, so its quantifier does not bind it"] = None
        known = self.identifiers[symbol.kind]
        return known.setdefault(symbol, f"{symbol.kind[0]}{len(known)}")

    def notes(self) -> tuple[str, ...]:
        kinds = {
            kind: Counter(symbol.name for symbol in symbols)
            for kind, symbols in self.identifiers.items()
        }
        readings = list(self._readings)
        unnoted = kinds["constant"].keys() - {name for name, _ in readings}
        for name in dict.fromkeys(self._variables):
            if name in unnoted:
                readings.append((name, "is a free variable outside its quantifier, so a constant"))
        for kind, names in kinds.items():
            readings += [
                (name, f"has {arities} arities, read as {arities} {kind}s")
                for name, arities in names.items()
                if arities > 1
            ]
        for one, other in combinations(kinds, 2):
            readings += [
                (name, f"is both a {one} and a {other}, read as two symbols")
                for name in kinds[one]
                if name in kinds[other]
            ]
        return tuple(f"{show_name(name)} {reading}." for name, reading in readings)
