"""An exam's points against its pass lines, and whether each cell passed."""

from proofmill.report.charts import dot_plot
from proofmill.report.parts import Entry, Figure, Listing, Tone
from proofmill.report.points import Estimate, Point
from proofmill.report.results import Results, Row, cell_name, grouped
from proofmill.studies.exam.question import SUBJECTS

_SUBJECT_MINIMUM = 0.4
_INCOMPLETE = "incomplete"
_TONES: dict[str, Tone] = {"passed": "good", "failed": "bad", _INCOMPLETE: "warning"}
# The marts leave out a repeat that has a failed request, and so may have no points for a cell.
_ANSWERED = """
    select
        experiment, model, method, subject, count(distinct repeat) as repeats,
        count(distinct repeat) filter (status = 'error') as broken,
        coalesce(sum(answers.points), 0) / repeats as earned,
        sum(questions.points) filter (status != 'error') / repeats as worth
    from exam_answers as answers
    inner join exam_questions as questions using (experiment, year, subject, question)
    where year = {year}
    group by grouping sets ((experiment, model, method, subject), (experiment, model, method))
"""


def points_in(results: Results, exam: Row, scoring: str) -> list[Figure | Listing]:
    """`scoring` is a clause that names the rule, and may be empty."""
    year, mark = exam["year"], exam["pass_mark"]
    totals = results.rows(f"from exam_results where year = {year}")
    subjects = results.rows(f"from subject_points where year = {year}")
    subjects.sort(key=lambda row: SUBJECTS.index(row["subject"]))
    answered = {_key(row): row for row in results.rows(_ANSWERED.format(year=year))}
    verdicts = {cell_name(row): _verdict(row, answered[_key(row)]) for row in totals}

    def point(row: Row, name: str, line: float | None) -> Point:
        verdict, part = verdicts[cell_name(row)], answered[_key(row)]
        earned: Estimate = row["points_avg"], row["points_min"], row["points_max"]
        if verdict == _INCOMPLETE:
            earned = None if part["worth"] is None else part["earned"], None, None
        panel = f"{name}, of {row['max_points']}"
        found = results.point(row, panel, earned, year=year, subject=row.get("subject"))
        cell = cell_name(row) if verdict == _INCOMPLETE else found.row
        label = f"{cell}: {verdict}" if verdict else cell
        return found._replace(row=label, full=row["max_points"], line=line if mark else None)

    points = [point(row, "Total", mark) for row in totals]
    points += [
        point(row, row["subject"].capitalize(), _SUBJECT_MINIMUM * row["max_points"])
        for row in subjects
    ]
    caption = f"Mean points{scoring}, with a band from the worst repeat to the best. " + (
        f"To pass, a repeat must reach the dashed lines: {mark} in all, and 40% in each subject."
        if mark
        else f"No pass mark applies. {exam['why_no_mark']}"
    )
    if _INCOMPLETE in verdicts.values():
        caption += (
            " An incomplete row has a failed request in every repeat. Its points cover only the "
            "questions that were answered, so the whole exam would give at least as many."
        )
    own = grouped(subjects, cell_name)
    rows = [
        [
            Entry(cell_name(row)),
            Entry(verdicts[cell_name(row)] or "–", tone=_TONES.get(verdicts[cell_name(row)], "")),
            Entry(_reason(row, own[cell_name(row)], answered[_key(row)])),
            total.entry._replace(aside="") if total.low == total.high else total.entry,
        ]
        for row, total in zip(totals, points, strict=False)
    ]
    table = Listing(f"Results in {year}", ["", "result", "why", "points"], rows, labels=3)
    note = "Bands run from the worst repeat to the best."
    note += " Dashed lines are pass marks." if mark else ""
    figure = dot_plot(f"points_{year}", f"Points in {year}", caption, points, note=note)
    return [*figure, table] if any(verdicts.values()) else [*figure]


def _key(row: Row) -> tuple[str, str, str | None]:
    return row["model"], row["method"], row.get("subject")


def _verdict(total: Row, answered: Row) -> str:
    """It is empty where the exam was answered in full, and no pass mark applies."""
    if total["points_avg"] is None:
        return _INCOMPLETE
    if (rate := total["pass_rate"]) is None:
        return ""
    whole = answered["repeats"] - answered["broken"]
    mixed = f"passed {round(rate * whole)} of {whole} repeats"
    return "passed" if rate == 1 else "failed" if rate == 0 else mixed


def _reason(total: Row, subjects: list[Row], answered: Row) -> str:
    if total["points_avg"] is None:
        worth = f"{answered['worth'] or 0:.1f}".removesuffix(".0")
        return f"The answered questions are worth {worth} of {total['max_points']} points."
    reasons = []
    if total["pass_rate"] is not None and total["pass_rate"] < 1:
        missed = [f"under {total['pass_mark']} in all"] * (total["points_min"] < total["pass_mark"])
        missed += [
            f"under 40% in {row['subject']}"
            for row in subjects
            if 100 * row["points_min"] < 40 * row["max_points"]
        ]
        which = "The points are" if answered["repeats"] == 1 else "At worst, the points are"
        reasons.append(f"{which} {', and '.join(missed)}.")
    if broken := answered["broken"]:
        reasons.append(f"Failed requests leave out {broken} of {answered['repeats']} repeats.")
    return " ".join(reasons)
