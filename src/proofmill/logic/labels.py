"""Reads the label that a free-text reply gives, and None rather than a guess.

Every repeat in the patterns is bounded or possessive, so that reading stays linear.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

_LATEX = re.compile(r"\\(?:text\w{0,4}|math\w{0,4}|[()\[\]])")
_DRESS = r"""[*_`$"'“”‘’「」【】{}()\[\]<>#]"""
_GAP = rf"(?:{_DRESS}|[ \t]){{0,12}}+"
_GAP_OR_LINES = rf"(?:{_DRESS}|\s|[-–—] ){{0,24}}+"
_MARKER = r"(?:answer|label|verdict|result|output|option|choice|prediction|答え|回答)"
_ADVERBS = r"(?:(?:therefore|thus|indeed|also|(?:logical|necessari|definite|clear)ly),? ){0,2}"
_OPTION_LETTER = rf"(?:(?-i:[A-E])[).] {_GAP})?"
# Unless firmly marked, a label ends its phrase: "true friends", "true if" and "true?" give none.
_STOP = r"$|[.,;:!。、–—✅❌✓✗]|- |/answer|です|(?:because|since|as|given|based|and|so|here)\b"
_ENDING = rf"(?={_GAP}(?:{_STOP})| \(|\*\*|\}})"

_CLAUSE_BREAK = re.compile(r"[.!?;:,\n]|\b(?:so|therefore|thus|hence|but|then)\b", re.I)
_SUPPOSING = re.compile(r"\b(?:if|whether|unless|when|suppos|assum)(?:e|ing)?\b", re.I)
_DENYING = re.compile(r"\b(?:not|never|neither|nor|cannot|may|might|could)\b|n['’]t\b", re.I)
_SUBJECT = re.compile(r"\b(?:conclusion|argument|statement|claim|inference|it|this)\b", re.I)
_CLAUSE_LENGTH = 200

# A heading that may open another question. Those in `invented` always do.
_QUESTION = re.compile(
    r"""^[ \t*\#]{0,8}+(?:
        (?P<invented>
            (?:context|user|human|(?:next|new|another)\ (?:question|argument|problem|example))\**:
          | (?:question|q)\ ?\d{0,3}\**:
            (?!\**\s{0,4}(?:does|is)\b.{0,80}(?:follow|valid|conclusion))  # not rhetorical
          | <\|(?:im_start|user|endoftext)\|>
        )
      | (?:question|q|argument|problem|example|input)\ ?\d{0,3}\**:
    )""",
    re.I | re.M | re.X,
)


def read_label(reply: str, labels: Sequence[str] = ("True", "False")) -> str | None:
    """The last marked label; else the one emphasised, standing bare, or asserted in a sentence."""
    text = unicodedata.normalize("NFKC", reply).replace("\r\n", "\n")
    reader = _reader(tuple(labels))
    for passage in _passages(_LATEX.sub("", text).strip()):
        if label := reader.read(passage):
            return label
    return None


def _passages(text: str) -> Iterator[str]:
    """The reply, split where another question may begin and ended where one surely does."""
    start = 0
    for heading in _QUESTION.finditer(text):
        yield text[start : heading.start()]
        # A reply that opens with a heading is repeating the question that it was asked.
        if heading["invented"] and (start > 0 or not _QUESTION.match(text)):
            return
        start = heading.start()
    yield text[start:]


class _Reader:
    def __init__(self, labels: tuple[str, ...]) -> None:
        self._labels = {label.casefold(): label for label in labels}
        # A one-letter label keeps its case: "a" is an article.
        spellings = (f"(?{'i' if len(label) > 1 else '-i'}:{re.escape(label)})" for label in labels)
        word = rf"(?<![a-z0-9])(?:{'|'.join(spellings)})(?![a-z0-9])"
        label = rf"(?P<label>{word})"
        another = rf"{_GAP}(?:{_MARKER}:{_GAP})?{word}{_GAP}"

        def compiled(pattern: str) -> re.Pattern[str]:
            return re.compile(pattern, re.I | re.M)

        self._echo = compiled(
            rf"{word}{_GAP}(?:,{another}){{0,4}}(?:(?:,? ?(?:n?or|and)|[/|]){another}){{1,4}}"
        )
        self._marked = compiled(
            rf"(?:\\boxed|<answer>|^[# *]{{0,8}}(?:final )?{_MARKER}{_GAP}$"
            rf"|(?:(?P<firm>{_MARKER})|conclusion){_GAP}(?:[:=は]|[-–—] )"
            rf"|(?P<verb>{_MARKER}(?: to th\w\w? \w{{1,12}})?{_GAP}"
            rf"(?:is|(?:would|must|should) be){_GAP}:?))"
            rf"{_GAP_OR_LINES}{_ADVERBS}(?P<denied>not )?{_GAP}{_OPTION_LETTER}{label}"
            rf"(?(firm)(?!{_GAP}(?:\?|if\b|when\b))|{_ENDING})"
        )
        self._emphasised = compiled(rf"(?P<stress>\*\*?|__?|`){label}[.!]?(?P=stress)(?![*_]?\?)")
        self._bare = (
            compiled(rf"\A{_GAP}{_OPTION_LETTER}{label}{_ENDING}"),
            compiled(rf"^{_GAP}{_OPTION_LETTER}{label}{_GAP}[.!。]?{_GAP}$"),
        )
        self._asserted = compiled(
            rf"(?:\b(?:is|must be):? {_ADVERBS}|(?P<inferred>\b(?:so|therefore|thus|hence)[,:]? ))"
            rf"{_GAP_OR_LINES}{label}{_ENDING}"
        )

    def read(self, passage: str) -> str | None:
        text = self._echo.sub("…", passage).strip()
        marked = [
            match
            for match in self._marked.finditer(text)
            if not (match["verb"] and _SUPPOSING.search(_clause_before(match)))
        ]
        if marked:
            return None if marked[-1]["denied"] else self._only(marked[-1:])
        emphasised = list(filter(_is_affirmed, self._emphasised.finditer(text)))
        if label := self._only(emphasised):
            return label
        bare = [match for pattern in self._bare for match in pattern.finditer(text)]
        if bare or emphasised:
            return self._only(bare)
        return self._only(
            match
            for match in self._asserted.finditer(text)
            if match["inferred"] or (_is_affirmed(match) and _SUBJECT.search(_clause_before(match)))
        )

    def _only(self, matches: Iterable[re.Match[str]]) -> str | None:
        found = {self._labels.get(match["label"].casefold()) for match in matches}
        return found.pop() if len(found) == 1 else None


_reader = cache(_Reader)


def _clause_before(match: re.Match[str]) -> str:
    before = match.string[max(0, match.start() - _CLAUSE_LENGTH) : match.start()]
    return _CLAUSE_BREAK.split(before)[-1]


def _is_affirmed(match: re.Match[str]) -> bool:
    clause = _clause_before(match)
    return not (_SUPPOSING.search(clause) or _DENYING.search(clause))
