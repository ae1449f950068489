"""What each modifier gained in an exam, and what it cost."""

from proofmill.report.parts import Figure, Listing
from proofmill.report.points import Point
from proofmill.report.results import Results, Row
from proofmill.report.shared.gains import extra_costs, gain_plot, gain_point
from proofmill.studies.exam.question import SUBJECTS

_PANELS = ("total", *SUBJECTS)


def what_helped(results: Results, year: int) -> list[Figure | Listing]:
    rows = results.rows(f"from modifier_gains where year = {year}")
    if not rows:
        return []

    def point(row: Row) -> Point:
        gain, subject = (row["points_gain"], row["ci_low"], row["ci_high"]), row["subject"]
        only = None if subject == "total" else subject
        return gain_point(results, row, subject.capitalize(), gain, year=year, subject=only)

    points = [point(row) for row in sorted(rows, key=lambda row: _PANELS.index(row["subject"]))]
    caption = "Points gained against the cell that lacks only that modifier, with 95% intervals."
    return [
        *gain_plot(f"gains_{year}", f"What helped in {year}", caption, points, "Points"),
        extra_costs(
            f"What modifiers cost in {year}",
            "What each modifier adds to one sitting.",
            results,
            (row for row in rows if row["subject"] == "total"),
        ),
    ]
