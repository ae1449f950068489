"""Text as a prompt or a page quotes it: on one line, cut short, or fenced."""

import re
from collections.abc import Sequence


def one_line(text: str) -> str:
    return " ".join(text.split())


def clipped(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[:longest].rstrip()} […]"


def abridged(text: str, other: str, longest: int) -> str:
    """About `longest` characters of `text`: its ends, and where it differs from `other`."""
    if len(text) <= longest:
        return text
    places = [0, len(text)]
    if text != other:
        start = _agreement(text, other)
        places += [start, len(text) - _agreement(text[start:][::-1], other[start:][::-1])]
    reach = longest // (2 * len(places) - 2)
    shown, end = "", 0
    for place in sorted(places):
        if place - reach > end:
            shown, end = f"{shown} […] ", place - reach
        shown, end = shown + text[end : place + reach], place + reach
    return shown


def _agreement(text: str, other: str) -> int:
    """The length of the beginning that they share."""
    differing = (at for at, (a, b) in enumerate(zip(text, other, strict=False)) if a != b)
    return next(differing, min(len(text), len(other)))


def more(count: int) -> list[str]:
    """The line that stands for those left out, if there are any."""
    return [f"[… {count} more]"] if count > 0 else []


def capped(lines: Sequence[str], most: int) -> list[str]:
    return [*lines[:most], *more(len(lines) - most)]


def fenced(text: str, language: str = "") -> str:
    """`text` within a fence that nothing in it can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
