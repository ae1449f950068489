"""Separates a formula from its gloss, the words above, before or after it that explain it."""

import re
from collections.abc import Iterator
from contextlib import suppress

from proofmill.reading.patterns import regex
from proofmill.studies.logic.fol.jsonfol import Formula, Malformed
from proofmill.studies.logic.fol.notation.building import Predicates
from proofmill.studies.logic.fol.notation.formulas import read_formula
from proofmill.studies.logic.fol.notation.grammar import Unreadable
from proofmill.studies.logic.fol.notation.layout import (
    ReplyLine,
    has_formula,
    has_prose,
    is_readable,
)
from proofmill.studies.logic.fol.notation.markup import QUOTED

_SUBHEADING = regex(r"[#\s]*+(?:facts|rules|formulas?|translation|FOL|翻訳):?", re.I)
_DECLARATIONS = regex(r"predicates|constants|symbols|definitions", re.I)
_GLOSS_AFTER = regex(r"\s(?:[-–—]{1,2}\s(.++)|[(\[]([^()\[\]]++)[)\]]\.?)$|\): (.++)")
_GLOSS_BEFORE = regex(r"([^:→]++)(?::|(?<=[.\"] )→)\s|([^.]++)\.\s")
_GLOSS_BELOW = regex(r"\(([^()]++)\)\.?")
# Such words make a gloss part of the formula: "(unless it rains)", "It is false that:".
_QUALIFIES = regex(
    r"\s*+(?:and|or|but|unless|if|only|except|where|when|for|not|negated|(?:is )?false)\b"
    r"|(?i:false|not true|negated)\W*+$"
)
_OPERATOR = regex(r"[<>≤≥∈∉&|~]| v ")
# A step of a proof, or another version of a formula, is not a further premise.
_DERIVES = regex(r"conclusion$|follows|\bderived|\balternative", re.I)
_GOVERNS = regex(
    r"\b(?:that|not|negat\w++|false|then|of|[b-z])\W*+$|^(?:if|for|unless)\b[^,]*+$", re.I
)
_ONLY_QUOTED = regex(rf"{QUOTED}|'[^']++'|“[^”]++”")


def is_introduction(text: str) -> bool:
    """Whether these words can lead up to a formula without bearing on it."""
    return not (has_formula(text) or _GOVERNS.search(text) or _DECLARATIONS.search(text))


def without_captions(lines: list[ReplyLine]) -> Iterator[ReplyLine]:
    """Leaves out subheadings, listed sentences above their formulas, and glosses below them."""
    for at, line in enumerate(lines):
        is_opening = at == 0 and line.text.endswith(":") and is_introduction(line.text)
        is_translated = at + 1 < len(lines) and _translates(lines[at + 1], line)
        is_gloss = at > 0 and _explains(line, lines[at - 1])
        if not (is_opening or is_translated or is_gloss or _SUBHEADING.fullmatch(line.text)):
            yield line


def _translates(line: ReplyLine, above: ReplyLine) -> bool:
    is_sentence = has_prose(above.text) and not has_formula(above.text)
    is_listed = above.marker or (above.bullet and not line.bullet)
    is_same_item = line.marker in ("", "FOL:", "Formula:", "Translation:")
    return bool(is_sentence and is_listed and is_same_item and not has_prose(line.text))


def _explains(line: ReplyLine, above: ReplyLine) -> bool:
    gloss = _GLOSS_BELOW.fullmatch(line.text)
    is_same_item = not (line.marker or line.bullet) and line.number == above.number + 1
    is_sentence = gloss and _is_gloss(gloss[1]) and has_prose(gloss[1])
    return bool(is_sentence and is_same_item and is_readable(above.text))


def _is_gloss(text: str) -> bool:
    """Whether this text after a formula only explains it."""
    is_condition = _OPERATOR.search(text) and not has_prose(text)
    return not (has_formula(text) or is_condition or _QUALIFIES.match(text))


def read_lines_as_formula(lines: list[ReplyLine], predicates: Predicates = ()) -> Formula:
    """Returns the formula in these lines, or raises `Malformed` with a line and a column."""
    text = " ".join(line.text for line in lines)
    if _ONLY_QUOTED.fullmatch(text) and (has_formula(text) or text[:-1].endswith(".")):
        raise lines[0].fault("this is quoted text; write a formula")
    try:
        return read_formula(text, predicates)
    except Unreadable as fault:
        for shorter in _without_gloss(text):
            with suppress(Malformed):
                return read_formula(shorter, predicates)
        if len(lines) > 1 and fault.offset == len(text):
            read_lines_as_formula(lines[:1])  # Nothing closes it, so the first line is at fault.
        raise Malformed(_place(lines, fault.offset), fault.message) from None
    except Malformed as fault:
        raise lines[0].fault(fault.message) from None


def _without_gloss(text: str) -> Iterator[str]:
    if after := _GLOSS_AFTER.search(text):
        gloss, formula = after[after.lastindex or 0], text[: after.start() + 1]
        # After a bare name, a bracket may hold its arguments.
        if _is_gloss(gloss) and (has_formula(formula) or gloss[0].isupper()):
            yield formula
    if before := _GLOSS_BEFORE.match(text):
        gloss, formula = before[1] or before[2], text[before.end() :]
        is_words = has_prose(gloss) and is_introduction(gloss) and not _DERIVES.search(gloss)
        if is_words and has_formula(formula):
            yield formula


def _place(lines: list[ReplyLine], offset: int) -> str:
    for line in lines[:-1]:
        if offset <= len(line.text):
            break
        offset -= len(line.text) + 1
    else:
        line = lines[-1]
    return f"line {line.number}, column {line.column + offset + 1}"
