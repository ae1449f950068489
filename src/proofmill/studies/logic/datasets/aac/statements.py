"""The few shapes of formula that argument schemes are made of, and a short notation for them.

all F & H > G     whatever is F and H is G
some H & ~G       something is H and not G
a ~(F | G)        the individual `a` is neither F nor G
"""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

from proofmill.studies.logic.fol.jsonfol import Argument


@dataclass(frozen=True)
class Term:
    """A one-place predicate or its negation."""

    letter: str
    negated: bool = False


@dataclass(frozen=True)
class Group:
    """Properties joined by "and" or by "or"."""

    connective: Literal["and", "or"]
    parts: tuple["Property", ...]
    negated: bool = False


Property = Term | Group


@dataclass(frozen=True)
class Statement:
    """A claim about everything that meets a condition, about something, or about an individual."""

    about: str  # "all", "some" or an individual's letter
    claim: Property
    condition: Property | None = None

    @property
    def individual(self) -> str | None:
        return None if self.about in ("all", "some") else self.about

    @property
    def letters(self) -> list[str]:
        """The predicates, in the order in which they are written."""
        return [*_letters(self.condition), *_letters(self.claim)]

    def substituted(self, terms: Mapping[str, Term]) -> "Statement":
        condition = self.condition and _substituted(self.condition, terms)
        return Statement(self.about, _substituted(self.claim, terms), condition)

    def flipped(self, letter: str) -> "Statement":
        return self.substituted({letter: Term(letter, negated=True)})


def read_statement(text: str) -> Statement:
    """Raises `ValueError` for anything outside the notation."""
    about, _, body = text.strip().partition(" ")
    try:
        tree = ast.parse(body.strip(), mode="eval").body
    except SyntaxError as error:
        raise ValueError(text) from error
    match tree:
        case ast.Compare(condition, [ast.Gt()], [claim]):
            return Statement(about, _property(claim), _property(condition))
    return Statement(about, _property(tree))


def gold_formulas(
    premises: Sequence[Statement], conclusion: Statement, names: Mapping[str, str]
) -> str:
    """The argument as JSONFOL text, with `names` in place of the letters."""
    argument = {
        "premises": [_jsonfol(premise, names) for premise in premises],
        "conclusion": _jsonfol(conclusion, names),
    }
    return Argument.model_validate(argument).to_json()


def follows(premises: Sequence[Statement], conclusion: Statement) -> bool:
    """Whether the argument is valid. With one-place predicates a truth table decides that."""
    letters = sorted({letter for each in (*premises, conclusion) for letter in each.letters})
    possible = [
        dict(zip(letters, values, strict=True))
        for values in product((True, False), repeat=len(letters))
    ]
    denial_about = {"all": "some", "some": "all"}.get(conclusion.about, conclusion.about)
    demands = [(each.about, each, True) for each in premises] + [(denial_about, conclusion, False)]
    witnesses: dict[str | int, list[tuple[Statement, bool]]] = {}
    for number, (about, statement, value) in enumerate(demands):
        if about == "all":
            possible = [row for row in possible if _holds(statement, row) == value]
        else:
            witnesses.setdefault(number if about == "some" else about, []).append(
                (statement, value)
            )
    has_countermodel = bool(possible) and all(
        any(all(_holds(each, row) == value for each, value in wanted) for row in possible)
        for wanted in witnesses.values()
    )
    return not has_countermodel


def _property(node: ast.expr) -> Property:
    match node:
        case ast.Name(letter):
            return Term(letter)
        case ast.UnaryOp(ast.Invert(), operand):
            inner = _property(operand)
            return replace(inner, negated=not inner.negated)
        case ast.BinOp(left, ast.BitAnd() | ast.BitOr() as operator, right):
            connective: Literal["and", "or"] = "and" if isinstance(operator, ast.BitAnd) else "or"
            first = _property(left)
            if isinstance(first, Group) and first.connective == connective and not first.negated:
                return Group(connective, (*first.parts, _property(right)))
            return Group(connective, (first, _property(right)))
    raise ValueError(ast.unparse(node))


def _letters(prop: Property | None) -> Iterator[str]:
    if isinstance(prop, Term):
        yield prop.letter
    elif prop:
        for part in prop.parts:
            yield from _letters(part)


def _substituted(prop: Property, terms: Mapping[str, Term]) -> Property:
    if isinstance(prop, Group):
        return replace(prop, parts=tuple(_substituted(part, terms) for part in prop.parts))
    term = terms.get(prop.letter, Term(prop.letter))
    return Term(term.letter, term.negated != prop.negated)


def _holds(statement: Statement, row: Mapping[str, bool]) -> bool:
    def value(prop: Property) -> bool:
        if isinstance(prop, Term):
            return row[prop.letter] != prop.negated
        combine = all if prop.connective == "and" else any
        return combine(map(value, prop.parts)) != prop.negated

    exempt = statement.condition is not None and not value(statement.condition)
    return exempt or value(statement.claim)


def _jsonfol(statement: Statement, names: Mapping[str, str]) -> object:
    subject = {"const": names[statement.individual]} if statement.individual else {"var": "x"}

    def formula(prop: Property) -> object:
        plain: object = (
            {"predicate": names[prop.letter], "args": [subject]}
            if isinstance(prop, Term)
            else {prop.connective: [formula(part) for part in prop.parts]}
        )
        return {"not": plain} if prop.negated else plain

    body = formula(statement.claim)
    if statement.condition:
        body = {"if": formula(statement.condition), "then": body}
    if statement.individual:
        return body
    quantifier = "forall" if statement.about == "all" else "exists"
    return {"quantifier": quantifier, "variable": "x", "formula": body}
