r"""Reads an argument that is written as one formula a line, under `Premises:` and `Conclusion:`.

The last argument in a reply counts, unless the reply runs on into a new `Argument:`. `Premises:`
may be left out. `∴`, `⊢` or `Therefore` may stand for `Conclusion:`, as in `P, P → Q ⊢ Q`.
Prover9's `formulas(…).` lists are read too. A formula continues on the next line if a connective or
a bracket at the line break requires it.

Text is skipped only where that cannot change the argument. These are skipped:

- Bullets, numbers and labels, such as `-`, `2.`, `P2:` and `FOL:`.
- Markdown, code fences, `$…$`, `\text{…}` and a final full stop.
- Remarks after `:::`, `#`, `%` or `//`.
- A gloss in words that is in brackets, or is set off by a dash or a colon.
- A listed sentence above its formula, or a bracketed one below it.
- An explanation after the conclusion.

These make the reply `unparsed`:

- A sentence among the premises that has no formula.
- A gloss that qualifies its formula, such as `(unless it rains)`.
- A second conclusion that is not called a correction.
- A premise that is added or changed after the conclusion.
- Formulas right above the last `Premises:` that are not repeated under it.
- A label, such as `Uncertain`, in place of the conclusion.

Among ASCII formulas, `- P` is a negation unless every premise has a bullet. Where it could be
either, it is a fault.
"""

import re
from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple

from proofmill.reading.patterns import regex
from proofmill.studies.logic.fol.extraction import check_length
from proofmill.studies.logic.fol.jsonfol import Argument, Malformed
from proofmill.studies.logic.fol.notation.arguments import check_size, read_argument
from proofmill.studies.logic.fol.notation.glosses import is_introduction, without_captions
from proofmill.studies.logic.fol.notation.layout import (
    ReplyLine,
    has_formula,
    has_prose,
    is_readable,
    join_wrapped,
    read_lines,
)

LAYOUT = "write 'Premises:' and 'Conclusion:' on lines of their own, each above its formulas"
_SECOND_CONCLUSION = "a second conclusion follows the first; give one formula"

_NEW_ARGUMENT = regex(r"[#\s]*+(?:argument|problem)\s*+\d*+\s*+:", re.I)
_CORRECTION = regex(
    r"""^\W*+(?: correct(?:ion|ed) | revis | updat | final\s | wait | actually | oops | sorry
        | edit\b | no, | also: | (?:or\s)?rather | (?:and|or)\W*+$ | (?:I|we)\salso\sneed
        | (?:additional|missing|extra|hidden|implicit|unstated)\s(?:premise|assumption)
        | let\sme\s(?:correct|fix|re) | I\s(?:mean|forgot|made|missed|apolog) )
    | should\s(?:be|read):?\s*+(?:$|[¬∀∃(-]|\w++\() | \b(?:a|my)\smistake""",
    re.I | re.X,
)
_FINAL_ANSWER = regex(r"^(?:\W*+(?:the\s)?final\sanswer(?:\sis)?:?)*+", re.I)
_LABEL = regex(
    r"\W*+(?:not\s++)?(true|false|(?:in)?valid|uncertain|unknown|undetermined|yes|no|none)\W*+",
    re.I,
)
_DECLARATION = regex(r"\w++\([u-z](?:, ?[u-z])*+\)\s*+(?::|= \W|$)")
_GLOSS = regex(r" \(\w++ \w| [-–—]++ ")
_WORD = regex(r"\w+")


class _Section(NamedTuple):
    """A heading and the lines below it."""

    heading: ReplyLine
    lines: list[ReplyLine]

    @property
    def is_conclusion(self) -> bool:
        return self.heading.heading in ("conclusion", "therefore")


def write_listing(premises: Iterable[str], conclusion: str) -> str:
    return "\n".join(["Premises:", *premises, "Conclusion:", conclusion])


def has_listing(text: str) -> bool:
    return any(section.is_conclusion for section in _sections(text))


def read_listing(text: str) -> Argument:
    """Returns the last argument that has a conclusion, or raises `Malformed` with the place."""
    check_length(text)
    sections = _before_invented_argument(_sections(text))
    starts = [
        at
        for at, section in enumerate(sections[:-1])
        if not section.is_conclusion and sections[at + 1].is_conclusion
    ]
    if not starts:
        raise Malformed("", f"no argument found; {LAYOUT}")
    start = starts[-1]
    check_size(sections[start].lines)  # Telling a caption from a formula takes a parse.
    premises = list(join_wrapped(without_captions(sections[start].lines)))
    words = {word for line in sections[start].lines for word in _WORD.findall(line.text)}
    conclusion, remarks = _final_conclusion(sections[start + 1 :], words)
    argument = read_argument(premises, conclusion)

    known = set(map(_spelling, [*premises, conclusion]))
    if start > 0 and not sections[start - 1].is_conclusion:
        _check_draft(sections[start - 1].lines, known)
    for lines in remarks:
        _check_remarks(lines, known)
    if (label := _LABEL.fullmatch(conclusion[-1].text)) and label[1] not in words:
        raise conclusion[-1].fault(f"expected a formula, found {label[1]!r}; write the conclusion")
    return argument


def _sections(text: str) -> list[_Section]:
    """Splits the text at its headings. Lines above the first heading count as premises."""
    lines = list(read_lines(text))
    has_conclusion = any(line.heading == "conclusion" for line in lines)
    sections = [_Section(ReplyLine(1, 0, "", "premises"), [])]
    for at, line in enumerate(lines):
        last = sections[-1]
        if line.heading is None:
            last.lines.append(line)
        elif line.heading != "premises" and last.is_conclusion and not last.lines:
            continue  # as in "Conclusion: ∴ Q"
        elif line.heading != "therefore" or (
            not has_conclusion and at + 1 < len(lines) and not has_prose(lines[at + 1].text)
        ):
            sections.append(_Section(line, []))
        elif not last.is_conclusion:  # A step of a proof must not pass for a premise.
            last.lines.append(ReplyLine(line.number, 0, "∴"))
    return sections


def _before_invented_argument(sections: list[_Section]) -> list[_Section]:
    """A reply may run on, as its prompt did, into another `Argument:` and its translation."""
    for at, section in enumerate(sections[:-1]):
        own = list(takewhile(lambda line: not _NEW_ARGUMENT.match(line.text), section.lines))
        if section.is_conclusion and len(own) < len(section.lines):
            if any(_NEW_ARGUMENT.match(line.text) for line in sections[0].lines):
                raise section.lines[len(own)].fault("a second argument begins; give only one")
            return [*sections[:at], section._replace(lines=own)]
    return sections


def _final_conclusion(
    sections: list[_Section], words: set[str]
) -> tuple[list[ReplyLine], list[list[ReplyLine]]]:
    """The conclusion, and the remarks after each heading. A correction replaces a conclusion."""
    conclusion, after = _conclusion(sections[0], words)
    spelling, is_formula = _spelling(conclusion), _is_formula(conclusion[0], words)
    remarks = [after]
    for section in sections[1:]:
        if not section.is_conclusion or not section.lines:
            remarks.append([section.heading, *section.lines])
            continue
        other, after = _conclusion(section, words)
        if not _is_formula(other[0], words):
            remarks[-1] += section.lines
            continue
        if _spelling(other) != spelling:
            said = (section.heading.marker, *(line.text for line in remarks[-1]))
            if is_formula and not any(map(_CORRECTION.search, said)):
                raise other[0].fault(_SECOND_CONCLUSION)
            conclusion, spelling, is_formula = other, _spelling(other), True
        remarks.append(after)
    return conclusion, remarks


def _conclusion(section: _Section, words: set[str]) -> tuple[list[ReplyLine], list[ReplyLine]]:
    """The section's formula and the lines after it. A line that only introduces it is skipped."""
    formulas = list(join_wrapped(section.lines))
    if not formulas:
        raise section.heading.fault("no formula follows; write the conclusion")
    lead = formulas[0][0]
    is_lead = is_introduction(lead.text) and not _is_formula(lead, words)
    if is_lead and formulas[1:] and _is_formula(formulas[1][0], words):
        del formulas[0]
    first, *rest = formulas
    is_stray_word = _WORD.fullmatch(first[0].text) and not _is_formula(first[0], words)
    if is_stray_word and any(has_formula(lines[0].text) for lines in rest):
        message = f"expected a formula, found {first[0].text[:40]!r}; write the conclusion"
        raise first[0].fault(message)
    spelling = _spelling(first)
    for other in takewhile(lambda lines: _is_formula(lines[0], words), rest):
        is_new = _spelling(other) != spelling and not _DECLARATION.match(other[0].text)
        if is_new and _is_formula(first[0], words):
            raise other[0].fault(_SECOND_CONCLUSION)
    return first, [line for lines in rest for line in lines]


def _check_draft(lines: list[ReplyLine], known: set[str]) -> None:
    """Formulas above the last `Premises:` may be dropped if the reply repeats or retracts them."""
    if any(_CORRECTION.search(line.text) for line in lines):
        return
    for formula in takewhile(lambda each: _is_formula(each[0], set()), join_wrapped(lines)):
        if _spelling(formula) not in known and not _DECLARATION.match(formula[0].text):
            message = "this formula is not among the last premises; list them all in one place"
            raise formula[0].fault(message)


def _check_remarks(lines: list[ReplyLine], known: set[str]) -> None:
    """An explanation may follow the conclusion, but no change of mind and no new premise."""
    is_changing = False
    for line in lines:
        is_changing = is_changing or line.heading == "premises"
        is_changing = is_changing or bool(_CORRECTION.search(line.text))
        stated = line._replace(text=_FINAL_ANSWER.sub("", line.text))
        if is_changing and has_formula(line.text) and _spelling([stated]) not in known:
            message = "this changes the argument after its conclusion; write it again in full"
            raise line.fault(message)


def _is_formula(line: ReplyLine, words: set[str]) -> bool:
    """A word alone is a proposition if it is one letter, or among the premises' `words`."""
    text = _GLOSS.split(line.text, maxsplit=1)[0].removesuffix(".")
    name = text.lstrip("-~!")
    if name in words or (len(name) == 1 and name.isalpha()):
        return True
    if has_formula(text) and not has_prose(text):
        return True
    is_likely = has_formula(line.text) or not words.isdisjoint(_WORD.findall(line.text))
    return is_likely and is_readable(line.text)


def _spelling(lines: list[ReplyLine]) -> str:
    """The text without spaces or a full stop, by which a repeated formula is recognised."""
    return "".join(word for line in lines for word in line.text.split()).rstrip(".").strip("{}")
