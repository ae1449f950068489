"""Formulas as people write them. Many notations are read, and FOLIO's is shown: ∀x (F(x) → G(x)).

Two additions let every formula be written: a name in double quotes is never a variable, and one
after `?` always is.
"""

import json
import re
from typing import NamedTuple

from proofmill.studies.logic.fol.jsonfol import (
    MAX_DEPTH,
    And,
    Atom,
    Const,
    Equals,
    Formula,
    Function,
    Iff,
    Implies,
    Malformed,
    Not,
    Or,
    Quantified,
    Term,
    Xor,
    subformulas,
    terms_of,
)
from proofmill.studies.logic.fol.notation.building import (
    OPERATOR_LIKE,
    VARIABLE_LIKE,
    Predicates,
    build,
    juxtaposed,
)
from proofmill.studies.logic.fol.notation.grammar import TOO_DEEP, Unreadable
from proofmill.studies.logic.fol.notation.markup import plain

MAX_CHARACTERS = 20_000

_BARE_NAME = re.compile(r"\w(?:[\w\u0300-\u036f’'-]|\.\w)*+")
_BARE_VARIABLE = re.compile(r"\w++[’']*+")
_RESERVED = re.compile("not|true|false", re.I)
_SYMBOLS = {And: "∧", Or: "∨", Xor: "⊕", Implies: "→", Iff: "↔"}


def read_formula(text: str, predicates: Predicates = ()) -> Formula:
    """The formula that the text spells, or `Malformed` with the column of the fault.

    It is a fault to use one of `predicates` as a function.
    """
    if len(text) > MAX_CHARACTERS:
        raise Malformed("", f"the formula has over {MAX_CHARACTERS:,} characters; shorten it")
    formula = build(plain(text), predicates)
    # A flat chain such as A ⊕ B ⊕ C nests too, so the depth is measured on the result.
    formulas, terms = [formula], list[Term]()
    for _ in range(MAX_DEPTH - 1):
        nodes: list[Formula | Term] = [*formulas, *terms]
        terms = [term for outer in nodes for term in terms_of(outer)]
        formulas = [part for outer in formulas for part in subformulas(outer)]
        if not formulas and not terms:
            break
    if formulas or any(map(terms_of, terms)):
        raise Unreadable(0, TOO_DEEP)
    return formula


def show(formula: Formula) -> str:
    """The formula with brackets round every inner connective, so that no precedence is needed."""
    return _Writer(is_part=False).formula(formula)


def show_part(formula: Formula) -> str:
    """As `show`, but a constant `x` stays bare: it stands for a variable of the whole sentence."""
    return _Writer(is_part=True).formula(formula)


def show_name(name: str) -> str:
    is_bare = _BARE_NAME.fullmatch(name) and not _RESERVED.fullmatch(name) and plain(name) == name
    return name if is_bare else _quote(name)


def _quote(name: str) -> str:
    escaped = (c if c.isprintable() and c not in '"\\' else json.dumps(c)[1:-1] for c in name)
    return f'"{"".join(escaped)}"'


class _Writer(NamedTuple):
    is_part: bool
    bound: frozenset[str] = frozenset()

    def formula(self, formula: Formula) -> str:
        match formula:
            case Atom(predicate=predicate, args=()) if juxtaposed(predicate) & self.bound:
                return _quote(predicate)
            case Atom(predicate=predicate, args=args):
                return self._applied(predicate, args)
            case Equals(terms=(left, right)):
                return f"{self._term(left)} = {self._term(right)}"
            case Not(operand=operand):
                return "¬" + self._operand(operand)
            case Quantified():
                return self._quantified(formula)
        parts = (
            self.formula(part) if isinstance(part, Equals) else self._operand(part)
            for part in subformulas(formula)
        )
        return f" {_SYMBOLS[type(formula)]} ".join(parts)

    def _quantified(self, formula: Quantified) -> str:
        variable, body = formula.variable, formula.formula
        text = _Writer(self.is_part, self.bound | {variable})._operand(body)
        first = body.predicate if isinstance(body, Atom) else ""
        if VARIABLE_LIKE.fullmatch(first) or "." in first:
            text = f"({text})"  # It would pass for a second variable.
        # A name that the body does not use would pass for a run of variables, as in ∀xy.
        is_used = len(variable) == 1 or variable in _BARE_NAME.findall(text)
        is_bare = is_used and _BARE_VARIABLE.fullmatch(variable)
        symbol = "∀" if formula.quantifier == "forall" else "∃"
        return f"{symbol}{show_name(variable) if is_bare else _quote(variable)} {text}"

    def _operand(self, formula: Formula) -> str:
        text = self.formula(formula)
        return text if isinstance(formula, Atom | Not | Quantified) else f"({text})"

    def _applied(self, name: str, args: tuple[Term, ...]) -> str:
        is_taken = OPERATOR_LIKE.fullmatch(name) and any(map(terms_of, args))
        written = _quote(name) if is_taken else show_name(name)
        return written + (f"({', '.join(map(self._term, args))})" if args else "")

    def _term(self, term: Term) -> str:
        if isinstance(term, Function):
            return self._applied(term.function, term.args)
        if isinstance(term, Const):
            looks_free = VARIABLE_LIKE.fullmatch(term.const) and not self.is_part
            is_taken = looks_free or term.const in self.bound
            return _quote(term.const) if is_taken else show_name(term.const)
        name = show_name(term.var)
        return name if term.var in self.bound and name == term.var else f"?{name}"
