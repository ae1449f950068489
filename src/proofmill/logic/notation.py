"""Formulas as people write them, in FOLIO's notation: ∀x (F(x) → G(x)).

`¬` and quantifiers bind tightest, then `∧`, then `∨` and `⊕`, then `→` (to the right), then `↔`.
A bare name is a variable where a quantifier binds it, and a constant elsewhere. Two additions let
every formula be written: a name in double quotes is a constant, and one after `?` a variable.
"""

import json
import re
from typing import NoReturn

from proofmill.logic.jsonfol import (
    MAX_DEPTH,
    And,
    Atom,
    Const,
    Equals,
    Formula,
    Iff,
    Implies,
    Malformed,
    Not,
    Or,
    Quantified,
    Term,
    Var,
    Xor,
    subformulas,
)

MAX_CHARACTERS = 20_000

_BARE_NAME = re.compile(r"\w[\w\u0300-\u036f.’'-]*")
_TOKEN = re.compile(rf'{_BARE_NAME.pattern}|"(?:[^"\\]|\\.)*+"?|\S')
_SYMBOLS = {And: "∧", Or: "∨", Xor: "⊕", Implies: "→", Iff: "↔"}
_STRENGTH = {"↔": 1, "⟷": 1, "→": 2, "∨": 3, "⊕": 3, "∧": 4}
_TOO_DEEP = f"nested over {MAX_DEPTH} deep; flatten the formula"


def show(formula: Formula) -> str:
    """The formula with brackets round every inner connective, so that no precedence is needed."""
    return _show(formula, frozenset())


def show_name(name: str) -> str:
    return name if _BARE_NAME.fullmatch(name) else _quote(name)


def _quote(name: str) -> str:
    escaped = (c if c.isprintable() and c not in '"\\' else json.dumps(c)[1:-1] for c in name)
    return f'"{"".join(escaped)}"'


def _show(formula: Formula, bound: frozenset[str]) -> str:
    match formula:
        case Atom(predicate=predicate, args=args):
            terms = ", ".join(_show_term(term, bound) for term in args)
            return show_name(predicate) + (f"({terms})" if args else "")
        case Equals(terms=(left, right)):
            return f"{_show_term(left, bound)} = {_show_term(right, bound)}"
        case Not(operand=operand):
            return "¬" + _show_tightly(operand, bound)
        case Quantified(quantifier=quantifier, variable=variable, formula=body):
            symbol = "∀" if quantifier == "forall" else "∃"
            return f"{symbol}{show_name(variable)} {_show_tightly(body, bound | {variable})}"
    parts = (
        _show(part, bound) if isinstance(part, Equals) else _show_tightly(part, bound)
        for part in subformulas(formula)
    )
    return f" {_SYMBOLS[type(formula)]} ".join(parts)


def _show_tightly(formula: Formula, bound: frozenset[str]) -> str:
    text = _show(formula, bound)
    return text if isinstance(formula, Atom | Not | Quantified) else f"({text})"


def _show_term(term: Term, bound: frozenset[str]) -> str:
    if isinstance(term, Const):
        return _quote(term.const) if term.const in bound else show_name(term.const)
    is_plain = term.var in bound and _BARE_NAME.fullmatch(term.var)
    return term.var if is_plain else f"?{show_name(term.var)}"


def read_formula(text: str) -> Formula:
    """The formula that the text spells, or `Malformed` with the column of the fault."""
    if len(text) > MAX_CHARACTERS:
        raise Malformed("", f"the formula has over {MAX_CHARACTERS:,} characters; shorten it")
    formula = _Reader(text).whole()
    # A flat chain such as A ⊕ B ⊕ C nests too, so the depth is measured on the result.
    level = [formula]
    for _ in range(MAX_DEPTH - 1):
        level = [part for outer in level for part in subformulas(outer)]
    if level:
        raise Malformed("column 1", _TOO_DEEP)
    return formula


class _Reader:
    def __init__(self, text: str) -> None:
        tokens = [(match[0], match.start() + 1) for match in _TOKEN.finditer(text)]
        self._unread = [("", len(text) + 1), *reversed(tokens)]
        self._bound: list[str] = []

    def whole(self) -> Formula:
        formula = self._formula(weakest=1, nesting=0)
        if self._peek():
            self._expected("a connective or the end")
        return formula

    def _formula(self, weakest: int, nesting: int) -> Formula:
        left = self._operand(nesting)
        while (strength := _STRENGTH.get(symbol := self._peek(), 0)) >= weakest:
            rest = []
            while self._take(symbol):
                rest.append(self._formula(strength + (symbol != "→"), nesting + 1))
            left = _join(symbol, left, rest)
        return left

    def _operand(self, nesting: int) -> Formula:
        if nesting > 2 * MAX_DEPTH:  # a level may cost both a connective and a bracket
            self._fail(_TOO_DEEP)
        if self._take("¬"):
            return Not(operand=self._operand(nesting + 1))
        if (universal := self._take("∀")) or self._take("∃"):
            self._bound.append(self._name("a variable"))
            body = self._operand(nesting + 1)
            return Quantified(
                quantifier="forall" if universal else "exists",
                variable=self._bound.pop(),
                formula=body,
            )
        if self._take("("):
            inner = self._formula(1, nesting + 1)
            if not self._take(")"):
                self._expected("a connective or ')'")
            return inner
        if self._peek() == "?" or (self._peek() and self._peek(1) in ("=", "≠")):
            return self._equation()
        return self._atom()

    def _equation(self) -> Formula:
        left = self._term()
        if self._take("≠"):
            return Not(operand=Equals(terms=(left, self._term())))
        if not self._take("="):
            self._expected("'='")
        return Equals(terms=(left, self._term()))

    def _atom(self) -> Atom:
        predicate, args = self._name("a formula"), []
        if self._take("(") and not self._take(")"):
            args.append(self._term())
            while not self._take(")"):
                if not self._take(","):
                    self._expected("',' or ')'")
                args.append(self._term())
        return Atom(predicate=predicate, args=tuple(args))

    def _term(self) -> Term:
        is_variable = self._take("?") or (
            self._peek() in self._bound and not self._peek().startswith('"')
        )
        name = self._name("a name")
        return Var(var=name) if is_variable else Const(const=name)

    def _name(self, wanted: str) -> str:
        name = self._peek()
        if name.startswith('"'):
            try:
                name = json.loads(name).encode().decode()  # refuses lone surrogates
            except ValueError:
                self._expected("a quoted name, written as a JSON string")
        elif not _BARE_NAME.fullmatch(name):
            name = ""
        if not name:
            self._expected(wanted)
        self._unread.pop()
        return name

    def _peek(self, ahead: int = 0) -> str:
        return self._unread[-1 - ahead][0]

    def _take(self, token: str) -> bool:
        if found := self._peek() == token:
            self._unread.pop()
        return found

    def _expected(self, wanted: str) -> NoReturn:
        found = repr(self._peek()[:40]) if self._peek() else "the end"
        self._fail(f"expected {wanted}, found {found}")

    def _fail(self, message: str) -> NoReturn:
        raise Malformed(f"column {self._unread[-1][1]}", message)


def _join(symbol: str, left: Formula, rest: list[Formula]) -> Formula:
    match symbol:
        case "∧":
            return And(operands=(left, *rest))
        case "∨":
            return Or(operands=(left, *rest))
        case "→":
            return Implies(antecedent=left, consequent=rest[0])
    for right in rest:
        left = (Xor if symbol == "⊕" else Iff)(operands=(left, right))
    return left
