"""The exam study's figures."""

from collections.abc import Iterator
from functools import partial

from proofmill.report.charts import dot_plot
from proofmill.report.parts import Entry, Figure, Listing, Section
from proofmill.report.points import Point
from proofmill.report.results import Results, Row, experiments
from proofmill.studies.exam.question import SUBJECTS
from proofmill.studies.exam.report.gains import what_helped
from proofmill.studies.exam.report.items import items
from proofmill.studies.exam.report.statutes import listings
from proofmill.warehouse.query import Snapshot

_SUBJECT_MINIMUM = 0.4
_EFFECTS = {
    "mended": "Wrong to right",
    "broke": "Right to wrong",
    "changed": "Wrong to wrong",
    "kept": "Kept",
}
_ANSWERS = """
    select experiment, model, method, item_id, item_id as cluster, {columns}
    from exam_answers where year = {year}
"""
_USABLE = """
    unnest(['accuracy', 'success']) as figure,
    unnest([correct, nullif(status, 'error') = 'ok']) as score
"""
_VERIFIED = f"""
    unnest({list(_EFFECTS)}) as effect,
    if(status = 'error', null, verification is not distinct from effect) as score
"""


def sections(snapshot: Snapshot) -> Iterator[Section]:
    for results in experiments(snapshot, "exam"):
        summary = "The Japanese bar exam's short-answer test, by its official scoring."
        listed, answers = partial(items, results), results.answers("exam_answers")
        yield Section(results.experiment, summary, _parts(results), listed, answers=answers)


def _parts(results: Results) -> Iterator[Figure | Listing]:
    for year in results.rows("exam_years"):
        yield from _points(results, year)
        yield from _results(results, year["year"])
        yield from what_helped(results, year["year"])
        yield from _verification(results, year["year"])
    yield from listings(results)


def _rows(results: Results, table: str, year: int) -> list[Row]:
    return results.rows(f"from {table} where year = {year}")


def _points(results: Results, exam: Row) -> list[Figure]:
    year, mark = exam["year"], exam["pass_mark"]

    def point(row: Row, name: str, line: float | None) -> Point:
        earned = row["points_avg"], row["points_min"], row["points_max"]
        panel = f"{name}, of {row['max_points']}"
        found = results.point(row, panel, earned, year=year, subject=row.get("subject"))
        return found._replace(full=row["max_points"], line=line if mark else None)

    by_subject = _rows(results, "subject_points", year)
    points = [point(row, "Total", mark) for row in _rows(results, "exam_results", year)]
    points += [
        point(row, row["subject"].capitalize(), _SUBJECT_MINIMUM * row["max_points"])
        for row in sorted(by_subject, key=lambda row: SUBJECTS.index(row["subject"]))
    ]
    caption = "Mean points, with a band from the worst repeat to the best. " + (
        f"To pass, a repeat must reach the dashed lines: {mark} in all, and 40% in each subject."
        if mark
        else f"No pass mark applies. {exam['why_no_mark']}"
    )
    return dot_plot(f"points_{year}", f"Points in {year}", caption, points)


def _results(results: Results, year: int) -> list[Listing]:
    estimates = {
        (row["model"], row["method"], row["figure"]): row["estimate"]
        for row in results.means(_ANSWERS.format(columns=_USABLE, year=year))
    }
    rows = []
    for row in _rows(results, "exam_results", year):
        right, usable = (
            results.point(row, "", estimates[row["model"], row["method"], figure], year=year)
            for figure in ("accuracy", "success")
        )
        passed = right.written(row["pass_rate"]).replace(".0%", "%")
        rows.append([Entry(right.row), right.entry, usable.entry, Entry(passed)])
    columns = ["", "accuracy", "usable answers", "repeats that pass"]
    caption = "Wholly right answers, with 95% intervals."
    return [Listing(f"Accuracy in {year}", columns, rows, caption)] if rows else []


def _verification(results: Results, year: int) -> list[Figure]:
    scores = _ANSWERS.format(columns=_VERIFIED, year=year) + " and contains(method, '+verify')"
    points = [
        results.point(
            row, _EFFECTS[row["effect"]], row["estimate"], year=year, verification=row["effect"]
        )
        for row in results.means(scores, f"model, method, list_position({list(_EFFECTS)}, effect)")
        if row["n"]
    ]
    caption = "The share of answers that the second look changed or kept, with 95% intervals."
    caption += " Any others had an unreadable review, or none."
    title = f"What verification changed in {year}"
    return dot_plot(f"verification_{year}", title, caption, points, zoom=True)
