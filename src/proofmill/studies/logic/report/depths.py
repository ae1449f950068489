"""The figures of generated problems: where a model breaks, and which edits it overlooks."""

from collections.abc import Iterator, Sequence

from proofmill.report.charts import BANDS, dot_plot, trend
from proofmill.report.parts import Entry, Figure, Listing, link
from proofmill.report.points import Estimate, Point
from proofmill.report.results import Results, Row, cell_name

_LEVELS = {"chance": 1 / 3, "halfway": 2 / 3}

_CURVES = """
    select depth_accuracy.*, breaking_depth
    from depth_accuracy join breaking_depths using (experiment, model, method)
"""
_FAITHFUL = """
    select
        experiment, model, method, depth, sample_id as item_id, cluster_id as cluster,
        faithful as score
    from logic_translations join logic_samples using (experiment, sample_id)
"""
_OVERLOOKED = (
    "Of the pairs of twins with a right answer, the share that got the same answer twice, with "
    "95% intervals. The dashed line is what guessing gives."
)
_GUESSING = (
    0.4  # Of the nine ways to answer two twins, five have a right answer, and two repeat it.
)


def depth_parts(results: Results) -> Iterator[Figure | Listing]:
    # A warehouse of an earlier release has no such rows, nor the columns that are read below.
    if rows := results.rows(_CURVES, "model, method, depth"):
        yield from _accuracy(results, rows)
        yield _breaks(results)
        yield from _faithful(results)
        yield from _overlooked(results, "edit_kind", "edit", "Overlooked edits, by kind")
        title = "Overlooked edits, by steps from the conclusion"
        yield from _overlooked(results, "edit_distance", "distance", title)


def _accuracy(results: Results, rows: Sequence[Row]) -> list[Figure]:
    points = [
        _point(results, row, (row["overall_accuracy"], row["ci_low"], row["ci_high"]))
        for row in rows
    ]
    caption = (
        "Overall accuracy, with 95% intervals as bands. An upright line marks a breaking depth, "
        "the last at which accuracy is above halfway to chance."
    )
    note = f"{BANDS} Upright lines mark breaking depths."
    return trend("depth", "Accuracy by depth", caption, points, "Depth", levels=_LEVELS, note=note)


def _faithful(results: Results) -> list[Figure]:
    rows = results.means(_FAITHFUL, "model, method, depth")
    caption = (
        "The share of readable translations that have no fault, with 95% intervals as bands. Z3 "
        "does the reasoning for these methods, so a fall here is one of translation."
    )
    points = [_point(results, row, row["estimate"]) for row in rows]
    return trend("depth_faithful", "Faithful translations by depth", caption, points, "Depth")


def _point(results: Results, row: Row, estimate: Estimate) -> Point:
    point = results.point(row, row["model"], estimate, depth=row["depth"])
    return point._replace(
        row=row["method"], column=str(row["depth"]), x=row["depth"], line=row.get("breaking_depth")
    )


def _breaks(results: Results) -> Listing:
    rows = []
    for row in results.rows("breaking_depths"):
        low, high, depth = row["ci_low"], row["ci_high"], row["breaking_depth"]
        interval = "–" if low is None else f"{low} or more" if high is None else f"{low} to {high}"
        answers = link(results.experiment, model=row["model"], method=row["method"])
        rows.append(
            [
                Entry(cell_name(row) + (" (partial)" if row["errors"] else "")),
                Entry(row["status"] if depth is None else str(depth), link=answers),
                Entry(interval),
            ]
        )
    caption = "The last depth at which accuracy is above two thirds, which is halfway to chance."
    return Listing("Breaking depths", ["", "breaking depth", "95% interval"], rows, caption)


def _overlooked(results: Results, field: str, facet: str, title: str) -> list[Figure]:
    points = []
    order = "try_cast(value as int), value, model, method"
    for row in results.rows(f"from overlooked_edits where field = '{field}'", order):
        estimate = row["overlooked_rate"], row["ci_low"], row["ci_high"]
        point = results.point(row, "", estimate, **{facet: row["value"]})
        points.append(point._replace(row=row["value"], panel=point.row, line=_GUESSING))
    note = f"{BANDS} The dashed line is what guessing gives."
    return dot_plot(f"overlooked_{facet}", title, _OVERLOOKED, points, note=note)
