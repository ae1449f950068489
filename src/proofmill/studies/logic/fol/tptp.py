"""An argument as a TPTP problem. As in SMT-LIB, symbols are generated and names are comments."""

import json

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
from proofmill.studies.logic.fol.smtlib import Encoding, encode

_OPERATORS = {And: " & ", Or: " | ", Implies: " => ", Iff: " <=> ", Xor: " <~> "}


def tptp_problem(argument: Argument) -> str:
    encoding = encode(argument)
    writer = _Writer(encoding)
    # TPTP is ASCII throughout, comments included.
    lines = [f"% {symbol} is {json.dumps(name)}" for symbol, name in encoding.names()]
    for number, premise in enumerate(argument.premises, start=1):
        lines.append(f"fof(premise_{number}, axiom, {writer.formula(premise, ())}).")
    lines.append(f"fof(conclusion, conjecture, {writer.formula(argument.conclusion, ())}).")
    return "\n".join(lines)


class _Writer:
    def __init__(self, encoding: Encoding) -> None:
        self._predicates = {key: f"p{index}" for index, key in enumerate(encoding.predicates)}
        self._functions = {key: f"f{index}" for index, key in enumerate(encoding.functions)}
        self._constants = {name: f"c{index}" for index, name in enumerate(encoding.constants)}

    def formula(self, formula: Formula, bound: tuple[str, ...]) -> str:
        match formula:
            case Atom(predicate=name, args=args):
                terms = ", ".join(self._term(term, bound) for term in args)
                return self._predicates[name, len(args)] + (f"({terms})" if args else "")
            case Equals(terms=(left, right)):
                return f"({self._term(left, bound)} = {self._term(right, bound)})"
            case Not(operand=operand):
                return f"~ {self.formula(operand, bound)}"
            case Quantified(quantifier=quantifier, variable=variable, formula=body):
                symbol, bound = "!" if quantifier == "forall" else "?", (*bound, variable)
                return f"({symbol} [X{bound.index(variable)}] : {self.formula(body, bound)})"
        parts = (self.formula(part, bound) for part in subformulas(formula))
        return f"({_OPERATORS[type(formula)].join(parts)})"

    def _term(self, term: Term, bound: tuple[str, ...]) -> str:
        if isinstance(term, Function):
            terms = ", ".join(self._term(each, bound) for each in term.args)
            return f"{self._functions[term.function, len(term.args)]}({terms})"
        if isinstance(term, Const):
            return self._constants[term.const]
        return f"X{bound.index(term.var)}" if term.var in bound else self._constants[term.var]
