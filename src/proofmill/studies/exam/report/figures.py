"""The exam study's figures."""

from collections.abc import Iterator
from functools import partial

from proofmill.report.charts import dot_plot
from proofmill.report.parts import Entry, Figure, Listing, Section
from proofmill.report.results import Results, experiments
from proofmill.studies.exam.report.gains import what_helped
from proofmill.studies.exam.report.items import WITH_POINTS, items
from proofmill.studies.exam.report.points import points_in
from proofmill.studies.exam.report.statutes import listings
from proofmill.warehouse.query import Snapshot

_SCORINGS = {
    "official": ", by its official scoring",
    "paper": ', by the paper\'s simpler scoring (scoring = "paper"), not the official one',
}
# Earlier releases did not store the scoring.
_SCORING = """
    select distinct experiment, scoring
    from (from exam_answers union all by name select null::text as scoring where false)
    where scoring is not null
"""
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
        scoring = "".join(_SCORINGS[row["scoring"]] for row in results.rows(_SCORING))
        summary = f"The Japanese bar exam's short-answer test{scoring}."
        listed = partial(items, results)
        answers = results.answers("exam_answers", answer=WITH_POINTS)
        yield Section(
            results.experiment, summary, _parts(results, scoring), listed, answers=answers
        )


def _parts(results: Results, scoring: str) -> Iterator[Figure | Listing]:
    for year in results.rows("exam_years"):
        yield from points_in(results, year, scoring)
        yield from _results(results, year["year"])
        yield from what_helped(results, year["year"])
        yield from _verification(results, year["year"])
    yield from listings(results)


def _results(results: Results, year: int) -> list[Listing]:
    estimates = {
        (row["model"], row["method"], row["figure"]): row["estimate"]
        for row in results.means(_ANSWERS.format(columns=_USABLE, year=year))
    }
    rows = []
    for row in results.rows(f"from exam_results where year = {year}"):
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
