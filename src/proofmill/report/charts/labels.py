"""Fits labels into a width by wrapping them. None is ever cut, so none can lose its meaning."""

import re
from unicodedata import east_asian_width

from proofmill.config.display_names import DisplayNames
from proofmill.report.medium import Medium

SEPARATOR = " · "

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
# A line ends after a cell's model if it can, then after a word, within a name, or anywhere.
_BREAKS = [re.compile(each) for each in ("(?<= · )", "(?<= )(?!· )", r"(?<=[-_/,])|(?=[+\[])", "")]
# Widths in DejaVu Sans, in ems and rounded up, of the characters that are not of a digit's width.
_EMS = {
    **dict.fromkeys("ijl.,' ·", 0.32),
    **dict.fromkeys("frtIJ-()[]/\\:;|!", 0.41),
    **dict.fromkeys("cszxyvk_", 0.57),
    **dict.fromkeys("ABCDGHNOQRUVXZ&w+=<>#~^¬→", 0.82),
    **dict.fromkeys("mMW%@…—", 1),
}
_BOLD = 1.14


def printable(text: str) -> str:
    """Spell out control characters, which SVG cannot hold."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def displayed(label: str, names: DisplayNames) -> str:
    """Give each part of a label its display name, and keep a remark such as `(partial)`."""

    def renamed(part: str) -> str:
        ends = [found.start() for found in re.finditer(r" \(|$", part)]
        end = max((each for each in ends if part[:each] in names.written), default=ends[0])
        return names(part[:end]) + part[end:]

    return printable("".join(map(renamed, re.split(f"({SEPARATOR}|: )", label))))


def text_width(text: str, medium: Medium, *, bold: bool = False) -> float:
    """Return the most pixels that the text's longest line may take."""
    ems = max(sum(_ems(each, medium) for each in line) for line in text.split("\n"))
    return ems * medium.font_size * (_BOLD if bold else 1)


def text_height(text: str, medium: Medium) -> int:
    return (text.count("\n") + 1) * medium.line_height if text else 0


def wrapped(text: str, width: float, medium: Medium, *, bold: bool = False) -> str:
    def fits(line: str) -> bool:
        return text_width(line.rstrip(), medium, bold=bold) <= width

    def pieces(whole: str, level: int) -> list[str]:
        if fits(whole) or level == len(_BREAKS):
            return [whole]
        return [each for part in _BREAKS[level].split(whole) for each in pieces(part, level + 1)]

    lines = [""]
    for piece in pieces(text, 0):
        if lines[-1] and not fits(lines[-1] + piece):
            lines.append("")
        lines[-1] += piece
    return "\n".join(line.rstrip() for line in lines)


def _ems(character: str, medium: Medium) -> float:
    if east_asian_width(character) in "WF":
        return 1
    return _EMS.get(character, 0.64 if character.isascii() else 0.8) * medium.letter_width
