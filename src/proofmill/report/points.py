"""A figure's values, each with its interval."""

from typing import NamedTuple

from proofmill.report.parts import Entry

# Middle tones, which show on white and on black, and differ to colour-blind eyes.
PALETTE = (
    *("#3b7dd8", "#dd8420", "#1a9e82", "#b565b3", "#d4574e", "#7d8896", "#9a9a2c", "#3fb1d3"),
    *("#9c6b45", "#7d66e3", "#e87fa8", "#58b04a"),
)

Estimate = tuple[float | None, float | None, float | None]
"""A value, and the ends of its interval."""


class Point(NamedTuple):
    """One value of a figure, with its interval, its place and the items that it links to."""

    row: str
    panel: str
    value: float | None
    low: float | None = None
    high: float | None = None
    link: str = ""
    colour: str = PALETTE[0]
    partial: bool = False
    column: str = ""
    """Its column within the panel, for a heat map or a trend."""
    full: float = 1
    """The end of the scale. At 1 the value is a share."""
    line: float | None = None
    """A threshold to draw, such as a pass mark."""
    x: float | None = None
    """Its place on a numeric axis, for a scatter plot or a trend."""

    def written(self, value: float | None) -> str:
        """Round a value. Charts and tables both print this, so they cannot differ."""
        if value is None:
            return "–"
        return f"{value:z.1%}" if self.full == 1 else f"{value:z.1f}".removesuffix(".0")

    @property
    def marked_row(self) -> str:
        """Its row, which says if the point is partial, unless a label does so already."""
        unsaid = self.partial and "(partial" not in self.row + self.panel
        return f"{self.row} (partial)" if unsaid else self.row

    @property
    def entry(self) -> Entry:
        dash = " to " if (self.low or 0) < 0 else "–"
        ends = f"{self.written(self.low)}{dash}{self.written(self.high)}".replace("%", "")
        return Entry(self.written(self.value), "" if self.low is None else ends, self.link)
