"""Typesets TeX as MathML with math-core. The TeX is a model's, so only known elements are kept."""

import re
from functools import lru_cache
from html import unescape
from xml.etree.ElementTree import Element, ParseError, fromstring

from math_core import LatexError, LatexToMathML

from proofmill.report.parts import Block

DISPLAYED = Block("attribute", "display", ("block",))
"""What marks a formula that has lines of its own."""

_MAX_CHARACTERS = 4000
_MAX_DEPTH = 40
_FITS_A_LINE = 30
# A short text can define macros that grow without end.
_DEFINITION = re.compile(r"\\(?:[gex]?def|let|(?:re)?new(?!line)[a-z]+|provide[a-z]+)(?![a-z])")

# What models write and the typesetter lacks. Equations get no numbers but their own tags.
_MACROS = {
    "tag": r"\qquad\text{(}{#1}\text{)}",
    "eqref": r"\text{(#1)}",
    "substack": r"\begin{subarray}{c}#1\end{subarray}",
    "qed": r"\square",
    **dict.fromkeys(("nonumber", "notag", "qedhere"), ""),
}
_RESPELLED = [
    (re.compile(pattern), spelling)
    for pattern, spelling in (
        (r"(\\\\)\[-?[\d.]+ ?[a-z]{2}\]|\\label\{[^{}]*\}", r"\1"),
        (r"(?<!\\)%", r"\\%"),
        (r"\\[mh]box\b", r"\\text"),
        (r"\\tag\*", r"\\qquad\\text"),
        (r"&( ?(?:[=<>]|\\[lg]eq?) ?)&(?=[\s\S]*\\end\{eqnarray)", r"&\1"),
        (r"\\(begin|end)\{(?:align|flalign|eqnarray|split)\*?\}", r"\\\1{aligned}"),
        (r"\\(begin|end)\{align(?:ed)?at\*?\}(?:\{\d+\})?", r"\\\1{aligned}"),
        (r"\\(begin|end)\{(?:equation|displaymath|gather|multline)\*?\}", r"\\\1{gathered}"),
    )
]
_TEXT = re.compile(r"(\\text[a-z]{0,6})\{((?:[^{}$]|\$[^$]*\$)*+)\}")
_ENTITY = re.compile(r"&(?!lt;|gt;|amp;)[A-Za-z]+;")

_ELEMENTS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mstyle", "mpadded", "mphantom"),
    *("mfrac", "msqrt", "mroot", "msub", "msup", "msubsup", "munder", "mover", "munderover"),
    *("mtable", "mtr", "mtd", "mmultiscripts", "mprescripts"),
}
_ATTRIBUTES = {
    *("display", "displaystyle", "scriptlevel", "mathvariant", "stretchy", "symmetric", "form"),
    *("accent", "accentunder", "linethickness", "largeop", "movablelimits", "width"),
    *("lspace", "rspace", "minsize", "maxsize"),
}
# The pages forbid style attributes, so blocks.css has a class for each style that is kept.
_CLASSES = {
    "text-align: left": "left",
    "text-align: right": "right",
    "padding-left: 0": "joins-left",
    "padding-right: 0": "joins-right",
    "border-top": "rule-above",
    "border-right": "rule-right",
    "box": "boxed",
    "strike": "struck",
}
_RELATIONS = {*"=≠<>≤≥≡∈⊆→⇒⟹↔⇔⟺∧∨"}
_CONVERTER = LatexToMathML(macros=_MACROS, allow_unreliable_rendering=True, fancy_error=False)


@lru_cache(4096)
def typeset(tex: str, *, display: bool) -> tuple[Block, ...]:
    """Return the formula's `math` elements, or none if it cannot be read."""
    if len(tex) > _MAX_CHARACTERS or _DEFINITION.search(tex):
        return ()
    try:
        mathml = _CONVERTER.convert_with_local_state(_respelled(tex), displaystyle=display)
        formula = _whitelisted(fromstring(_ENTITY.sub(lambda name: unescape(name[0]), mathml)))
    except (LatexError, ParseError, ValueError):
        return ()
    return (formula,) if display or len(tex) <= _FITS_A_LINE else _breakable(formula)


def _respelled(tex: str) -> str:
    for pattern, spelling in _RESPELLED:
        tex = pattern.sub(spelling, tex)
    tex = _TEXT.sub(_without_mathematics, tex)
    if "\\\\" in tex and not re.search(r"\\begin|\\substack", tex):
        # The typesetter would join the lines.
        lines = "aligned" if "&" in tex else "gathered"
        return rf"\begin{{{lines}}}{tex}\end{{{lines}}}"
    return tex


def _without_mathematics(text: re.Match[str]) -> str:
    r"""Turn `\text{if $x$}` into `\text{if }{x}`, and let a name keep its underscores."""
    pieces = text[2].split("$")
    pieces[::2] = [text[1] + "{" + re.sub(r"(?<!\\)_", r"\\_", x) + "}" for x in pieces[::2]]
    pieces[1::2] = ["{" + each + "}" for each in pieces[1::2]]
    return "".join(pieces)


def _whitelisted(element: Element, depth: int = 0) -> Block:
    if depth > _MAX_DEPTH:
        raise ValueError("The formula is nested too deeply.")
    attributes = {name: value for name, value in element.items() if name in _ATTRIBUTES}
    style = element.get("style", "") + element.get("notation", "")
    if classes := [name for cue, name in _CLASSES.items() if cue in style]:
        attributes["class"] = " ".join(classes)
    return Block(
        "mathml",
        element.tag if element.tag in _ELEMENTS else "mrow",
        (
            *(Block("attribute", name, (value,)) for name, value in attributes.items()),
            *([element.text] if element.text else []),
            *(_whitelisted(child, depth + 1) for child in element),
        ),
    )


def _breakable(formula: Block) -> tuple[Block, ...]:
    """Chromium never breaks a line within a formula, so a long one is cut after its relations."""
    pieces: list[list[str | Block]] = [[]]
    for each in formula.content:
        pieces[-1].append(each)
        if isinstance(each, Block) and each.label == "mo" and _RELATIONS & {*each.content}:
            pieces.append([])
    return tuple(formula._replace(content=tuple(piece)) for piece in pieces if piece)
