"""Finds a goal's equations and inequalities in prose, whether in TeX or in plain symbols.

Formulas are compared by outline: letters, digits and relation signs. So `a n < 2 ^ n` is found in
`$a_n < 2^{n}$`. A formula that is put in words, or rearranged, is not found.
"""

import re
from typing import NamedTuple

from proofmill.reading.patterns import regex
from proofmill.reading.unicode import normalize

_GREEK = "alpha beta gamma delta epsilon varepsilon theta lambda mu pi sigma phi varphi"
_SPELLINGS = {
    **dict.fromkeys(("<", "≤", "≦", "<=", r"\lt", r"\le", r"\leq", r"\leqq", r"\leqslant"), "<"),
    **dict.fromkeys((">", "≥", "≧", ">=", r"\gt", r"\ge", r"\geq", r"\geqq", r"\geqslant"), ">"),
    **dict.fromkeys(("≠", r"\ne", r"\neq"), "≠"),
    **dict.fromkeys(("∣", r"\mid"), "∣"),
    **dict.fromkeys(("∈", r"\in"), "∈"),
    **{f"\\{name}": letter for name, letter in zip(_GREEK.split(), "αβγδεεθλμπσφφ", strict=True)},
}
_TOKEN = regex(r"\\[A-Za-z]+|[<>]=|[-=]>|<;>|.")
_KEPT = regex(r"[0-9A-Za-zΑ-ω=]")
_CONNECTIVE = regex(r"\n|[∧∨→↔,:⊢¬]|\b(?:if|then|else)\b")
_RELATION = regex(r"(\w+)([<>=≠∣∈])(\w+)")
_MIRRORED = {"<": ">", ">": "<", "=": "=", "≠": "≠"}


class Relation(NamedTuple):
    """Two outlines and the sign between them. `<` stands for `≤` too, and `>` for `≥`."""

    left: str
    sign: str
    right: str

    def spellings(self) -> list["Relation"]:
        mirrored = _MIRRORED.get(self.sign)
        return [self, *([Relation(self.right, mirrored, self.left)] if mirrored else [])]

    def is_in(self, text: str) -> bool:
        found = outline(text)
        return any("".join(each) in found for each in self.spellings())


def outline(text: str) -> str:
    tokens = _TOKEN.findall(normalize("NFKC", text))
    return "".join(_SPELLINGS.get(each, each if _KEPT.fullmatch(each) else "") for each in tokens)


def relations_in(goals: str) -> list[Relation]:
    found = (_RELATION.fullmatch(outline(part)) for part in _CONNECTIVE.split(_unwrapped(goals)))
    return [Relation(*each.groups()) for each in found if each]


def hypotheses_in(goals: str) -> list[str]:
    return [line for line in _unwrapped(goals).splitlines() if " : " in line and "⊢" not in line]


def _unwrapped(goals: str) -> str:
    """Lean indents the further lines of a long formula."""
    return re.sub(r"\n +", " ", goals)
