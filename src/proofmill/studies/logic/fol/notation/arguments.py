"""Reads the formulas of one argument together, since each can show how another is meant."""

from collections import Counter
from collections.abc import Iterable

from proofmill.reading.patterns import regex
from proofmill.studies.logic.fol import jsonfol as fol
from proofmill.studies.logic.fol.notation.glosses import read_lines_as_formula
from proofmill.studies.logic.fol.notation.layout import ReplyLine

MAX_FORMULA_CHARACTERS = 50_000
"""Characters in all the formulas of one argument."""

_UNCLEAR_DASH = "this '-' may be a bullet or a negation; remove it, or write ¬"
_DASH_NEGATES = regex(r"(?<![\w<-])-[\w(]")
_ASCII_STYLE = regex(r"->|[&|]|\b(?:all|exists) \w")
_OTHER_STYLE = regex(r"[¬~∀∃∧∨⊕→↔]|\\[a-z]")


def check_size(lines: Iterable[ReplyLine]) -> None:
    if sum(len(line.text) for line in lines) > MAX_FORMULA_CHARACTERS:
        message = f"the formulas have over {MAX_FORMULA_CHARACTERS:,} characters; shorten them"
        raise fol.Malformed("", message)


def read_argument(premises: list[list[ReplyLine]], conclusion: list[ReplyLine]) -> fol.Argument:
    """Each premise, like the conclusion, is given as the lines on which it is written."""
    formulas = [*premises, conclusion]
    check_size(line for lines in formulas for line in lines)
    if _dashes_negate(formulas):
        formulas = [[_with_dash(first), *rest] for first, *rest in formulas]
    read = [read_lines_as_formula(lines) for lines in formulas]
    atoms = (node for formula in read for node in fol.walk(formula) if isinstance(node, fol.Atom))
    predicates = Counter(map(fol.symbol_of, atoms))
    for lines, formula in zip(formulas, read, strict=True):
        kinds = set(map(type, fol.walk(formula)))
        if fol.Function in kinds:
            read_lines_as_formula(lines, predicates)  # This refuses a predicate as a term.
        if kinds & {fol.Var, fol.Const} and _opens_with_source(formula, predicates):
            raise lines[0].fault("this opens with quoted text; write only the formula")
    return fol.Argument(premises=tuple(read[:-1]), conclusion=read[-1])


def _opens_with_source(formula: fol.Formula, predicates: Counter[fol.Symbol]) -> bool:
    """In `"All cats purr" → ∀x …`, the arrow leads from a sentence to its translation."""
    match formula.operands[0] if isinstance(formula, fol.Iff) else formula:
        case fol.Implies(antecedent=fol.Atom(args=()) as atom):
            return " " in atom.predicate and predicates[fol.symbol_of(atom)] == 1
    return False


def _dashes_negate(formulas: list[list[ReplyLine]]) -> bool:
    """Whether `- P` means ¬P, as in NLTK. It is a bullet where every premise has one."""
    firsts = [lines[0] for lines in formulas]
    text = "\n".join(line.text for lines in formulas for line in lines)
    openings = {line.bullet or line.marker or line.text[0] for line in firsts[:-1]}
    if openings == {"-"} and not firsts[0].bullet and _OTHER_STYLE.search(text):
        raise firsts[0].fault(_UNCLEAR_DASH)
    dashed = next((line for line in firsts if line.bullet == "-"), None)
    if dashed is None or all(line.bullet for line in firsts[:-1]):
        return False
    if _OTHER_STYLE.search(text) and not _DASH_NEGATES.search(text):
        return False
    is_ascii = _ASCII_STYLE.search(text) or _DASH_NEGATES.search(text)
    if is_ascii and not any(line.marker for line in firsts):
        return True
    raise dashed.fault(_UNCLEAR_DASH)


def _with_dash(line: ReplyLine) -> ReplyLine:
    if line.bullet != "-":
        return line
    return line._replace(column=line.column - 1, text=f"-{line.text}")
