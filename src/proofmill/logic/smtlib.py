"""An argument as SMT-LIB text. Every symbol is generated, so no name ever reaches the solver."""

from collections import Counter
from dataclasses import dataclass

from proofmill.logic.jsonfol import (
    And,
    Argument,
    Atom,
    Const,
    Equals,
    Formula,
    Iff,
    Implies,
    Not,
    Or,
    Quantified,
    Term,
    Xor,
    subformulas,
)
from proofmill.logic.notation import show_name

_OPERATORS = {Not: "not", And: "and", Or: "or", Implies: "=>", Iff: "=", Xor: "xor"}


@dataclass(frozen=True)
class Encoding:
    """`predicates[i]` (name and arity) is `pi`, and `constants[i]` is `ci`, over the sort `U`.

    Symbols are numbered as they appear, so arguments that differ only in names share one text.
    """

    premises: str  # declarations and assertions; the sort is the caller's to declare
    conclusion: str  # a term
    predicates: tuple[tuple[str, int], ...]
    constants: tuple[str, ...]
    uses_equality: bool
    notes: tuple[str, ...]

    def names(self) -> list[tuple[str, str]]:
        """Each symbol, with the name that it stands for."""
        return [
            *((f"p{index}", name) for index, (name, _) in enumerate(self.predicates)),
            *((f"c{index}", name) for index, name in enumerate(self.constants)),
        ]


def encode(argument: Argument) -> Encoding:
    writer = _Writer()
    assertions = [f"(assert {writer.formula(premise, {})})" for premise in argument.premises]
    conclusion = writer.formula(argument.conclusion, {})
    declarations = [
        *(f"(declare-const {symbol} U)" for symbol in writer.constants.values()),
        *(
            f"(declare-fun {symbol} ({' '.join('U' * arity)}) Bool)"
            for (_, arity), symbol in writer.predicates.items()
        ),
    ]
    return Encoding(
        premises="\n".join(declarations + assertions),
        conclusion=conclusion,
        predicates=tuple(writer.predicates),
        constants=tuple(writer.constants),
        uses_equality=writer.uses_equality,
        notes=writer.notes(),
    )


def smtlib_problem(argument: Argument) -> str:
    """A script for any solver. Names appear only in comments, with line breaks escaped."""
    encoding = encode(argument)
    lines = [
        "; unsat: the premises cannot hold with the conclusion false.",
        *(f"; {symbol} is {show_name(name)}" for symbol, name in encoding.names()),
        "(set-logic UF)",
        "(declare-sort U 0)",
        encoding.premises,
        f"(assert (not {encoding.conclusion}))",
        "(check-sat)",
    ]
    return "\n".join(lines)


def applied(operator: str, operands: list[str]) -> str:
    return f"({operator} {' '.join(operands)})" if operands else operator


class _Writer:
    def __init__(self) -> None:
        self.predicates: dict[tuple[str, int], str] = {}
        self.constants: dict[str, str] = {}
        self.uses_equality = False
        self._quantifiers = 0
        self._readings: dict[tuple[str, str], None] = {}  # an ordered set

    def formula(self, formula: Formula, bound: dict[str, str]) -> str:
        match formula:
            case Atom(predicate=name, args=args):
                symbol = self.predicates.setdefault((name, len(args)), f"p{len(self.predicates)}")
                return applied(symbol, [self._term(term, bound) for term in args])
            case Equals(terms=terms):
                self.uses_equality = True
                return applied("=", [self._term(term, bound) for term in terms])
            case Quantified(quantifier=quantifier, variable=variable, formula=body):
                symbol = f"x{self._quantifiers}"
                self._quantifiers += 1
                inside = self.formula(body, bound | {variable: symbol})
                return f"({quantifier} (({symbol} U)) {inside})"
        parts = [self.formula(part, bound) for part in subformulas(formula)]
        if len(parts) == 1 and not isinstance(formula, Not):
            return parts[0]  # The standard wants two operands or more.
        return applied(_OPERATORS[type(formula)], parts)

    def _term(self, term: Term, bound: dict[str, str]) -> str:
        if isinstance(term, Const):
            name = term.const
            if name in bound:
                self._readings[name, "is a constant, so its quantifier does not bind it"] = None
        elif (name := term.var) in bound:
            return bound[name]
        else:
            self._readings[name, "is a free variable, read as a constant"] = None
        return self.constants.setdefault(name, f"c{len(self.constants)}")

    def notes(self) -> tuple[str, ...]:
        readings = list(self._readings)
        for name, arities in Counter(name for name, _ in self.predicates).items():
            if arities > 1:
                readings.append((name, f"has {arities} arities, read as {arities} predicates"))
            if name in self.constants:
                readings.append((name, "is both a predicate and a constant, read as two symbols"))
        return tuple(f"{show_name(name)} {reading}." for name, reading in readings)
