"""What each modifier gained in an exam, and what it cost."""

from math import ceil

from proofmill.report.charts import dot_plot
from proofmill.report.parts import Entry, Figure, Listing, dollars
from proofmill.report.points import Point
from proofmill.report.results import Results, Row
from proofmill.studies.exam.question import SUBJECTS

_PANELS = ("total", *SUBJECTS)


def what_helped(results: Results, year: int) -> list[Figure | Listing]:
    rows = results.rows(f"from modifier_gains where year = {year}")
    if not rows:
        return []
    # A scale that ends at 1 would be drawn as a share.
    end = ceil(max(2, *(row["ci_high"] or 0 for row in rows)))

    def point(row: Row) -> Point:
        gain, subject = (row["points_gain"], row["ci_low"], row["ci_high"]), row["subject"]
        only = None if subject == "total" else subject
        found = results.point(row, subject.capitalize(), gain, year=year, subject=only)
        return found._replace(row=f"{found.row}: +{row['modifier']}", full=end, line=0)

    def costs(row: Row) -> list[Entry]:
        counts = row["extra_requests"], row["extra_tokens"]
        return [
            Entry(point(row).row),
            Entry(row["baseline"]),
            *(Entry("–" if count is None else f"{count:+,.0f}") for count in counts),
            Entry(dollars(row["extra_cost_usd"])),
        ]

    points = [point(row) for row in sorted(rows, key=lambda row: _PANELS.index(row["subject"]))]
    caption = (
        "Points gained against the cell that lacks only that modifier, with 95% intervals. "
        "Where a band crosses the dashed line, the gain may be chance."
    )
    return [
        *dot_plot(f"gains_{year}", f"What helped in {year}", caption, points),
        Listing(
            f"What modifiers cost in {year}",
            ["", "against", "requests", "tokens", "cost"],
            [costs(row) for row in rows if row["subject"] == "total"],
            "What each modifier adds to one sitting.",
            labels=2,
        ),
    ]
