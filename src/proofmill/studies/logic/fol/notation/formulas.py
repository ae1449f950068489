"""Reads a formula in any common notation, and writes one in FOLIO's: ∀x (F(x) → G(x)).

A name may hold the characters `_ - . ' ・`, or any character if it is in double quotes. It is a
variable where a quantifier binds it. An unbound letter from `u` to `z` or `X` to `Z`, with at most
one digit, is a free variable. Any other name is a constant. So that every formula can be written, a
name in quotes is never a variable, and one after `?` always is.
"""

import json
import re
from typing import NamedTuple

from proofmill.reading.patterns import regex
from proofmill.studies.logic.fol import jsonfol as fol
from proofmill.studies.logic.fol.notation.building import Predicates, build
from proofmill.studies.logic.fol.notation.grammar import Unreadable
from proofmill.studies.logic.fol.notation.markup import plain
from proofmill.studies.logic.fol.notation.names import OPERATOR_LIKE, VARIABLE_LIKE, juxtaposed

MAX_CHARACTERS = 20_000
"""Characters in one formula."""

_BARE_NAME = regex(r"\w(?:[\w\u0300-\u036f’'-]|[.・]\w)*+")
_BARE_VARIABLE = regex(r"\w++[’']*+")
_RESERVED = regex("not|true|false", re.I)
_SYMBOLS = {fol.And: "∧", fol.Or: "∨", fol.Xor: "⊕", fol.Implies: "→", fol.Iff: "↔"}


def read_formula(text: str, predicates: Predicates = ()) -> fol.Formula:
    """Returns the formula that `text` spells, or raises `Malformed` with the column of the fault.

    It is a fault to use one of `predicates` as a function.
    """
    if len(text) > MAX_CHARACTERS:
        raise fol.Malformed("", f"the formula has over {MAX_CHARACTERS:,} characters; shorten it")
    formula = build(plain(text), predicates)
    # A flat chain such as A ⊕ B ⊕ C nests too, so the depth is measured on the result.
    level: list[fol.Node] = [formula]
    for _ in range(fol.MAX_DEPTH - 1):
        level = [child for node in level for child in fol.children(node)]
    if not all(isinstance(node, fol.Var | fol.Const) for node in level):
        raise Unreadable(0, fol.TOO_DEEP)
    return formula


def show(formula: fol.Formula) -> str:
    """Writes brackets round every inner connective, so that no rule of precedence is needed."""
    return _Printer(is_part=False).write(formula)


def show_part(formula: fol.Formula) -> str:
    """Like `show`, for part of a sentence. A constant `x` stands for a variable, so is unquoted."""
    return _Printer(is_part=True).write(formula)


def show_name(name: str) -> str:
    is_bare = _BARE_NAME.fullmatch(name) and not _RESERVED.fullmatch(name) and plain(name) == name
    return name if is_bare else _quote(name)


def _quote(name: str) -> str:
    escaped = (c if c.isprintable() and c not in '"\\' else json.dumps(c)[1:-1] for c in name)
    return f'"{"".join(escaped)}"'


class _Printer(NamedTuple):
    """Writes formulas, and quotes each name that `read_formula` would otherwise misread."""

    is_part: bool
    bound: frozenset[str] = frozenset()

    def write(self, node: fol.Node) -> str:
        match node:
            case fol.Var():
                name = show_name(node.var)
                return name if node.var in self.bound and name == node.var else f"?{name}"
            case fol.Const(const=name):
                looks_free = VARIABLE_LIKE.fullmatch(name) and not self.is_part
                return _quote(name) if looks_free or name in self.bound else show_name(name)
            case fol.Atom(predicate=name, args=()):
                return _quote(name) if juxtaposed(name) & self.bound else show_name(name)
            case fol.Atom(predicate=name) | fol.Function(function=name):
                is_operator = OPERATOR_LIKE.fullmatch(name) and any(map(fol.children, node.args))
                head = _quote(name) if is_operator else show_name(name)
                return f"{head}({', '.join(map(self.write, node.args))})"
            case fol.Equals():
                return " = ".join(map(self.write, node.terms))
            case fol.Not():
                return "¬" + self._operand(node.operand)
            case fol.Quantified():
                return self._quantified(node)
        parts = (
            self.write(part) if isinstance(part, fol.Equals) else self._operand(part)
            for part in fol.children(node)
        )
        return f" {_SYMBOLS[type(node)]} ".join(parts)

    def _quantified(self, formula: fol.Quantified) -> str:
        variable, body = formula.variable, formula.formula
        text = _Printer(self.is_part, self.bound | {variable})._operand(body)
        first = body.predicate if isinstance(body, fol.Atom) else ""
        if VARIABLE_LIKE.fullmatch(first) or "." in first:
            text = f"({text})"  # It would pass for a second variable.
        # A name that the body does not use would pass for a run of variables, as in ∀xy.
        is_used = len(variable) == 1 or variable in _BARE_NAME.findall(text)
        is_bare = is_used and _BARE_VARIABLE.fullmatch(variable)
        symbol = "∀" if formula.quantifier == "forall" else "∃"
        return f"{symbol}{show_name(variable) if is_bare else _quote(variable)} {text}"

    def _operand(self, formula: fol.Node) -> str:
        text = self.write(formula)
        return text if isinstance(formula, fol.Atom | fol.Not | fol.Quantified) else f"({text})"
