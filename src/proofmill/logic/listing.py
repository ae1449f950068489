"""An argument in FOLIO's notation: a formula a line, under `Premises:` and `Conclusion:`."""

import re
from collections.abc import Iterable

from proofmill.logic.extraction import MAX_CHARACTERS
from proofmill.logic.jsonfol import Argument, Formula, Malformed
from proofmill.logic.notation import read_formula

MAX_FORMULA_CHARACTERS = 50_000  # in all the formulas of one argument
LAYOUT = "write 'Premises:' and 'Conclusion:' on lines of their own, each above its formulas"

_PREMISES = re.compile(r"[\s#*]*+premises\**+(?::\**+|\s*+$)", re.I)
_CONCLUSION = re.compile(r"[\s#*]*+(?:conclusion\**+(?::\**+|\s*+$)|∴)", re.I)
_BULLET = re.compile(r"\s*+(?:(?:[-*•]|\d++[.)]|premise ?\d*+:)\s++)?`?", re.I)
_FENCE = re.compile(r"\s*+```\w*+\s*+")
_REMARK = ":::"


def write_listing(premises: Iterable[str], conclusion: str) -> str:
    return "\n".join(["Premises:", *premises, "Conclusion:", conclusion])


def has_listing(text: str) -> bool:
    return any(map(_CONCLUSION.match, text.split("\n")))


def read_listing(text: str) -> Argument:
    """The last argument that has a conclusion, or `Malformed` with a line and a column."""
    if len(text) > MAX_CHARACTERS:
        raise Malformed("", f"the text has over {MAX_CHARACTERS:,} characters; shorten it")
    lines = text.split("\n")
    start, end = _find_headings(lines)
    # Whatever is not formula turns to spaces, so that columns count from the start of the line.
    lines[start] = _blank(_PREMISES, lines[start])
    lines[end] = _blank(_CONCLUSION, lines[end])
    written = {
        index: formula
        for index in range(start, len(lines))
        if (formula := _formula_in(lines[index]))
    }
    last = next((index for index in written if index >= end), None)
    if last is None:
        raise Malformed(f"line {end + 1}", "no formula follows; write the conclusion")
    kept = {index: formula for index, formula in written.items() if index <= last}
    if sum(map(len, kept.values())) > MAX_FORMULA_CHARACTERS:
        message = f"the formulas have over {MAX_FORMULA_CHARACTERS:,} characters; shorten them"
        raise Malformed("", message)
    *premises, conclusion = (_read(index + 1, formula) for index, formula in kept.items())
    return Argument(premises=tuple(premises), conclusion=conclusion)


def _find_headings(lines: list[str]) -> tuple[int, int]:
    """Where the premises and the conclusion begin. With no heading, premises open the text."""
    found = None
    start: int | None = 0
    for index, line in enumerate(lines):
        if _PREMISES.match(line):
            start = index
        elif start is not None and _CONCLUSION.match(line):
            found, start = (start, index), None
    if found is None:
        raise Malformed("", f"no argument found; {LAYOUT}")
    return found


def _formula_in(line: str) -> str:
    if _FENCE.fullmatch(line):
        return ""
    return _blank(_BULLET, line.partition(_REMARK)[0]).rstrip().removesuffix("`")


def _blank(opening: re.Pattern[str], line: str) -> str:
    match = opening.match(line)
    return line[match.end() :].rjust(len(line)) if match else line


def _read(number: int, formula: str) -> Formula:
    try:
        return read_formula(formula)
    except Malformed as fault:
        place = f"line {number}, {fault.path}".removesuffix(", ")
        raise Malformed(place, fault.message) from None
