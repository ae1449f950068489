"""Draws the figures that have a labelled row for each thing: dot plots and heat maps."""

from collections.abc import Sequence
from itertools import groupby

import altair as alt

from proofmill.report.charts.grid import (
    INK,
    LINE,
    Grid,
    distinct,
    inner_width,
    marks,
    most_across,
)
from proofmill.report.charts.labels import SEPARATOR, displayed, text_height, text_width, wrapped
from proofmill.report.medium import Medium
from proofmill.report.parts import Chart
from proofmill.report.points import Point

_ZOOMED = 0.25
_LABELS_SHARE = 0.34
_GAP = 14
_MAX_ACROSS = 4
# In ems: the lengths of a dot plot's scale, and the room for a title's word or a row's label.
_SHORTEST, _LONGEST, _TITLE, _LABEL = 5, 26, 13, 9
_DIVERGING = ["#e08a35", "#f3f3f1", "#5c9be6"]
# In grey, orange and blue would look alike.
_SEQUENTIAL = ["#f6f8fb", "#c6dbf4", "#7fb0ec"]


class _Rows:
    """The rows' labels and places. If cells' names are long, each model becomes a heading."""

    def __init__(self, points: Sequence[Point], medium: Medium, room: float) -> None:
        self.middles: dict[str, float] = {}
        self.height = self.width = 0.0
        self._labels: list[tuple[str, float, str]] = []
        rows = distinct(each.row for each in points)
        shown = {row: displayed(row, medium.names) for row in rows}
        headed = all(SEPARATOR in row for row in rows) and any(
            text_width(label, medium) > room for label in shown.values()
        )
        for model, own in groupby(rows, lambda row: row.partition(SEPARATOR)[0] if headed else ""):
            if headed:
                name = displayed(model, medium.names)
                heading = wrapped(name, inner_width(medium), medium, bold=True)
                self._labels.append((heading, self.height + 4, "bold"))
                self.height += text_height(heading, medium) + 4
            for row in own:
                name = (
                    displayed(row.partition(SEPARATOR)[2], medium.names) if headed else shown[row]
                )
                label = wrapped(name, room, medium) or " "
                step = text_height(label, medium) + (space := 2 if headed else 6)
                self._labels.append((label, self.height + space / 2, "normal"))
                self.middles[row] = self.height + step / 2
                self.height += step
                self.width = max(self.width, text_width(label, medium) + 8)

    def write(self, grid: Grid) -> None:
        for panel in range(0, len(grid.panels), grid.across):
            for label, top, weight in self._labels:
                grid.write(panel, label, -grid.left, top, weight=weight)


def draw_dots(points: Sequence[Point], medium: Medium, *, zoom: bool, note: str) -> Chart:
    panels = distinct(each.panel for each in points)
    rows = _Rows(points, medium, _LABELS_SHARE * medium.width)
    room, em = inner_width(medium) - rows.width, medium.font_size
    gap = max(_GAP, medium.width // 36)
    words = (word for each in panels for word in displayed(each, medium.names).split())
    longest_word = max((text_width(each, medium, bold=True) for each in words), default=0)

    def laid_out(beside: float) -> Grid:
        least = max(_SHORTEST * em + beside, min(longest_word, _TITLE * em)) + gap
        across = most_across(len(panels), room + gap, max(least, room / _MAX_ACROSS))
        width = min((room + gap) / across - gap - beside, _LONGEST * em)
        below = medium.line_height + 4
        return Grid(
            medium, panels, across, rows.width, int(width), beside + gap, rows.height, below=below
        )

    grid = laid_out(max(text_width(each.entry.text, medium) for each in points) + 8)
    # On paper, the written values give way if that makes a tall figure shorter.
    crowded = medium.exported and grid.rows * grid.pitch > medium.width
    if crowded := crowded and laid_out(em / 2).rows < grid.rows:
        grid = laid_out(em / 2)
    rows.write(grid)
    start = min(0, *(_ends(each)[0] for each in points))
    large = {each.panel for each in points if not zoom or _ends(each)[1] > _ZOOMED}
    for each in points:
        full = each.full if each.panel in large else _ZOOMED
        grid.add_point(each, py=rows.middles[each.row], start=start, full=full)

    base, half = marks("point", y="py"), medium.line_height / 2 + 1
    colour = alt.Color("colour:N", scale=None)
    axis = alt.Axis(tickCount=2, format="%" if points[0].full == 1 else "~f")
    layers = [
        base.mark_rule(color=LINE, aria=False).encode(x="start:Q", x2="full:Q"),
        base.mark_rule(strokeWidth=em - 2, opacity=0.35, aria=False).encode(
            x="low:Q", x2="high:Q", color=colour
        ),
        base.mark_circle(size=4 * em, opacity=1).encode(
            x=alt.X("value:Q", axis=axis, scale=alt.Scale(nice=False)),
            color=colour,
            href="link:N",
            description="description:N",
        ),
    ]
    if not crowded:
        values = base.mark_text(align="left", x=grid.width + 8, color=INK, aria=False)
        layers.append(values.encode(text="label:N", href="link:N"))
    if any(each.line is not None for each in points):
        upright = marks("point", y=f"py - {half}", y2=f"py + {half}")
        threshold = upright.mark_rule(color=INK, strokeDash=[3, 2], aria=False)
        layers.append(threshold.encode(x="line:Q"))
    return grid.chart(layers, note)


def draw_squares(points: Sequence[Point], medium: Medium, *, note: str) -> Chart:
    panels, columns = distinct(p.panel for p in points), distinct(p.column for p in points)
    words = (word for each in columns for word in displayed(each, medium.names).split())
    step = int(max(text_width(each, medium) for each in ("100.0%", *words))) + 4
    width = step * len(columns)
    room = inner_width(medium) + _GAP
    across = most_across(len(panels), room - _LABEL * medium.font_size, width + _GAP)
    spare = room - across * (width + _GAP) - 8
    rows = _Rows(points, medium, max(spare, _SHORTEST * medium.font_size))
    grid = Grid(medium, panels, across, rows.width, width, _GAP, rows.height)
    heads = [wrapped(grid.name(each), step - 2, medium) for each in columns]
    grid.above = max(text_height(each, medium) for each in heads)
    rows.write(grid)
    for panel in range(len(panels)):
        for place, head in enumerate(heads):
            top = -text_height(head, medium)
            grid.write(panel, head, (place + 0.5) * step, top, align="center")
    for each in points:
        x = (columns.index(each.column) + 0.5) * step
        grid.add_point(each, px=x, py=rows.middles[each.row])

    shades = _SEQUENTIAL if medium.exported else _DIVERGING
    scale = alt.Scale(domain=[0, 0.5, 1], range=shades, interpolate="lab")
    wide, high = step / 2 - 1, medium.line_height / 2 + 2
    corners = {"x": f"px - {wide}", "x2": f"px + {wide}", "y": f"py - {high}", "y2": f"py + {high}"}
    squares = (
        marks("point", **corners)
        .mark_rect(cornerRadius=3)
        .encode(
            color=alt.Color("value:Q", scale=scale, legend=None),
            href="link:N",
            description="description:N",
        )
    )
    numbers = marks("point", x="px", y="py").mark_text(color="#111827", aria=False)
    return grid.chart([squares, numbers.encode(text="label:N")], note)


def _ends(point: Point) -> tuple[float, float]:
    known = [each for each in (point.low, point.value, point.high) if each is not None]
    return min(known), max(known)
