"""Cuts text out of a Lean file at the positions that the extractor gives."""

import re
from bisect import bisect_right
from collections.abc import Sequence

ELLIPSIS = "…"

Span = tuple[int, int]


class Source:
    """A file's text as Lean saw it, addressed by byte."""

    def __init__(self, text: str) -> None:
        self.data = text.removeprefix("\ufeff").replace("\r\n", "\n").encode()
        self._line_starts = [0, *(match.end() for match in re.finditer(b"\n", self.data))]

    def line(self, position: int) -> int:
        return bisect_right(self._line_starts, position)

    def column(self, position: int) -> int:
        return len(self._before(position))

    def indent(self, position: int) -> int:
        """The indentation of the line that holds `position`, counting a `·` as a space."""
        lead = self._before(position)
        return len(lead) - len(lead.lstrip(" ·"))

    def text(self, start: int, stop: int) -> str:
        return self.data[start:stop].decode()

    def excerpt(self, span: Span, holes: Sequence[Span] = ()) -> str:
        """The text of `span` with its holes elided, less the indentation of its first line."""
        edges = [span[0], *(edge for hole in holes for edge in hole), span[1]]
        first, *between = (self.text(*pair) for pair in zip(edges[::2], edges[1::2], strict=True))
        pieces = [first, *(piece for piece in between[:-1] if piece.strip()), *between[-1:]]
        leads = (piece.rstrip() + " " if piece[-1:].isspace() else piece for piece in pieces[:-1])
        indent = self.indent(span[0])
        return re.sub(rf"\n {{0,{indent}}}", "\n", ELLIPSIS.join([*leads, pieces[-1]]))

    def _before(self, position: int) -> str:
        return self.text(self._line_starts[self.line(position) - 1], position)
