"""Reads the formulas of one argument together, since each can show how another is meant."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from proofmill.studies.logic.fol.jsonfol import (
    Argument,
    Atom,
    Formula,
    Function,
    Iff,
    Implies,
    Malformed,
    subformulas,
    terms_of,
)
from proofmill.studies.logic.fol.notation.glosses import read_lines_as_formula
from proofmill.studies.logic.fol.notation.layout import Line

MAX_FORMULA_CHARACTERS = 50_000  # in all the formulas of one argument

_DASH_NEGATES = re.compile(r"(?<![\w<-])-[\w(]")
_ASCII_STYLE = re.compile(r"->|[&|]|\b(?:all|exists) \w")
_OTHER_STYLE = re.compile(r"[¬~∀∃∧∨⊕→↔]|\\[a-z]")

Written = list[Line]  # the lines of one formula


def check_size(lines: Iterable[Line]) -> None:
    if sum(len(line.text) for line in lines) > MAX_FORMULA_CHARACTERS:
        message = f"the formulas have over {MAX_FORMULA_CHARACTERS:,} characters; shorten them"
        raise Malformed("", message)


def read_argument(premises: list[Written], conclusion: Written) -> Argument:
    formulas = [*premises, conclusion]
    check_size(line for lines in formulas for line in lines)
    if _dashes_negate(formulas):
        formulas = [[_with_dash(first), *rest] for first, *rest in formulas]
    read = [read_lines_as_formula(lines) for lines in formulas]
    atoms = (part for formula in read for part in _leaves(formula) if isinstance(part, Atom))
    predicates = Counter((atom.predicate, len(atom.args)) for atom in atoms)
    for lines, formula in zip(formulas, read, strict=True):
        terms = [term for leaf in _leaves(formula) for term in terms_of(leaf)]
        if any(isinstance(term, Function) for term in terms):
            read_lines_as_formula(lines, predicates)  # This refuses a predicate as a term.
        if terms and _opens_with_source(formula, predicates):
            message = "this opens with quoted text; write only the formula"
            raise Malformed(f"line {lines[0].number}", message)
    return Argument(premises=tuple(read[:-1]), conclusion=read[-1])


def _leaves(formula: Formula) -> Iterator[Formula]:
    if not subformulas(formula):
        yield formula
    for part in subformulas(formula):
        yield from _leaves(part)


def _opens_with_source(formula: Formula, predicates: Counter[tuple[str, int]]) -> bool:
    """In `"All cats purr" → ∀x …`, the arrow leads from a sentence to its translation."""
    match formula.operands[0] if isinstance(formula, Iff) else formula:
        case Implies(antecedent=Atom(predicate=name, args=())):
            return " " in name and predicates[name, 0] == 1
    return False


def _dashes_negate(formulas: list[Written]) -> bool:
    """Whether `- P` means ¬P, as in NLTK. It is a bullet where every premise has one."""
    firsts = [lines[0] for lines in formulas]
    text = "\n".join(line.text for lines in formulas for line in lines)
    openings = {line.bullet or line.marker or line.text[0] for line in firsts[:-1]}
    if openings == {"-"} and not firsts[0].bullet and _OTHER_STYLE.search(text):
        raise _unclear_dash(firsts[0])
    dashed = next((line for line in firsts if line.bullet == "-"), None)
    if dashed is None or all(line.bullet for line in firsts[:-1]):
        return False
    if _OTHER_STYLE.search(text) and not _DASH_NEGATES.search(text):
        return False
    is_ascii = _ASCII_STYLE.search(text) or _DASH_NEGATES.search(text)
    if is_ascii and not any(line.marker for line in firsts):
        return True
    raise _unclear_dash(dashed)


def _unclear_dash(line: Line) -> Malformed:
    message = "this '-' may be a bullet or a negation; remove it, or write ¬"
    return Malformed(f"line {line.number}", message)


def _with_dash(line: Line) -> Line:
    if line.bullet != "-":
        return line
    return line._replace(column=line.column - 1, text=f"-{line.text}")
