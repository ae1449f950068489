"""Turns the parse tree of one formula into JSONFOL.

Several variables may be written as `∀x∀y`, `∀x,y`, `∀x y`, `∀xy` or `(∀x)(∀y)`. Without a dot, a
quantifier covers only the next operand, so the last `x` of `∀x F(x) → G(x)` is free.

A colon, a comma or `such that` counts as a dot. Textbooks let a dot reach to the closing bracket,
and NLTK does not. So the first of these rules that applies settles all the dots of a formula:

1. The dot reaches to the closing bracket, if that binds more variables: `∀x. F(x) → G(x)` is
   `∀x (F(x) → G(x))`.
2. It covers the bracket that follows it: `exists x. (F(x)) -> P` is `(∃x F(x)) → P`.
3. It covers the next operand, if only `∧` or `∨` follows and both readings mean the same:
   `∃x. F(x) ∧ P` is `(∃x F(x)) ∧ P`.
4. Otherwise the formula is ambiguous, which is a fault: `∃x. F(x) → P`.
"""

from __future__ import annotations

import re
from collections.abc import Container
from functools import cached_property
from itertools import count, groupby
from typing import TYPE_CHECKING

from proofmill.studies.logic.fol import jsonfol as fol
from proofmill.studies.logic.fol.notation.grammar import (
    QUOTES,
    Unreadable,
    expected,
    name_in,
    parse,
)
from proofmill.studies.logic.fol.notation.names import OPERATOR_LIKE, VARIABLE_LIKE, juxtaposed

if TYPE_CHECKING:
    from lark import ParseTree, Token

Predicates = Container[fol.Symbol]

_BINARY = ("formula", "implication", "disjunction", "conjunction")


def build(text: str, predicates: Predicates) -> fol.Formula:
    """Parses `text`, and decides the scope of each quantifier that a dot follows.

    In textbooks the scope runs to the closing bracket, and in NLTK only over the next operand.
    The variables tell which is meant, or else a bracket right after the dot does.
    """
    tree = parse(text)
    wide = _Builder(text, tree, predicates)
    if not wide.has_wide_scope:
        return wide.formula
    tight = _Builder(text, parse(text, tight_dots=True), predicates)
    if wide.unbound < tight.unbound:
        return wide.formula
    if wide.unclear_dots:
        message = "it is unclear how far this quantifier reaches; put its formula in brackets"
        raise Unreadable(wide.unclear_dots[0].start_pos, message)
    return tight.formula


class _Builder:
    """Builds the formula of one parse tree, and records the evidence on the scope of dots."""

    def __init__(self, text: str, tree: ParseTree, predicates: Predicates) -> None:
        self._text = text
        self._predicates = predicates
        self._tree = tree
        self._bound: list[str] = []
        self.unbound = 0  # occurrences of names that no quantifier binds
        self.has_wide_scope = False  # whether some dot reaches over a connective
        self.unclear_dots: list[Token] = []
        self.formula = self._formula(tree, 1, None)

    def _formula(self, tree: ParseTree, depth: int, outer: str | None) -> fol.Formula:
        """`outer` is the connective that the tree stands under, with no bracket between."""
        while tree.data == "group":
            [tree], outer = _trees(tree), None
        if depth > fol.MAX_DEPTH:
            raise Unreadable(0, fol.TOO_DEEP)
        parts, tokens = _trees(tree), _tokens(tree)
        match tree.data:
            case "application":
                return self._atom(tree, depth)
            case "equation":
                is_truth = _tokens(parts[1])[0].lower() in ("true", "false")
                if any(map(self._is_atom, parts)) or (is_truth and _trees(parts[0])):
                    # The sides of `Owl(pim) = True` are formulas, not terms.
                    raise expected("a connective or the end", self._text, tokens[0].start_pos)
                left, right = (self._term(part, depth + 1) for part in parts)
                equation = fol.Equals(terms=(left, right))
                return equation if tokens[0].type == "EQUALS" else fol.Not(operand=equation)
            case "truth":
                true = fol.Quantified(quantifier="forall", variable="x", formula=_equal("x", "x"))
                return true if tokens[0].type == "TRUE" else fol.Not(operand=true)
            case "negation":
                return fol.Not(operand=self._formula(parts[0], depth + 1, "negation"))
            case "quantified" | "dotted":
                return self._quantified(tree, depth, outer)
        inner = "negation" if outer == "negation" else tree.data
        return _joined(tree, [self._formula(part, depth + 1, inner) for part in parts])

    def _note_scope(self, dot: Token, body: ParseTree, outer: str | None) -> None:
        if body.data not in _BINARY:
            return
        self.has_wide_scope = True
        first = body
        while first.data in (*_BINARY, "quantified", "negation"):
            first = _trees(first)[-1 if first.data == "quantified" else 0]
        # A quantifier can be moved over ∧ and ∨ with no change of meaning.
        is_harmless = outer != "negation" and (
            body.data == "conjunction"
            or ({token.type for token in _tokens(body)} == {"OR"} and outer != "conjunction")
        )
        if first.data != "group" and not is_harmless:
            self.unclear_dots.append(dot)

    def _quantified(self, tree: ParseTree, depth: int, outer: str | None) -> fol.Formula:
        binder, body = _trees(tree)
        if tree.data == "dotted":
            self._note_scope(_tokens(tree)[0], body, outer)
        quantifier, *written = _tokens(binder)
        variables = [name for token in written for name in self._variables(quantifier, token)]
        self._bound += variables
        formula = self._formula(body, depth + len(variables), outer)
        del self._bound[-len(variables) :]
        if quantifier.type == "UNIQUE":
            # Unlike the usual expansion, this one has the formula once, so nesting cannot blow up.
            only = self._unused_variable
            exactly = fol.Iff(operands=(formula, _equal(variables[0], only)))
            formula = fol.Quantified(quantifier="forall", variable=variables[0], formula=exactly)
            variables = [only]
        for variable in reversed(variables):
            formula = fol.Quantified(
                quantifier="forall" if quantifier.type == "FORALL" else "exists",
                variable=variable,
                formula=formula,
            )
        return fol.Not(operand=formula) if quantifier.type == "NONE" else formula

    def _variables(self, quantifier: Token, token: Token) -> list[str]:
        if token.startswith(QUOTES):
            return [name_in(token)]
        name = token.lstrip(",").strip()
        if name in self._names or VARIABLE_LIKE.fullmatch(name):
            return [name]
        if quantifier[0].isalpha():  # It is English, such as "All owls (mostly)".
            raise expected("a connective or the end", self._text, token.start_pos)
        letters = re.findall(r"[a-z]\d?", name)
        is_run = "".join(letters) == name and quantifier.type != "UNIQUE"
        if is_run and all(each in self._names or VARIABLE_LIKE.match(each) for each in letters):
            return letters  # ∀xy
        return [name]

    def _atom(self, tree: ParseTree, depth: int) -> fol.Atom:
        [name], parts = _tokens(tree), _trees(tree)
        # `And(P(a), Q(a))` and `∀x:Owl (Hoots(x))` hold formulas, which only look like terms.
        if OPERATOR_LIKE.fullmatch(name) or not self._text.startswith("(", name.end_pos):
            for part in filter(_trees, parts):
                opening = self._text.index("(", _tokens(part)[0].end_pos)
                raise expected("',' or ')'", self._text, opening)
        if not parts and juxtaposed(name).intersection(self._bound) - self._names:
            message = f"write the terms of {name} in brackets: {name[0]}({', '.join(name[1:])})"
            raise Unreadable(name.start_pos, message)
        args = tuple(self._term(part, depth + 1) for part in parts)
        return fol.Atom(predicate=name_in(name), args=args)

    def _term(self, tree: ParseTree, depth: int) -> fol.Term:
        if depth > fol.MAX_DEPTH:
            raise Unreadable(0, fol.TOO_DEEP)
        [token], parts = _tokens(tree), _trees(tree)
        name = name_in(token)
        if self._is_atom(tree):
            raise expected("',' or ')'", self._text, self._text.index("(", token.end_pos))
        if parts:
            return fol.Function(function=name, args=tuple(self._term(p, depth + 1) for p in parts))
        self.unbound += name not in self._bound
        is_variable = token in self._bound or VARIABLE_LIKE.fullmatch(token)
        if tree.data == "variable" or (is_variable and not token.startswith(QUOTES)):
            return fol.Var(var=name)
        return fol.Const(const=name)

    def _is_atom(self, term: ParseTree) -> bool:
        """Whether this applies a predicate, as the inner part of `Famous(Owl(pim))` does."""
        symbol = fol.Symbol("predicate", name_in(_tokens(term)[0]), len(_trees(term)))
        return symbol.arity > 0 and symbol in self._predicates

    @cached_property
    def _names(self) -> set[str]:
        """The names that the formula uses, beside those right after a quantifier."""
        tokens = (t for tree in self._tree.iter_subtrees() for t in _tokens(tree))
        return {name_in(token) for token in tokens if token.type == "NAME"}

    @cached_property
    def _unused_variable(self) -> str:
        taken = self._names | set(re.findall(r"u\d+", self._text))
        return next(name for number in count(1) if (name := f"u{number}") not in taken)


def _equal(one: str, other: str) -> fol.Equals:
    return fol.Equals(terms=(fol.Var(var=one), fol.Var(var=other)))


def _joined(tree: ParseTree, parts: list[fol.Formula]) -> fol.Formula:
    if tree.data == "conjunction":
        return fol.And(operands=tuple(parts))
    if tree.data == "implication":
        return fol.Implies(antecedent=parts[0], consequent=parts[1])
    left, *rest = parts
    kinds = [token.type for token in _tokens(tree)] or ["IFF"] * len(rest)
    for kind, run in groupby(zip(kinds, rest, strict=True), lambda pair: pair[0]):
        if kind == "OR":
            left = fol.Or(operands=(left, *(right for _, right in run)))
        else:
            for _, right in run:
                left = (fol.Xor if kind == "XOR" else fol.Iff)(operands=(left, right))
    return left


def _trees(tree: ParseTree) -> list[ParseTree]:
    return [child for child in tree.children if not isinstance(child, str)]


def _tokens(tree: ParseTree) -> list[Token]:
    return [child for child in tree.children if isinstance(child, str)]
