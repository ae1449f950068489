"""Typesets the TeX in a text as MathML. The TeX is a model's, so only known elements are kept."""

import re
from collections.abc import Iterator
from functools import lru_cache
from html import unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from proofmill.report.parts import Block, block, clipped

# As in Pandoc, dollars must hug their formula, so that two prices make none.
_SPAN = re.compile(
    r"`(?P<code>[^`\n]{1,1000})`"
    r"|\$\$(?P<block>[^$]{1,1000})\$\$"
    r"|\\\[(?P<block_>.{1,1000}?)\\\]"
    r"|\\\((?P<inline>.{1,1000}?)\\\)"
    r"|\$(?!\s)(?P<inline_>[^$\n]{1,1000})(?<!\s)\$(?!\d)",
    re.DOTALL,
)
# A short text can define macros that grow without end.
_DEFINITION = re.compile(r"\\(?:[gex]?def|let|(?:re)?new[a-z]+|Declare)(?![a-z])")
_ELEMENTS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mstyle", "mpadded", "mphantom"),
    *("mfrac", "msqrt", "mroot", "msub", "msup", "msubsup", "munder", "mover", "munderover"),
    *("mtable", "mtr", "mtd"),
}
_ATTRIBUTES = {
    *("display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent"),
    *("linethickness", "movablelimits", "width", "lspace", "rspace"),
}


def prose(label: str, text: str | None) -> Block:
    return block("prose", label, *_pieces(clipped(text or "")))


def _pieces(text: str) -> Iterator[str | Block]:
    done = 0
    for span in _SPAN.finditer(text):
        yield text[done : span.start()]
        group, done = span.lastgroup or "", span.end()
        typeset = None if group == "code" else _typeset(span[group], group.rstrip("_"))
        if typeset and text.startswith(tuple(".,;:"), done):
            # Outside the formula, it could begin a line.
            stop, done = block("mathml", "mtext", text[done]), done + 1
            typeset = typeset._replace(content=(*typeset.content, stop))
        yield typeset or block("literal", "", span["code"] or span[0])
    yield text[done:]


@lru_cache(4096)
def _typeset(tex: str, display: str) -> Block | None:
    if _DEFINITION.search(tex):
        return None
    try:
        return _whitelisted(convert_to_element(tex, display=display))
    except Exception:  # The converter fails on bad TeX in many ways. It is then shown as written.
        return None


def _whitelisted(element: Element) -> Block:
    attributes = [
        Block("attribute", name, (value,)) for name, value in element.items() if name in _ATTRIBUTES
    ]
    text = [unescape(element.text)] if element.text else []
    tag = element.tag if element.tag in _ELEMENTS else "mrow"
    if tag == "mo" and text == ["|"] and element.get("stretchy") == "false":
        # A browser would space the bars of |x| as it spaces a relation.
        attributes += [Block("attribute", side, ("0",)) for side in ("lspace", "rspace")]
    return Block("mathml", tag, (*attributes, *text, *map(_whitelisted, element)))
