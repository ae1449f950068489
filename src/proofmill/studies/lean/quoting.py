"""Text as a prompt or a page quotes it: on one line, cut short, or fenced."""

import re
from collections.abc import Sequence


def one_line(text: str) -> str:
    return " ".join(text.split())


def clipped(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[:longest].rstrip()} […]"


def capped(lines: Sequence[str], most: int) -> list[str]:
    return [*lines[:most], *([f"[… {len(lines) - most} more]"] if len(lines) > most else [])]


def fenced(text: str, language: str = "") -> str:
    """`text` within a fence that nothing in it can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
