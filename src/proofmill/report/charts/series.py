"""Draws the figures that have two axes and a key: lines and scatter plots."""

from collections.abc import Mapping, Sequence
from itertools import cycle, islice
from math import dist, log10
from typing import Any

import altair as alt

from proofmill.report.charts.grid import (
    INK,
    Grid,
    distinct,
    from_fields,
    inner_width,
    marks,
    most_across,
)
from proofmill.report.charts.labels import text_height, text_width, wrapped
from proofmill.report.medium import Medium
from proofmill.report.parts import Chart
from proofmill.report.points import PALETTE, Point

# Eight shapes and five dashes tell forty lines apart without colour.
_SHAPES = (
    *("circle", "square", "triangle-up", "diamond", "triangle-down", "cross"),
    *("triangle-right", "triangle-left"),
)
_DASHES = ([1, 0], [6, 3], [1.5, 2.5], [8, 2.5, 1.5, 2.5], [3.5, 3.5])
# A panel's least width and its height, in ems.
_SMALL, _USUAL, _TALL = (11, 7), (18, 12), (18, 20)
_FEW_LINES = 6
_SYMBOL_WIDTH = 36
_INSET = 10
_LOG_SPREAD = 30
_PARTIAL = "Hollow marks are partial."


def draw_lines(
    points: Sequence[Point], medium: Medium, *, x_title: str, levels: Mapping[str, float], note: str
) -> Chart:
    rows, columns = distinct(p.row for p in points), distinct(p.column for p in points)
    margin = max((text_width(each, medium) + 6 for each in levels), default=0)
    to_scale = all(each.x is not None for each in points)
    size = _TALL if len(rows) > _FEW_LINES else _USUAL
    grid = _grid(points, medium, size, margin)
    # In a paper's column, many panels must shrink to fit on the page.
    if medium.exported and to_scale and size == _USUAL and grid.across == 1 and grid.rows > 3:
        grid = _grid(points, medium, _SMALL, margin)
    if to_scale:
        places = sorted({each.x or 0 for each in points})
        scale = alt.Scale(domain=[places[0], places[-1]], nice=False, zero=False, padding=_INSET)
        x = alt.X("x:Q", scale=scale, axis=alt.Axis(values=places, format="~f", labelFlush=False))
    else:
        x = alt.X("x:Q", scale=alt.Scale(domain=[-0.5, len(columns) - 0.5], nice=False), axis=None)
        _write_columns(grid, columns)
    _write_x_title(grid, x_title)
    for each in points:
        series = rows.index(each.row)
        # Side by side, the intervals of one column do not hide each other.
        aside = (series - (len(rows) - 1) / 2) * min(0.05, 0.5 / len(rows))
        place = each.x if to_scale else columns.index(each.column) + aside
        grid.add_point(each, x=place, series=series, filled=int(not each.partial))
    for series, (left, top) in enumerate(_write_key(grid, rows, points)):
        grid.add("key", 0, series=series, px=left, py=top + medium.line_height / 2)

    colours = list({each.row: each.colour for each in points}.values())
    hues = _by_series(colours if len(set(colours)) == len(rows) else PALETTE, len(rows))
    colour = alt.Color(**hues)
    stroke = colour, alt.StrokeDash(**_by_series(_DASHES, len(rows)))
    symbol = colour, alt.Fill(**hues), alt.Shape(**_by_series(_SHAPES, len(rows)))
    base = marks("point").encode(x=x)
    y = _value_axis(points, whole=to_scale, grid=not levels)
    band, bar = base.mark_area(opacity=0.15, aria=False), base.mark_rule(opacity=0.55, aria=False)
    look: dict[str, Any] = {"size": 3.5 * medium.font_size, "opacity": 1, "strokeWidth": 1.2}
    sample = marks("key", x="px", x2=f"px + {_SYMBOL_WIDTH - 6}", y="py")
    middle = marks("key", x=f"px + {_SYMBOL_WIDTH / 2 - 3}", y="py")
    layers = [
        (band if to_scale else bar).encode(y="low:Q", y2="high:Q", color=colour),
        base.mark_line(strokeWidth=1.5, aria=False).encode(y, *stroke),
        base.mark_point(**look, **from_fields(fillOpacity="filled")).encode(
            y, *symbol, href="link:N", description="description:N"
        ),
        sample.mark_rule(strokeWidth=1.5, aria=False).encode(*stroke),
        middle.mark_point(aria=False, **look).encode(*symbol),
    ]
    if any(each.line is not None for each in points):
        upright = marks("point").transform_aggregate(x="max(line)", groupby=["series"])
        layers.append(upright.mark_rule(aria=False).encode(x, *stroke))
    return grid.chart([*_levels(grid, levels), *layers], note)


def draw_scatter(points: Sequence[Point], medium: Medium, *, x_title: str, note: str) -> Chart:
    """Each mark has its row's number beside it, since a few shapes cannot name dozens of cells."""
    rows = distinct(each.row for each in points)
    grid = _grid(points, medium, _TALL, 0)
    places = [each.x or 0 for each in points]
    least, most = min(places), max(places)
    logarithmic = least > 0 and most > _LOG_SPREAD * least
    ends = (least / 1.4, most * 1.4) if logarithmic else (min(0, least), 1.08 * most or 1)
    _write_x_title(grid, x_title + (" (log scale)" if logarithmic else ""))
    stretch = log10 if logarithmic else float
    (start, end), (low, high) = map(stretch, ends), _value_range(points)
    for panel, name in enumerate(grid.panels):
        own = [each for each in points if each.panel == name]
        spots = [
            (
                grid.width * (stretch(each.x or 0) - start) / (end - start),
                grid.height * (high - (each.value or 0)) / (high - low),
            )
            for each in own
        ]
        for each, spot, (left, top) in zip(own, spots, _beside(spots, grid), strict=True):
            grid.add_point(each, x=each.x, filled=int(not each.partial))
            grid.add("leader", panel, px=spot[0], py=spot[1], to_x=left, to_y=top)
            label = str(rows.index(each.row) + 1)
            grid.write(panel, label, left, top - medium.line_height / 2, align="center")
    for number, (left, top) in enumerate(_write_key(grid, rows, points), 1):
        grid.write(0, str(number), left + _SYMBOL_WIDTH - 8, top, align="right", weight="bold")

    scale = alt.Scale(type="log" if logarithmic else "linear", domain=ends, nice=False)
    base = marks("point").encode(
        x=alt.X("x:Q", scale=scale, axis=alt.Axis(tickCount=4, format=",~r")),
        color=alt.Color("colour:N", scale=None),
    )
    towards = {axis: f"p{axis} * 0.4 + datum.to_{axis} * 0.6" for axis in "xy"}
    leader = marks("leader", x="px", y="py", x2=towards["x"], y2=towards["y"])
    solid = from_fields(fill="colour", fillOpacity="filled")
    layers = [
        base.mark_rule(opacity=0.4, aria=False).encode(y="low:Q", y2="high:Q"),
        leader.mark_rule(color=INK, strokeWidth=0.6, aria=False),
        base.mark_point(size=3 * medium.font_size, opacity=1, strokeWidth=1.2, **solid).encode(
            y=_value_axis(points, whole=False), href="link:N", description="description:N"
        ),
    ]
    return grid.chart(layers, note)


def _grid(points: Sequence[Point], medium: Medium, size: tuple[int, int], margin: float) -> Grid:
    panels, axis = distinct(each.panel for each in points), int(text_width("100%", medium)) + 8
    room = inner_width(medium) - margin - _INSET
    across = most_across(len(panels), room, size[0] * medium.font_size)
    width, height = int(room / across - axis), size[1] * medium.font_size
    below = medium.line_height + 4
    return Grid(medium, panels, across, axis, width, axis, height, above=6, below=below)


def _value_range(points: Sequence[Point]) -> tuple[float, float]:
    """Return the tenths of the scale that hold all values and intervals."""
    known = [end for p in points for end in (p.low, p.value, p.high) if end is not None]
    tenth = points[0].full / 10
    low, high = min(known) // tenth * tenth, -(-max(known) // tenth) * tenth
    return min(low, high - tenth), high


def _value_axis(points: Sequence[Point], *, whole: bool, grid: bool = True) -> alt.Y:
    full = points[0].full
    axis = alt.Axis(format="~%" if full == 1 else "~f", tickCount=2 if whole else 4, grid=grid)
    low, high = _value_range(points)
    domain = [min(0, low), max(full, high)] if whole else [low, high]
    return alt.Y("value:Q", axis=axis, scale=alt.Scale(domain=domain, nice=False, zero=False))


def _by_series(styles: Sequence[object], count: int) -> dict[str, Any]:
    scale = {"domain": list(range(count)), "range": list(islice(cycle(styles), count))}
    return {"field": "series", "type": "nominal", "scale": scale, "legend": None}


def _write_columns(grid: Grid, columns: Sequence[str]) -> None:
    """Name the columns under each panel. Names whose words do not fit are turned upright."""
    medium, step, names = grid.medium, grid.width / len(columns), list(map(grid.name, columns))
    fit = all(text_width(word, medium) <= step - 4 for name in names for word in name.split())
    labels = [wrapped(name, step - 4, medium) if fit else name for name in names]
    grid.below = 4 + max((text_height if fit else text_width)(each, medium) for each in labels)
    style = {"align": "center"} if fit else {"align": "right", "angle": 270}
    top = grid.height + 4 - (0 if fit else medium.line_height / 2)
    for panel in range(len(grid.panels)):
        for place, label in enumerate(labels):
            grid.write(panel, label, (place + 0.5) * step, top, **style)


def _write_x_title(grid: Grid, title: str) -> None:
    text = wrapped(grid.name(title), grid.width, grid.medium)
    for panel in range(len(grid.panels)) if text else ():
        grid.write(panel, text, grid.width / 2, grid.height + grid.below, align="center")
    grid.below += text_height(text, grid.medium)


def _write_key(
    grid: Grid, rows: Sequence[str], points: Sequence[Point]
) -> list[tuple[float, float]]:
    """Name the rows above the panels, and return the corner of the room for each one's symbol."""
    medium, room = grid.medium, inner_width(grid.medium)
    names = [wrapped(grid.name(row), room - _SYMBOL_WIDTH, medium) for row in rows]
    step = max(text_width(each, medium) for each in names) + _SYMBOL_WIDTH + 12
    across = most_across(len(names), room + 12, step)
    lines = [names[first : first + across] for first in range(0, len(names), across)]
    if any(each.partial for each in points):
        lines.append([_PARTIAL])
    heights = [max(text_height(each, medium) for each in line) + 2 for line in lines]
    corners, top = [], grid.top - sum(heights) - 8
    for line, height in zip(lines, heights, strict=True):
        for place, name in enumerate(line):
            corners.append((place * step - grid.left + 1, top))
            grid.write(0, name, corners[-1][0] + _SYMBOL_WIDTH - 1, top)
        top += height
    return corners[: len(rows)]


def _levels(grid: Grid, levels: Mapping[str, float]) -> list[alt.Chart]:
    for panel in range(len(grid.panels)):
        for label, level in levels.items():
            grid.add("level", panel, px=0, end=grid.width, py=(y := grid.height * (1 - level)))
            if (panel + 1) % grid.across == 0:
                grid.write(panel, label, grid.width + 4, y - grid.medium.line_height / 2)
    rule = marks("level", x="px", x2="end", y="py").mark_rule(color=INK, opacity=0.45, aria=False)
    return [rule] if levels else []


def _beside(spots: Sequence[tuple[float, float]], grid: Grid) -> list[tuple[float, float]]:
    """Find for each mark the nearest place in the panel that no mark or number has taken."""
    em, taken = grid.medium.font_size, list(spots)
    steps = [(x * em / 2, y * em / 2) for x in range(-12, 13) for y in range(-12, 13)]
    steps.sort(key=lambda step: (dist(step, (0, 0)), abs(step[1]), -step[0]))

    def is_free(place: tuple[float, float]) -> bool:
        inside = em < place[0] < grid.width and em / 2 < place[1] < grid.height - em / 2
        return inside and all(
            abs(place[0] - x) >= 1.45 * em or abs(place[1] - y) >= 1.2 * em for x, y in taken
        )

    for x, y in spots:
        places = ((x + right, y + down) for right, down in steps)
        taken.append(next(filter(is_free, places), (x, y - em)))
    return taken[len(spots) :]
