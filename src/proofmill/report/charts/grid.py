"""Lays a figure's panels out, with the words around them.

Vega would make room for text by measuring it in a font that the reader may not have. So labels are
placed here, in pixels from a panel's top left corner, and Vega draws the scales and the marks.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import Any

import altair as alt

from proofmill.report.charts.labels import displayed, printable, text_height, wrapped
from proofmill.report.medium import Medium
from proofmill.report.parts import Chart
from proofmill.report.points import Point

# The page's stylesheet swaps these two for its own.
INK, LINE = "#4b5563", "#dfe3e8"
_FONT = "Helvetica, Arial, Liberation Sans, sans-serif"
_PADDING = 3
_SPACE = 8
_PIXEL_CHANNELS: dict[str, Any] = {
    "x": alt.XValue,
    "x2": alt.X2Value,
    "y": alt.YValue,
    "y2": alt.Y2Value,
}


def distinct(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))


def most_across(count: int, room: float, each: float) -> int:
    """Return how many panels to put in a row, so that the rows are few and evenly filled."""
    return ceil(count / ceil(count / max(1, room // each)))


def inner_width(medium: Medium) -> int:
    return medium.width - 2 * _PADDING


def marks(kind: str, **pixels: str) -> alt.Chart:
    """Start a layer for the records of one kind. `pixels` places them by fields, with no scale."""
    placed = (_PIXEL_CHANNELS[name](source) for name, source in from_fields(**pixels).items())
    return alt.Chart().transform_filter(alt.datum.kind == kind).encode(*placed)


def from_fields(**properties: str) -> dict[str, Any]:
    """Set a mark's properties from its record, without a scale."""
    return {name: {"expr": f"datum.{source}"} for name, source in properties.items()}


@dataclass
class Grid:
    medium: Medium
    panels: Sequence[str]
    across: int
    left: float
    """The room before the first column of panels."""
    width: float
    """Of one panel, like `height`."""
    gap: float
    height: float = 0
    above: float = 0
    """The room between a panel and its title."""
    below: float = 0
    records: list[dict[str, object]] = field(default_factory=list)

    def add(self, kind: str, panel: int, **fields: object) -> None:
        self.records.append({"kind": kind, "panel": panel, **fields})

    def add_point(self, point: Point, **fields: object) -> None:
        entry, where = point.entry, filter(None, (point.panel, point.marked_row, point.column))
        description = f"{', '.join(map(self.name, where))}: {entry.text}"
        description += f" ({entry.aside})" if entry.aside else ""
        own = {
            name: getattr(point, name)
            for name in ("value", "low", "high", "line", "link", "colour")
        }
        words = {"label": entry.text, "description": description}
        self.add("point", self.panels.index(point.panel), **own | words | fields)

    def write(self, panel: int, text: str, x: float, top: float, **style: object) -> None:
        usual = {"align": "left", "weight": "normal", "angle": 0}
        y = top + self.medium.line_height / 2
        self.add("text", panel, text=text, px=round(x, 1), py=round(y, 1), **usual | style)

    def name(self, label: str) -> str:
        return displayed(label, self.medium.names)

    @property
    def titles(self) -> list[str]:
        room = self.width + self.gap - _SPACE if self.across > 1 else inner_width(self.medium)
        room = min(room, inner_width(self.medium) - self._title_x - self._last_column)
        return [wrapped(self.name(each), room, self.medium, bold=True) for each in self.panels]

    @property
    def top(self) -> float:
        """Where the tallest title begins."""
        return -self.above - max(text_height(each, self.medium) for each in self.titles) - 3

    @property
    def pitch(self) -> float:
        """From one row of panels to the next."""
        return self.height + self.below + _SPACE - self.top

    @property
    def rows(self) -> int:
        return ceil(len(self.panels) / self.across)

    def chart(self, layers: Sequence[alt.Chart], note: str) -> Chart:
        """Repeat the layers in each panel. The note goes under an exported figure."""
        medium = self.medium
        for panel, title in enumerate(self.titles):
            top = -self.above - text_height(title, medium) - 3
            self.write(panel, title, self._title_x - self.left, top, weight="bold")
        if medium.exported and note:
            text = wrapped(printable(note), inner_width(medium), medium)
            self.write(
                (self.rows - 1) * self.across, text, -self.left, self.height + self.below + 4
            )
        # An unseen rule gives the figure its whole width.
        self.add("span", 0, px=-self.left, end=inner_width(medium) - self.left - 1, py=0)
        span = marks("span", x="px", x2="end", y="py").mark_rule(opacity=0, aria=False)
        style = from_fields(align="align", fontWeight="weight", angle="angle")
        words = (
            marks("text", x="px", y="py")
            .mark_text(color=INK, aria=False, **style)
            .encode(text="text:N")
        )
        layered = alt.layer(
            span,
            *layers,
            words,
            data={"values": []},
            width=self.width,
            height=self.height,
        )
        faceted = layered.facet(
            alt.Facet("panel:O", title=None, header=alt.Header(labelExpr="''", labelPadding=0)),
            columns=self.across,
            bounds="flush",
            spacing={"row": self.pitch - self.height, "column": self.gap},
        )
        size = medium.font_size
        chart: alt.FacetChart = faceted.resolve_scale(x="independent", y="independent").configure(
            font=_FONT,
            padding=_PADDING,
            view={"stroke": None},
            text={"fontSize": size, "lineHeight": medium.line_height, "lineBreak": "\n"},
            axis={"labelColor": INK, "labelFontSize": size, "labelPadding": 4, "title": None}
            | {"domain": False, "ticks": False, "grid": False, "gridColor": LINE},
            axisX={"labelFlush": True, "labelOverlap": "greedy", "labelSeparation": size},
        )
        # Each step above copies the chart, so the records go in last.
        chart.data = {"values": self.records}
        return chart

    @property
    def _title_x(self) -> float:
        return self.left if self.across > 1 else 0

    @property
    def _last_column(self) -> float:
        return (self.across - 1) * (self.width + self.gap)
