"""Searches a long text only around cues: plain strings, which are far quicker to find.

A pattern that ignores case, or begins with alternatives, is tried at every character.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property


class CuedText:
    """A text in which cues can be found, whatever their letter case."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def lowered(self) -> str:
        """The text in lower case, with `?` for each character that `re.I` equates with no ASCII."""
        text = self.text
        for letter, plain in zip("İıſ\N{KELVIN SIGN}", "iisk", strict=True):
            text = text.replace(letter, plain)
        return text.encode("ascii", "replace").lower().decode("ascii")

    def find(self, cues: Iterable[str], start: int = 0, end: int | None = None) -> list[int]:
        """Where cues begin, from `start` to `end`. Each is lower-case ASCII, or has no case."""
        start, end = max(start, 0), len(self.text) if end is None else end
        places = []
        for cue in cues:
            text = self.lowered if cue.isascii() else self.text
            place, limit = start - 1, end + len(cue) - 1
            while (place := text.find(cue, place + 1, limit)) >= 0:
                places.append(place)
        return sorted(places)


def matches_at(
    pattern: re.Pattern[str], text: str, places: Iterable[int]
) -> Iterator[re.Match[str]]:
    """Like `pattern.finditer(text)`, for a pattern that can match only at `places`."""
    end = 0
    for place in sorted(places):
        if place >= end and (match := pattern.match(text, place)):
            end = max(match.end(), place + 1)
            yield match
