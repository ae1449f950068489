"""An argument as SMT-LIB text. Every symbol is generated, so no name ever reaches the solver."""

from collections import Counter
from dataclasses import dataclass
from itertools import combinations

from proofmill.studies.logic.fol.jsonfol import (
    And,
    Argument,
    Atom,
    Const,
    Equals,
    Formula,
    Function,
    Iff,
    Implies,
    Not,
    Or,
    Quantified,
    Term,
    Xor,
    subformulas,
)
from proofmill.studies.logic.fol.notation.formulas import show_name

_OPERATORS = {Not: "not", And: "and", Or: "or", Implies: "=>", Iff: "=", Xor: "xor"}


@dataclass(frozen=True)
class Encoding:
    """`predicates[i]` is `pi`, `functions[i]` is `fi` and `constants[i]` is `ci`, over sort `U`.

    Symbols are numbered as they appear, so arguments that differ only in names share one text.
    """

    premises: str  # declarations and assertions; the sort is the caller's to declare
    conclusion: str  # a term
    predicates: tuple[tuple[str, int], ...]  # name and arity
    functions: tuple[tuple[str, int], ...]
    constants: tuple[str, ...]
    uses_equality: bool
    notes: tuple[str, ...]

    def names(self) -> list[tuple[str, str]]:
        """Each symbol, with the name that it stands for."""
        return [
            *((f"p{index}", name) for index, (name, _) in enumerate(self.predicates)),
            *((f"f{index}", name) for index, (name, _) in enumerate(self.functions)),
            *((f"c{index}", name) for index, name in enumerate(self.constants)),
        ]


def encode(argument: Argument) -> Encoding:
    writer = _Writer()
    assertions = [f"(assert {writer.formula(premise, {})})" for premise in argument.premises]
    conclusion = writer.formula(argument.conclusion, {})
    declarations = [
        *(f"(declare-const {symbol} U)" for symbol in writer.constants.values()),
        *(
            f"(declare-fun {symbol} ({' '.join('U' * arity)}) {sort})"
            for sort, symbols in (("U", writer.functions), ("Bool", writer.predicates))
            for (_, arity), symbol in symbols.items()
        ),
    ]
    return Encoding(
        premises="\n".join(declarations + assertions),
        conclusion=conclusion,
        predicates=tuple(writer.predicates),
        functions=tuple(writer.functions),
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
        self.functions: dict[tuple[str, int], str] = {}
        self.constants: dict[str, str] = {}
        self.uses_equality = False
        self._variables: list[str] = []  # one for each quantifier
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
                symbol = f"x{len(self._variables)}"
                self._variables.append(variable)
                inside = self.formula(body, bound | {variable: symbol})
                return f"({quantifier} (({symbol} U)) {inside})"
        parts = [self.formula(part, bound) for part in subformulas(formula)]
        if len(parts) == 1 and not isinstance(formula, Not):
            return parts[0]  # The standard wants two operands or more.
        return applied(_OPERATORS[type(formula)], parts)

    def _term(self, term: Term, bound: dict[str, str]) -> str:
        if isinstance(term, Function):
            key = (term.function, len(term.args))
            symbol = self.functions.setdefault(key, f"f{len(self.functions)}")
            return applied(symbol, [self._term(each, bound) for each in term.args])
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
        unnoted = self.constants.keys() - {name for name, _ in readings}
        for name in dict.fromkeys(self._variables):
            if name in unnoted:
                readings.append((name, "is a free variable outside its quantifier, so a constant"))
        kinds = {
            "predicate": Counter(name for name, _ in self.predicates),
            "function": Counter(name for name, _ in self.functions),
            "constant": Counter(self.constants.keys()),
        }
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
