"""Finds the TeX in a text, and sets it aside so that a Markdown parser does not read it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from proofmill.report.parts import Block
from proofmill.report.typesetting.mathematics import typeset

_ENVIRONMENTS = (
    r"(?:align(?:ed)?(?:at)?|flalign|equation|eqnarray|gather(?:ed)?|multline|displaymath"
    r"|split|cases|array|[pbvBV]?matrix)\*?"
)
# No span can hold its own opening, so a search takes linear time.
_SPAN = re.compile(
    r"(?P<code>```(?:(?!```).)*+```|`[^`]{1,1000}+`)"
    # Neither an escaped sign nor the stars of 2*k*m are markup.
    r"|\\(?P<escaped>[$*_#`])|(?P<plain>\\\\|\ue000|(?<=[A-Za-z0-9)])\*++(?=[A-Za-z0-9(])"
    # Japanese has no spaces, without which Markdown sees no emphasis next to punctuation.
    r"|[。、：）」』](?=\*)|(?<=\*)[（「『])"
    r"|\$\$(?P<display>(?:(?!\$\$).)++)\$\$"
    r"|\\\[(?P<display_>(?:[^\\]|\\[^][])++)\\\]"
    rf"|(?P<display__>\\begin\{{(?P<name>{_ENVIRONMENTS})\}}"
    r"(?:(?!\\(?:begin|end)\{(?P=name)\}).)*+\\end\{(?P=name)\})"
    r"|\\\((?P<inline>(?:[^\\]|\\[^()])++)\\\)"
    r"|\$(?P<dollars>(?:\\text\{(?:[^{}]|\{[^{}]*+\}){0,200}+\}|\\.|[^$`\n\\]|\n(?!\n)){1,1000}+)\$(?!\d)",
    re.DOTALL,
)
_SIGN_OF_TEX = re.compile(r"[\\^_=<>{]")
_PRICE_OR_WORD = re.compile(r"^\d|\s[A-Za-z]{2,}\s")
_PLACE = re.compile("\ue000([0-9]+)\ue001([.,;:、。]?)")


class Formula(NamedTuple):
    tex: str
    is_display: bool
    written: str
    """With its delimiters."""


class Formulas:
    """The formulas of one text."""

    def __init__(self, text: str) -> None:
        self._spans: list[re.Match[str]] = []
        self.rest = "".join(self._set_aside(text))
        """The text, with a numbered place for each formula."""

    def _set_aside(self, text: str) -> Iterator[str]:
        done = start = 0
        while span := _SPAN.search(text, start):
            if span["dollars"] and _is_between_prices(span["dollars"]):
                start = span.start() + 1
                continue
            start = span.end()
            if not span["code"]:
                yield f"{text[done : span.start()]}\ue000{len(self._spans)}\ue001"
                self._spans.append(span)
                done = start
        yield text[done:]

    def as_written(self, text: str) -> str:
        return _PLACE.sub(lambda place: self._spans[int(place[1])][0] + place[2], text)

    def untypeset(self, text: str, *, keep_escapes: bool = False) -> Iterator[str | Formula]:
        """Yield a piece of `rest` with its formulas as TeX, for another typesetter."""
        done = 0
        for place in _PLACE.finditer(text):
            span = self._spans[int(place[1])]
            kind = span.lastgroup or ""
            yield text[done : place.start()]
            if kind in ("escaped", "plain"):
                yield span[0 if keep_escapes else kind]
            else:
                yield Formula(span[kind].strip(), kind.startswith("display"), span[0])
            done = place.start(2)
        yield text[done:]

    def typeset(self, text: str) -> Iterator[str | Block]:
        """Yield a piece of `rest`, with its formulas back in their places."""
        done = 0
        for place in _PLACE.finditer(text):
            yield text[done : place.start()]
            yield from _shown(self._spans[int(place[1])], place[2])
            done = place.end()
        yield text[done:]


def _is_between_prices(text: str) -> bool:
    """`$ x $` is a formula, but the dollars of "$5 or $x$" and "5$ and 6$" enclose none."""
    is_padded = text != text.strip()
    return is_padded and not _SIGN_OF_TEX.search(text) and bool(_PRICE_OR_WORD.search(text))


def _shown(span: re.Match[str], stop: str) -> list[str | Block]:
    kind = span.lastgroup or ""
    if kind in ("escaped", "plain"):
        return [span[kind] + stop]
    pieces = typeset(span[kind], display=kind.startswith("display"))
    if not pieces:
        return [Block("literal", "", (span[0],)), stop]
    # Outside the formula, the punctuation after it could begin a line.
    ending = [Block("mathml", "mtext", (stop,))] if stop else []
    return [*pieces[:-1], pieces[-1]._replace(content=(*pieces[-1].content, *ending))]
