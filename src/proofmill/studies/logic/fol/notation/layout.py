"""Splits a reply into lines, and strips the numbers, bullets and comments round each formula."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, get_args

from proofmill.reading.patterns import regex
from proofmill.studies.logic.fol.jsonfol import Malformed
from proofmill.studies.logic.fol.notation.formulas import read_formula
from proofmill.studies.logic.fol.notation.markup import QUOTED, plain

Heading = Literal["premises", "conclusion", "therefore"]

_QUALIFIER = r"(?:FOL|formal\w*+|symbolic|first-order\slogic|translated|corrected|revised|final)"


def _heading(words: str) -> str:
    after = rf"(?:\s++(?:in\s++)?{_QUALIFIER}|\s*+\((?:in\s++)?{_QUALIFIER}\))?"
    return rf"(?:{_QUALIFIER}\s++)?(?:{words}){after}[*_]*+\s*+(?::[*_]*+|$)"


# "therefore" opens a conclusion only in a text that has no other heading for it.
_HEADING = regex(
    rf"""[\s\#*_>-]*+(?:\d[.)]\s*+)?(?:
        (?P<premises> {_heading("premises|前提")} | formulas\((?:assumptions|sos)\)\. )
      | (?P<conclusion> {_heading("conclusion|結論")} | ∴ | \\therefore | formulas\(goals\)\. )
      | (?P<therefore> (?:goal|C\d?|to[ ]prove)\s*+: | (?:therefore|hence|thus)\b[,:]? | ⊢ | ⊨ )
    )""",
    re.I | re.X,
)
_CONNECTIVE = (
    r"[∧∨⊕⊻→⟶⇒⟹⊃↔⟷⇔⟺≡&|^]|<?[-=]{1,2}>|/\\|\\/|\b(?:and|or|implies|iff|AND|OR)\b"
    r"|\\(?:land|wedge|lor|vee|oplus|to\b|implies|iff|\w{0,9}ightarrow)"
)
_QUANTIFIER = r"(?:[∀∃]!?|\\?\b(?:forall|exists|all)\b)\s*+\w++(?:[\s,]++[a-z]\d?\b)*+"
_BULLET = regex(r"\s*+(?:>\s++)?(?:([-*+•–])(?:\s++|$))?")
_NUMBER = regex(
    rf"""(?: \d++(?:[):]|\.(?!\d)) | [(\[](?:P?\d++|[a-h])[)\]] | [a-h][.)](?=\s) | [①-⑳]
           | P_?\d++(?:\s*+:|[.)](?=\s++\S))
           | \#*+\s*+(?i:premise|前提)[ ]?\d*+\s*+(?::|\.(?=\s)|$)
           | (?:FOL|Formula|Translation|TEXT|Text)\s*+: )
        (?!\s*+(?:{_CONNECTIVE})) \s*+""",
    re.X,
)
_COMMENT = regex(rf"{QUOTED}|(?P<comment>(?<!\S)(?:#(?![#\d])|%)|//)")
_DECORATION = regex(r"\s*+(?:```+\w*+|~~~+|[-=_*─━—]{3,}+|end_of_list\.)\s*+")
_TURNSTILE = regex(
    rf"{QUOTED}|(?P<turnstile>(?:/ ?)?∴|[⊢⊨]|\|[-=](?=\s)|\\(?:therefore|vdash|models))"
)
_ALIGNMENT = regex(r"^\s*+(?:\(?\d++[.)]\s*+)?&|&(?=\s*+\\)")
_PUNCTUATION = regex(rf"{QUOTED}|[(\[{{}}\]),;]")
_ENDS_OPEN = regex(rf"(?:{_CONNECTIVE}|[¬(\[{{]|(?i:\bnot)|\\neg|{_QUANTIFIER}[.:,]?)$")
_CONTINUES = regex(rf"{_CONNECTIVE}|[)\]}}]")
_SIGN = regex(r"[∀∃¬∧∨⊕→⟶⇒⟹↔⟷⇔≠]|->|\w\(|\w ?= ?\w|\w [&|] \w|\\(?:forall|exists|neg|l?and)")
_KEYWORD = r"(?:all|forall|exists|not|and|or|xor|implies|iff)\b"
_TWO_WORDS = regex(
    rf"(?:(?<![\w\\])(?!{_KEYWORD})\w{{2,}}+|\))\s++(?!{_KEYWORD})\w{{2,}}+(?!\()", re.I
)
_TAIL = 200  # characters, which show whether a line ends in the middle of a formula


class ReplyLine(NamedTuple):
    """A line of a reply, or a part of one, with the place where it stands."""

    number: int
    column: int  # where `text` starts, from 0
    text: str
    heading: Heading | None = None
    """A heading has no text. Whatever follows it on its line becomes a `ReplyLine` of its own."""
    bullet: str = ""
    marker: str = ""  # a number, a label or the words of a heading

    def part(self, start: int, end: int | None = None) -> "ReplyLine":
        text = self.text[start:end]
        indent = len(text) - len(text.lstrip())
        return self._replace(column=self.column + start + indent, text=text.strip())

    def fault(self, message: str) -> Malformed:
        return Malformed(f"line {self.number}", message)


def read_lines(text: str) -> Iterator[ReplyLine]:
    """Yields every heading, and every line that has something besides markup and comments."""
    is_aligned = "\\begin{" in text
    for number, written in enumerate(text.split("\n"), start=1):
        if not written or _DECORATION.fullmatch(written):
            continue
        written = plain(written.partition(":::")[0])
        if is_aligned:  # In LaTeX's tables, & only lines things up.
            written = _ALIGNMENT.sub(lambda match: " " * len(match[0]), written)
        line = ReplyLine(number, 0, written.rstrip())
        if heading := _HEADING.match(line.text):
            kind = next(kind for kind in get_args(Heading) if heading[kind])
            yield line._replace(text="", heading=kind, marker=heading[kind])
            line = line.part(heading.end())
        yield from filter(lambda each: each.text or each.heading, _split_sequent(_stripped(line)))


def has_formula(text: str) -> bool:
    """Whether the text holds a connective, an equation or a predicate with its bracket."""
    return bool(_SIGN.search(text))


def has_prose(text: str) -> bool:
    return text.endswith(":") or (bool(_TWO_WORDS.search(text)) and not is_readable(text))


def is_readable(text: str) -> bool:
    try:
        read_formula(text)
    except Malformed:
        return False
    return True


def join_wrapped(lines: Iterable[ReplyLine]) -> Iterator[list[ReplyLine]]:
    """Groups lines into formulas. Two lines are joined where one of them cannot stand alone."""
    formula: list[ReplyLine] = []
    depth = 0
    for line in lines:
        if formula and not _continues(formula[-1], line, depth):
            yield formula
            formula, depth = [], 0
        formula.append(line)
        depth += line.text.count("(") - line.text.count(")")
    if formula:
        yield formula


def _continues(last: ReplyLine, line: ReplyLine, depth: int) -> bool:
    if line.marker or line.bullet or line.number != last.number + 1:
        return False
    if _ENDS_OPEN.search(last.text[-_TAIL:]) or (depth > 0 and last.text.endswith(",")):
        return True
    if last.text.endswith(".") or not _CONTINUES.match(line.text):
        return False
    return not has_prose(line.text) and (has_formula(line.text) or not line.text[0].isalpha())


def _stripped(line: ReplyLine) -> ReplyLine:
    comment = _first_unquoted(_COMMENT, line.text, signs="#%/")
    start = comment.start() if comment else None
    if start is not None and (line.text[:start].strip() or not _hides_formula(line.text[start:])):
        line = line.part(0, start)
    if bullet := _BULLET.match(line.text):
        line = line.part(bullet.end())._replace(bullet=bullet[1] or "")
    for _ in range(2):  # as in "1. FOL:"
        if number := _NUMBER.match(line.text):
            line = line.part(number.end())._replace(marker=line.marker + "".join(number[0].split()))
    if len(line.text) > 2 and line.text[0] == line.text[-1] == "*":
        line = line.part(1, -1)
    return line


def _first_unquoted(pattern: re.Pattern[str], text: str, signs: str) -> re.Match[str] | None:
    """The first match of the pattern's group. It needs one of `signs`, which are quick to find."""
    if not any(sign in text for sign in signs):
        return None
    return next((match for match in pattern.finditer(text) if match.lastgroup), None)


def _hides_formula(comment: str) -> bool:
    """Whether a line that is all comment may be a premise after all, as under a Markdown `#`."""
    return has_formula(comment) and not has_prose(comment)


def _split_sequent(line: ReplyLine) -> Iterator[ReplyLine]:
    """`P, P → Q ⊢ Q` gives two premises, a heading and a conclusion. Other lines stay whole."""
    turnstile = _first_unquoted(_TURNSTILE, line.text, signs="∴⊢⊨|\\")
    if not turnstile:
        yield line
        return
    start = depth = 0
    for match in _PUNCTUATION.finditer(line.text, 0, turnstile.start()):
        depth += (match[0] in "([{") - (match[0] in ")]}")
        if match[0] in ",;" and depth == 0:
            before = line.text[max(start, match.start() - _TAIL) : match.start()]
            if not _ENDS_OPEN.search(before):
                yield line.part(start, match.start())
                start = match.end()
    yield line.part(start, turnstile.start())
    yield line._replace(text="", heading="therefore")
    yield line.part(turnstile.end())
