"""Undoes a page's line breaks, and gives each statement and option a line of its own."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_SERIES = ("1-9１-９", "ア-ン", "a-zａ-ｚ", "A-ZＡ-Ｚ", "Ⅰ-Ⅹ")
_ROWS = [
    (re.compile(f"[{labels}] ?[．.]"), re.compile(f" (?=[{labels}] ?[．.])")) for labels in _SERIES
]
_OPENING = re.compile(
    rf"""(?:[{"".join(_SERIES)}]|[1１]\d)\ ?[．.]           # a statement or an option
    | (?:学生|教授|教員)\ ?[A-ZＡ-Ｚ甲乙丙]?\ ?[．.：:]     # a speaker
    | [A-ZＡ-Ｚ甲乙丙]\ ?説\ ?[：:．.]                      # a view
    | [（(]参照条文[）)] | 第\d+条(?:の\d+)?\               # a quoted statute
    """,
    re.VERBOSE,
)
_CAPTION = re.compile(r"【[^【】]{1,12}】")
_DECIMAL = re.compile(r"\d+[．.]\d")
_ANOTHER_OPTION = re.compile(r" \d[．.]")
_SLOT_MARKS = re.compile(r" ?(?:[（(] ?解答欄.*[）)]|[［\[][NＮ№].{1,9}[］\]])")


class PrintedLine(NamedTuple):
    """A line of a booklet, as the page breaks it."""

    text: str
    full: bool
    """Whether it runs to the right margin, so that the next line may continue it."""


def paragraphs(lines: Iterable[PrintedLine]) -> list[str]:
    found: list[str] = []
    previous = None
    for line in lines:
        if previous is None or _starts_afresh(line.text, previous, found[-1]):
            found.append(line.text)
        else:
            found[-1] += line.text
        previous = line
    # A blank that was broken over two lines has lost its space.
    return [item for paragraph in found for item in _items(paragraph.replace("（）", "（ ）"))]


def _starts_afresh(text: str, previous: PrintedLine, paragraph: str) -> bool:
    if _CAPTION.fullmatch(paragraph):
        return True
    _, full_stop, tail = paragraph.rpartition("。")
    if _inside_brackets(tail):
        return False
    marked = bool(full_stop and _SLOT_MARKS.fullmatch(tail))
    ended = marked or paragraph.endswith(("。", "。」", "。）"))
    if _CAPTION.fullmatch(text):
        return True
    if _DECIMAL.match(text) and previous.full and not ended:
        return bool(_ANOTHER_OPTION.search(paragraph))
    if _OPENING.match(text):
        return True
    return marked or (ended and not previous.full)


def _inside_brackets(text: str) -> bool:
    return sum(map(text.count, "（(［[")) > sum(map(text.count, "）)］]"))


def _items(paragraph: str) -> list[str]:
    """Splits a row on which several short options or terms are printed side by side."""
    for label, before_label in _ROWS:
        if label.match(paragraph):
            return before_label.split(paragraph)
    return [paragraph]
