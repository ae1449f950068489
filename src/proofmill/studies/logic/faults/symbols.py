"""From JSONFOL to trees and back: the numbering of an answer's names and of the gold ones."""

from collections.abc import Iterator
from typing import NamedTuple

from proofmill.studies.logic.faults.trees import QUANTIFIERS, Tree, folded_terms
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
    Var,
    Xor,
    subformulas,
    terms_of,
)

MAX_PREMISES = 30
MAX_PARTS = 60  # subformulas of one sentence
MAX_TERMS = 4  # arguments of one symbol, and quantifiers inside one another
MAX_TERM_SYMBOLS = 20  # in the terms of one atom or equation

_OPS = {Not: "not", And: "and", Or: "or", Implies: "if", Iff: "iff", Xor: "xor"}
_VARIABLES = "xyzuv"


class Symbol(NamedTuple):
    name: str
    arity: int | None  # None for a constant
    is_function: bool = False

    @property
    def kind(self) -> tuple[int | None, bool]:
        """Only a symbol of the same kind can stand for this one."""
        return self.arity, self.is_function


class Numbered(NamedTuple):
    """An argument, with its symbols by number."""

    premises: tuple[Tree, ...]
    conclusion: Tree
    symbols: dict[int, Symbol]


def is_small(argument: Argument) -> bool:
    """Whether the argument is within the bounds of the search."""
    return len(argument.premises) <= MAX_PREMISES and all(
        len(list(_walk(sentence))) <= MAX_PARTS and _is_shallow(sentence, 0)
        for sentence in (*argument.premises, argument.conclusion)
    )


def numbered(answer: Argument, gold: Argument) -> tuple[Numbered, Numbered]:
    """Both arguments, with no number in common. Numbers follow the order of appearance."""
    target = _Numbering(gold, first=0, fold=False).argument()
    is_monadic = all(symbol.arity in (None, 1) for symbol in target.symbols.values())
    return _Numbering(answer, first=len(target.symbols), fold=is_monadic).argument(), target


def to_formula(tree: Tree, names: dict[int, str], depth: int = 0) -> Formula:
    """`depth` quantifiers lie outside the tree. Their variables are written as plain names."""

    def term(symbol: int, args: list[Term]) -> Term:
        if args:
            return Function(function=names[symbol], args=tuple(args))
        if symbol >= 0:
            return Const(const=names[symbol])
        name = _VARIABLES[~symbol]
        return Const(const=name) if ~symbol < depth else Var(var=name)

    def formula(tree: Tree, level: int) -> Formula:
        op, terms = tree.op, folded_terms(tree, term)
        parts = tuple(formula(part, level + (op in QUANTIFIERS)) for part in tree.parts)
        match op:
            case "atom":
                return Atom(predicate=names[tree.symbols[0]], args=tuple(terms))
            case "equals":
                return Equals(terms=(terms[0], terms[1]))
            case "not":
                return Not(operand=parts[0])
            case "and" | "or":
                return And(operands=parts) if op == "and" else Or(operands=parts)
            case "if":
                return Implies(antecedent=parts[0], consequent=parts[1])
            case "iff" | "xor":
                return (Iff if op == "iff" else Xor)(operands=(parts[0], parts[1]))
        return Quantified(
            quantifier="forall" if op == "forall" else "exists",
            variable=_VARIABLES[level],
            formula=parts[0],
        )

    return formula(tree, depth)


class _Numbering:
    """With `fold`, a relation to a fixed individual is one property: `likes(_, ann)`."""

    def __init__(self, argument: Argument, *, first: int, fold: bool) -> None:
        self._sentences = (*argument.premises, argument.conclusion)
        self._first = first
        self._fold = fold
        self._numbers: dict[Symbol, int] = {}
        self._subject_at = {
            (atom.predicate, _name(other)): position
            for sentence in self._sentences
            for atom in _walk(sentence)
            if isinstance(atom, Atom)
            for position in _variable_positions(atom)
            for other in atom.args
            if isinstance(other, Const)
        }

    def argument(self) -> Numbered:
        *premises, conclusion = (self._tree(sentence, {}, 0) for sentence in self._sentences)
        symbols = {number: symbol for symbol, number in self._numbers.items()}
        return Numbered(tuple(premises), conclusion, symbols)

    def _tree(self, formula: Formula, bound: dict[str, int], depth: int) -> Tree:
        match formula:
            case Atom():
                name, args = self._folded(formula)
                return self._leaf("atom", (self._number(Symbol(name, len(args))),), args, bound)
            case Equals(terms=terms):
                return self._leaf("equals", (), terms, bound)
            case Quantified(quantifier=quantifier, variable=variable, formula=body):
                return Tree(quantifier, (self._tree(body, bound | {variable: ~depth}, depth + 1),))
        parts = tuple(self._tree(part, bound, depth) for part in subformulas(formula))
        return Tree(_OPS[type(formula)], parts)

    def _leaf(
        self, op: str, predicate: tuple[int, ...], terms: tuple[Term, ...], bound: dict[str, int]
    ) -> Tree:
        inner = list(_subterms(terms))
        arities = tuple(len(terms_of(term)) for term in inner)
        symbols = (*predicate, *(self._term(term, bound) for term in inner))
        return Tree(op, (), symbols, arities if any(arities) else ())

    def _folded(self, atom: Atom) -> tuple[str, tuple[Term, ...]]:
        variables = _variable_positions(atom)
        has_function = any(isinstance(term, Function) for term in atom.args)
        if not self._fold or len(atom.args) < 2 or len(variables) > 1 or has_function:
            return atom.predicate, atom.args
        names = [_name(term) for term in atom.args]
        # Among constants, the subject stands where a variable does in the same relation.
        elsewhere = [self._subject_at.get((atom.predicate, name)) for name in names]
        subject = next(at for at in (*variables, *elsewhere, 0) if at in range(len(names))) or 0
        names[subject] = "_"
        return f"{atom.predicate}({', '.join(names)})", (atom.args[subject],)

    def _term(self, term: Term, bound: dict[str, int]) -> int:
        if isinstance(term, Var) and term.var in bound:
            return bound[term.var]
        if isinstance(term, Function):
            return self._number(Symbol(term.function, len(term.args), is_function=True))
        return self._number(Symbol(_name(term), None))

    def _number(self, symbol: Symbol) -> int:
        return self._numbers.setdefault(symbol, self._first + len(self._numbers))


def _name(term: Term) -> str:
    if isinstance(term, Function):
        return term.function
    return term.var if isinstance(term, Var) else term.const


def _subterms(terms: tuple[Term, ...]) -> Iterator[Term]:
    for term in terms:
        yield term
        yield from _subterms(terms_of(term))


def _variable_positions(atom: Atom) -> list[int]:
    return [position for position, term in enumerate(atom.args) if isinstance(term, Var)]


def _walk(formula: Formula) -> Iterator[Formula]:
    yield formula
    for part in subformulas(formula):
        yield from _walk(part)


def _is_shallow(formula: Formula, depth: int) -> bool:
    if terms := list(_subterms(terms_of(formula))):
        nodes: list[Formula | Term] = [formula, *terms]
        widest = max(len(terms_of(node)) for node in nodes)
        return widest <= MAX_TERMS and len(terms) <= MAX_TERM_SYMBOLS
    depth += isinstance(formula, Quantified)
    return depth <= MAX_TERMS and all(_is_shallow(part, depth) for part in subformulas(formula))
