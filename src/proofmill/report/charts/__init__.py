"""Makes figures from points, each as a chart and as a table of the same numbers.

Without values there is no figure. A `note` stands under an exported figure, which has no caption.
Left out, it gives the title and says what the bands are.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from proofmill.report.charts.grid import distinct
from proofmill.report.charts.rows import draw_dots, draw_squares
from proofmill.report.charts.series import draw_lines, draw_scatter
from proofmill.report.medium import Medium
from proofmill.report.parts import Chart, Entry, Figure, Listing
from proofmill.report.points import Point

BANDS = "Bands are 95% intervals."
BARS = "Upright bars are 95% intervals."


def dot_plot(
    name: str,
    title: str,
    caption: str,
    points: Sequence[Point],
    *,
    zoom: bool = False,
    note: str = "",
) -> list[Figure]:
    """Draw a dot and its interval in each row of each panel.

    With `zoom`, panels of small shares get a shorter scale.
    """
    draw = partial(draw_dots, zoom=zoom, note=note or f"{title}. {BANDS}")
    return _figure(name, title, caption, points, draw)


def heat_map(name: str, title: str, caption: str, points: Sequence[Point]) -> list[Figure]:
    """Draw a coloured square for each row and column of each panel."""
    draw = partial(draw_squares, note=f"{title}. Darker is higher.")
    return _figure(name, title, caption, points, draw)


def trend(
    name: str,
    title: str,
    caption: str,
    points: Sequence[Point],
    x_title: str = "",
    *,
    levels: Mapping[str, float] | None = None,
    note: str = "",
) -> list[Figure]:
    """Draw a line for each row of each panel, along the columns.

    If every point has an `x`, the columns stand to scale, with bands and the named `levels`.
    """
    note = note or f"{title}. {BANDS if all(each.x is not None for each in points) else BARS}"
    draw = partial(draw_lines, x_title=x_title, levels=levels or {}, note=note)
    return _figure(name, title, caption, points, draw)


def scatter(
    name: str, title: str, caption: str, points: Sequence[Point], x_title: str
) -> list[Figure]:
    """Draw each value against its `x`. A point without one is left out."""
    placed = [each for each in points if each.x is not None]
    draw = partial(draw_scatter, x_title=x_title, note=f"{title}. {BARS}")
    return _figure(name, title, caption, placed, draw)


def _figure(
    name: str,
    title: str,
    caption: str,
    points: Sequence[Point],
    draw: Callable[[Sequence[Point], Medium], Chart],
) -> list[Figure]:
    if not (known := [each for each in points if each.value is not None]):
        return []
    is_partial = any(each.partial for each in points)
    return [Figure(name, caption, partial(draw, known), _numbers(title, points), is_partial)]


def _numbers(title: str, points: Sequence[Point]) -> Listing:
    nested = any(each.column for each in points)
    rows: dict[tuple[str, ...], dict[str, Entry]] = {}
    complete = {(each.panel, each.row) for each in points if not each.partial}
    for each in points:
        row = each.row if (each.panel, each.row) in complete else each.marked_row
        labels = (each.panel, row) if nested else (each.row,)
        rows.setdefault(labels, {})[each.column or each.panel] = each.entry
    columns = distinct(each.column or each.panel for each in points)
    body = [
        [*map(Entry, labels), *(entries.get(name, Entry("–")) for name in columns)]
        for labels, entries in rows.items()
    ]
    return Listing(title, [""] * (1 + nested) + columns, body, labels=1 + nested)
