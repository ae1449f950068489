"""Draws figures from points, each as a chart and as a table of the same numbers."""

from collections.abc import Iterable, Sequence
from typing import Any

import altair as alt

from proofmill.report.parts import Entry, Figure, Listing
from proofmill.report.points import PALETTE, Point

# The page's stylesheet swaps these two for its own.
_INK, _LINE = "#4b5563", "#dfe3e8"
_FONT = "Helvetica, Arial, Liberation Sans, sans-serif"
_PLOT_WIDTH = 690
_ZOOMED = 0.25


def dot_plot(
    name: str, title: str, caption: str, points: Sequence[Point], *, zoom: bool = False
) -> list[Figure]:
    """Draw a dot and its interval in each row of each panel. Without values there is no figure.

    With `zoom`, panels of small shares get a shorter scale.
    """
    if not (drawn := _known(points)):
        return []
    panels = _distinct(each.panel for each in drawn)
    across = 3 if len(panels) in (5, 6) else min(len(panels), 4)
    data = _data(drawn)
    wide = {each.panel for each in drawn if not zoom or (each.high or 0) > _ZOOMED}
    for record in data["values"]:
        record["full"] = record["full"] if record["panel"] in wide else _ZOOMED
    axis = alt.Axis(tickCount=2, format="%" if drawn[0].full == 1 else "d")
    rows = alt.Y("row:N", sort=_distinct(each.row for each in drawn), title=None)
    width = min(_PLOT_WIDTH // across - 52, 250)
    base = alt.Chart(width=width, height=alt.Step(20)).encode(y=rows)
    colour = alt.Color("colour:N", scale=None)
    layers = [
        base.mark_rule(color=_LINE, aria=False).encode(x="full:Q", x2=alt.X2Datum(0)),
        base.mark_rule(strokeWidth=12, opacity=0.3, aria=False).encode(
            x="low:Q", x2="high:Q", color=colour
        ),
        base.mark_circle(size=50, opacity=1).encode(
            x=alt.X("value:Q", title=None, axis=axis, scale=alt.Scale(nice=False)),
            color=colour,
            href="link:N",
            description="description:N",
        ),
        base.mark_text(align="left", dx=9, color=_INK, aria=False).encode(
            x="full:Q", text="label:N", href="link:N"
        ),
    ]
    if any(each.line is not None for each in drawn):
        mark = alt.Chart().mark_rule(color=_INK, strokeDash=[3, 3], aria=False)
        layers.append(mark.encode(x="max(line):Q"))
    chart = alt.layer(*layers, data=data).facet(_panels(panels), columns=across)
    return [_figure(name, title, caption, chart.resolve_scale(x="independent"), points)]


def heat_map(name: str, title: str, caption: str, points: Sequence[Point]) -> list[Figure]:
    """Draw a coloured square for each row and column of each panel."""
    if not (drawn := _known(points)):
        return []
    panels = _distinct(each.panel for each in drawn)
    columns = _distinct(each.column for each in drawn)
    base = alt.Chart(width=alt.Step(56), height=alt.Step(20)).encode(
        x=alt.X("column:N", sort=columns, title=None, scale=alt.Scale(domain=columns)),
        y=alt.Y("row:N", sort=_distinct(each.row for each in drawn), title=None),
    )
    scale = alt.Scale(
        domain=[0, 0.5, 1], range=["#e08a35", "#f3f3f1", "#5c9be6"], interpolate="lab"
    )
    squares = base.mark_rect(cornerRadius=3, width=54, height=18).encode(
        color=alt.Color("value:Q", scale=scale, legend=None),
        href="link:N",
        description="description:N",
    )
    numbers = base.mark_text(color="#111827", aria=False).encode(
        text=alt.Text("value:Q", format=".0%")
    )
    chart = alt.layer(squares, numbers, data=_data(drawn)).facet(_panels(panels), columns=3)
    return [_figure(name, title, caption, chart.resolve_axis(x="independent"), points)]


def trend(name: str, title: str, caption: str, points: Sequence[Point]) -> list[Figure]:
    """Draw a line for each row of each panel, along the columns."""
    if not (drawn := _known(points)):
        return []
    panels, rows = _distinct(each.panel for each in drawn), _distinct(each.row for each in drawn)
    base = alt.Chart(width=_PLOT_WIDTH // min(len(panels), 3), height=130).encode(
        x=alt.X(
            "column:O",
            title=None,
            sort=_distinct(each.column for each in drawn),
            axis=alt.Axis(labelAngle=-35, labelOverlap=True),
        ),
        color=alt.Color("row:N", title=None, scale=alt.Scale(domain=rows, range=list(PALETTE))),
    )
    value = alt.Y("value:Q", title=None, scale=alt.Scale(zero=False))
    layered = alt.layer(
        base.mark_rule(opacity=0.45, strokeWidth=2, aria=False).encode(y="low:Q", y2="high:Q"),
        base.mark_line(strokeWidth=1.5, aria=False).encode(y=value),
        base.mark_circle(size=45, opacity=1).encode(
            y=value.axis(format="%", tickCount=4, grid=True),
            href="link:N",
            description="description:N",
        ),
        data=_data(drawn),
    )
    return [_figure(name, title, caption, layered.facet(_panels(panels), columns=3), points)]


def _known(points: Iterable[Point]) -> list[Point]:
    return [each for each in points if each.value is not None]


def _distinct(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))


def _panels(names: list[str]) -> alt.Facet:
    return alt.Facet("panel:N", sort=names, title=None)


def _data(points: Iterable[Point]) -> dict[str, Any]:
    def record(point: Point) -> dict[str, object]:
        entry, where = point.entry, ", ".join(filter(None, (point.panel, point.row, point.column)))
        description = f"{where}: {entry.text}" + (f" ({entry.aside})" if entry.aside else "")
        return point._asdict() | {"label": entry.text, "description": description}

    return {"values": [record(each) for each in points]}


def _figure(
    name: str, title: str, caption: str, chart: alt.FacetChart, points: Sequence[Point]
) -> Figure:
    text: dict[str, Any] = {"labelColor": _INK, "labelFontSize": 11.5, "labelLimit": 300}
    styled = chart.configure(
        font=_FONT,
        padding={"left": 2, "top": 4, "right": 8, "bottom": 4},
        view={"stroke": None},
        facet={"spacing": 22},
        axis={**text, "domain": False, "ticks": False, "grid": False, "gridColor": _LINE},
        axisX={"labelAngle": 0, "labelFontSize": 10.5, "labelPadding": 5},
        axisY={"labelPadding": 10},
        header={**text, "labelFontWeight": "bold", "labelAnchor": "start", "labelPadding": 6},
        legend={**text, "orient": "top", "symbolOpacity": 1, "columns": 5},
    )
    partial = any(each.partial for each in points)
    return Figure(name, caption, styled, _numbers(title, points), partial)


def _numbers(title: str, points: Sequence[Point]) -> Listing:
    nested = any(each.column for each in points)
    rows: dict[tuple[str, ...], dict[str, Entry]] = {}
    for each in points:
        labels = (each.panel, each.row) if nested else (each.row,)
        rows.setdefault(labels, {})[each.column or each.panel] = each.entry
    columns = _distinct(each.column or each.panel for each in points)
    body = [
        [*map(Entry, labels), *(entries.get(name, Entry("–")) for name in columns)]
        for labels, entries in rows.items()
    ]
    return Listing(title, [""] * (1 + nested) + columns, body, labels=1 + nested)
