"""Removes what surrounds data that was pasted from a chat or a web page."""

import re

from proofmill.reading.json_items import looks_like_json

_OPENING_FENCE = re.compile(r"\s*+```\w*+[ \t]*+\n")
_COMMENT_LINES = re.compile(r"(?:\s*+(?://|#).*+\n)++")


def unwrapped(text: str) -> str:
    """`text` without a Markdown fence around it or comments above JSON. Line numbers are kept."""
    if (fence := _OPENING_FENCE.match(text)) and text.rstrip().endswith("\n```"):
        text = _blanked(fence).rstrip().removesuffix("```")
    if (comments := _COMMENT_LINES.match(text)) and looks_like_json(rest := _blanked(comments)):
        return rest
    return text


def _blanked(start: re.Match[str]) -> str:
    return "\n" * start[0].count("\n") + start.string[start.end() :]
