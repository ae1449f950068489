"""Converts JSONFOL to trees and back, numbering the symbols of the answer and of the gold.

If an answer or its gold is over a limit on size, `faithful` is null and no fault is listed.
"""

from math import inf
from typing import NamedTuple

from proofmill.studies.logic.faults.trees import QUANTIFIERS, Tree, folded_terms
from proofmill.studies.logic.fol import jsonfol as fol

MAX_PREMISES = 400
"""Premises in an argument."""
MAX_PARTS = 60
"""Subformulas in a sentence."""
MAX_TERMS = 4
"""Nested quantifiers, and arguments of a predicate or function."""
MAX_TERM_SYMBOLS = 20
"""Symbols in the terms of one atom or equation."""

_OPS = {fol.And: "and", fol.Or: "or", fol.Implies: "if", fol.Iff: "iff", fol.Xor: "xor"}
_VARIABLES = "xyzuv"


class NumberedArgument(NamedTuple):
    """An argument as trees, with the symbol that each number stands for."""

    premises: tuple[Tree, ...]
    conclusion: Tree
    symbols: dict[int, fol.Symbol]


def is_small(argument: fol.Argument) -> bool:
    """Whether the argument is within the bounds of the search."""
    return len(argument.premises) <= MAX_PREMISES and all(
        _size(sentence) <= MAX_PARTS for sentence in (*argument.premises, argument.conclusion)
    )


def numbered(answer: fol.Argument, gold: fol.Argument) -> tuple[NumberedArgument, NumberedArgument]:
    """Both arguments, with no number in common. Numbers follow the order of appearance."""
    target = _Numbering(gold, first=0, fold=False).argument()
    is_monadic = all(each.kind == "constant" or each.arity == 1 for each in target.symbols.values())
    return _Numbering(answer, first=len(target.symbols), fold=is_monadic).argument(), target


def to_formula(tree: Tree, names: dict[int, str], depth: int = 0) -> fol.Formula:
    """`depth` quantifiers lie outside the tree. Their variables are written as plain names."""

    def term(symbol: int, args: list[fol.Term]) -> fol.Term:
        if args:
            return fol.Function(function=names[symbol], args=tuple(args))
        if symbol >= 0:
            return fol.Const(const=names[symbol])
        name = _VARIABLES[~symbol]
        return fol.Const(const=name) if ~symbol < depth else fol.Var(var=name)

    def formula(tree: Tree, level: int) -> fol.Formula:
        op, terms = tree.op, folded_terms(tree, term)
        parts = tuple(formula(part, level + (op in QUANTIFIERS)) for part in tree.parts)
        match op:
            case "atom":
                return fol.Atom(predicate=names[tree.symbols[0]], args=tuple(terms))
            case "equals":
                return fol.Equals(terms=(terms[0], terms[1]))
            case "not":
                return fol.Not(operand=parts[0])
            case "and" | "or":
                return (fol.And if op == "and" else fol.Or)(operands=parts)
            case "if":
                return fol.Implies(antecedent=parts[0], consequent=parts[1])
            case "iff" | "xor":
                return (fol.Iff if op == "iff" else fol.Xor)(operands=(parts[0], parts[1]))
        return fol.Quantified(
            quantifier="forall" if op == "forall" else "exists",
            variable=_VARIABLES[level],
            formula=parts[0],
        )

    return formula(tree, depth)


class _Numbering:
    """Turns an argument into trees, and numbers its symbols from `first` on.

    With `fold`, a relation to a fixed individual becomes one property, such as `likes(_, ann)`.
    """

    def __init__(self, argument: fol.Argument, *, first: int, fold: bool) -> None:
        self._sentences = (*argument.premises, argument.conclusion)
        self._first = first
        self._fold = fold
        self._numbers: dict[fol.Symbol, int] = {}
        self._subject_at = {
            (atom.predicate, other.const): position
            for sentence in self._sentences
            for atom in fol.walk(sentence)
            if isinstance(atom, fol.Atom)
            for position in _variable_positions(atom)
            for other in atom.args
            if isinstance(other, fol.Const)
        }

    def argument(self) -> NumberedArgument:
        *premises, conclusion = (self._tree(sentence, {}, 0) for sentence in self._sentences)
        symbols = {number: symbol for symbol, number in self._numbers.items()}
        return NumberedArgument(tuple(premises), conclusion, symbols)

    def _tree(self, formula: fol.Node, bound: dict[str, int], depth: int) -> Tree:
        match formula:
            case fol.Atom():
                return self._leaf("atom", self._folded(formula), bound)
            case fol.Equals():
                return self._leaf("equals", formula, bound)
            case fol.Not():
                return Tree("not", (self._tree(formula.operand, bound, depth),))
            case fol.Quantified(quantifier=quantifier, variable=variable, formula=body):
                return Tree(quantifier, (self._tree(body, bound | {variable: ~depth}, depth + 1),))
        parts = tuple(self._tree(part, bound, depth) for part in fol.children(formula))
        return Tree(_OPS[type(formula)], parts)

    def _leaf(self, op: str, formula: fol.Atom | fol.Equals, bound: dict[str, int]) -> Tree:
        terms = _terms(formula)
        heads = [formula, *terms] if isinstance(formula, fol.Atom) else terms
        symbols = tuple(self._number(head, bound) for head in heads)
        arities = tuple(len(fol.children(term)) for term in terms)
        return Tree(op, (), symbols, arities if any(arities) else ())

    def _folded(self, atom: fol.Atom) -> fol.Atom:
        variables = _variable_positions(atom)
        has_function = any(isinstance(term, fol.Function) for term in atom.args)
        if not self._fold or len(atom.args) < 2 or len(variables) > 1 or has_function:
            return atom
        names = [fol.symbol_of(term).name for term in atom.args]
        # Among constants, the subject stands where a variable does in the same relation.
        elsewhere = [self._subject_at.get((atom.predicate, name)) for name in names]
        subject = next(at for at in (*variables, *elsewhere, 0) if at in range(len(names))) or 0
        names[subject] = "_"
        predicate = f"{atom.predicate}({', '.join(names)})"
        return fol.Atom(predicate=predicate, args=(atom.args[subject],))

    def _number(self, node: fol.Atom | fol.Term, bound: dict[str, int]) -> int:
        if isinstance(node, fol.Var) and node.var in bound:
            return bound[node.var]
        return self._numbers.setdefault(fol.symbol_of(node), self._first + len(self._numbers))


def _terms(node: fol.Node) -> list[fol.Term]:
    return [each for each in fol.walk(node) if isinstance(each, fol.Var | fol.Const | fol.Function)]


def _variable_positions(atom: fol.Atom) -> list[int]:
    return [position for position, term in enumerate(atom.args) if isinstance(term, fol.Var)]


def _size(formula: fol.Node, depth: int = 0) -> float:
    """The number of subformulas, or infinity if terms or quantifiers are past their bounds."""
    if isinstance(formula, fol.Atom | fol.Equals):
        widest = max(len(fol.children(node)) for node in fol.walk(formula))
        return 1 if widest <= MAX_TERMS and len(_terms(formula)) <= MAX_TERM_SYMBOLS else inf
    depth += isinstance(formula, fol.Quantified)
    if depth > MAX_TERMS:
        return inf
    return 1 + sum(_size(part, depth) for part in fol.children(formula))
