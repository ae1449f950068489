"""Shows what each modifier gained and cost, against the cell that lacks only that modifier."""

from collections.abc import Iterable, Sequence
from math import ceil

from proofmill.report.charts import BANDS, dot_plot
from proofmill.report.parts import Entry, Figure, Listing, dollars
from proofmill.report.points import Estimate, Point
from proofmill.report.results import Results, Row


def gain_point(results: Results, row: Row, panel: str, gain: Estimate, **filters: object) -> Point:
    """Its label names the modifier in question, where the method has several."""
    point = results.point(row, panel, gain, **filters)
    which = f": +{row['modifier']}" if row["method"].count("+") > 1 else ""
    return point._replace(row=point.row + which)


def gain_plot(
    name: str, title: str, caption: str, points: Sequence[Point], unit: str
) -> list[Figure]:
    # A scale that ends at 1 would be drawn as a share.
    end = ceil(max(2, *(each.high or 0 for each in points)))
    scaled = [each._replace(full=end, line=0) for each in points]
    caption += " Where a band crosses the dashed line, the gain may be chance."
    return dot_plot(name, title, caption, scaled, note=f"{unit} gained by the modifier. {BANDS}")


def extra_costs(title: str, caption: str, results: Results, rows: Iterable[Row]) -> Listing:
    def entries(row: Row) -> list[Entry]:
        counts = row["extra_requests"], row["extra_tokens"]
        cost = row["extra_cost_usd"]
        # Without replies there is no cost, even for a model that has a price.
        is_unknown = cost is None and row["extra_tokens"] is None
        return [
            Entry(gain_point(results, row, "", (None, None, None)).row),
            Entry(row["baseline"]),
            *(Entry("–" if count is None else f"{count:+,.0f}") for count in counts),
            Entry("–" if is_unknown else dollars(cost)),
        ]

    columns = ["", "against", "requests", "tokens", "cost"]
    return Listing(title, columns, [*map(entries, rows)], caption, labels=2)
