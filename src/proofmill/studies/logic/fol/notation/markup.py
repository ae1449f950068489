"""Takes Markdown, LaTeX's fonts and spacing, and full-width forms out of a line of formulas."""

import re

from proofmill.reading.patterns import regex

QUOTED = r'"(?:[^"\\]|\\.)*+"?'

_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) not in "＂＼"}
_CHARACTERS = _ASCII | str.maketrans("￢、\u200b\u2060\ufeff", "¬,   ")

# Text with none of these has no markup, and most lines of a long reply have none.
_MARKUP_SIGN = regex(rf"[\\{{$*`<{re.escape(''.join(map(chr, _CHARACTERS)))}]")
_QUOTED = regex(f"({QUOTED})")
_FONT = regex(
    r"\\(?:text(?:rm|it|bf|tt|sf|sc)?|math(?:rm|it|bf|tt|sf)|operatorname|mbox)\s*+\{([^{}]*+)\}"
)
_SUBSCRIPTED_VARIABLE = regex(r"(?:(?<=\\forall)|(?<=\\exists))(?:_?\{([^{}]*+)\}|_(\w))")
_JOINED_NAME = regex(r"(?<!\w)(?:\w++(?:\\_|(?<=_)\{\w++\}))++")
_SPACING = regex(
    r"""\\\\(?:\[\d++\w\w\])? | (?<!/)\\(?:[\s,;:!()\[\]] | (?=[{}]))
    | \\(?:left|right|[bB]igg?[lr]?|q?quad|displaystyle|item|boxed|nonumber)(?![a-zA-Z])
    | \\(?:begin|end|tag)\{[\w*]++\} | \$(?!\d) | \*\*++ | ` | <br\s?/?>""",
    re.X,
)


def plain(text: str) -> str:
    """Replaces markup with spaces, so that columns do not move. Quoted names are untouched."""
    if not _MARKUP_SIGN.search(text):
        return text
    parts = _QUOTED.split(text)
    parts[::2] = map(_plain, parts[::2])
    return "".join(parts)


def _plain(text: str) -> str:
    text = text.translate(_CHARACTERS)
    if "\\" in text or "{" in text:
        # The padding goes in front, so that a name still touches its bracket.
        text = _FONT.sub(lambda match: match[1].rjust(len(match[0])), text)
        text = _SUBSCRIPTED_VARIABLE.sub(lambda m: (m[1] or m[2] or "").rjust(len(m[0])), text)
        text = _JOINED_NAME.sub(lambda m: re.sub(r"[\\{}]", "", m[0]).rjust(len(m[0])), text)
    return _SPACING.sub(lambda match: " " * len(match[0]), text)
