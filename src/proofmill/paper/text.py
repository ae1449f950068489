"""Any text as LaTeX, and an estimate of how wide it is set."""

import re
from unicodedata import category, east_asian_width, lookup

from proofmill.terminal.formats import LATEX_ESCAPES

_GREEK = (
    "alpha beta gamma delta zeta eta theta iota kappa mu nu xi pi rho sigma tau phi chi psi omega"
)
# Lean's names often have these, which neither pdflatex nor the usual text fonts know.
_MATHEMATICS = {
    **{lookup(f"GREEK SMALL LETTER {name}"): f"\\{name}" for name in _GREEK.split()},
    **{chr(ord("₀") + digit): f"_{digit}" for digit in range(10)},
    "ε": r"\varepsilon",
    "λ": r"\lambda",
}
_SPELLINGS = {
    **LATEX_ESCAPES,
    **{ord(mark): f"${code}$" for mark, code in _MATHEMATICS.items()},
    ord("–"): "--",
}
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=[!?`])(?=`)|(?<=')(?=')")
_NO_LIGATURE = r"\kern0pt{}"  # LuaTeX joins letters across a bare {}.
_PIECE = re.compile(r"[^-_/@+.=\s]{1,6}[-_/@+.=]?|.")
_EMS = {
    **dict.fromkeys(" .,:;'![]ijl", 0.3),
    **dict.fromkeys("-()frstI", 0.4),
    **dict.fromkeys("ABCDEFGHKLNOPQRTUVXYZw+=@#%&<>", 0.78),
    **dict.fromkeys("MWm", 1.0),
}


def escaped(text: str) -> str:
    """Return LaTeX that prints the text as it is, with control characters spelt out."""
    return _NO_LIGATURE.join(part.translate(_SPELLINGS) for part in _LIGATURE.split(_visible(text)))


def breakable(text: str) -> str:
    """Escape a name so that it can wrap: after a separator, or if it has none, within a word."""
    pieces = _PIECE.findall(_visible(text))
    return "".join(
        escaped(piece) + (r"\penalty5000{}" if piece[-1].isalnum() else r"\allowbreak{}")
        for piece in pieces[:-1]
    ) + escaped("".join(pieces[-1:]))


def width(text: str) -> float:
    """Return about how many ems the text takes in Computer Modern, which is a wide font."""
    return sum(
        1 if east_asian_width(mark) in "WF" else _EMS.get(mark, 0.53) for mark in _visible(text)
    )


def _visible(text: str) -> str:
    spaced = (" " if category(mark) == "Zs" else mark for mark in text)
    return "".join(mark if mark.isprintable() else ascii(mark)[1:-1] for mark in spaced)
