"""The bar exam paper's tables, for `proofmill export`."""

from collections.abc import Iterator

from proofmill.errors import plural
from proofmill.paper.tables import (
    CELL_HEADINGS,
    Column,
    Experiment,
    Line,
    NamedTable,
    PaperTable,
    Value,
    number,
    with_interval,
)
from proofmill.report.results import Row, grouped
from proofmill.studies.exam.question import SUBJECTS

_CORRECT = """
    select experiment, model, method, year, item_id, item_id as cluster, correct as score
    from exam_answers
"""
_COUNTS = """
    select experiment, year, split, subject, count(*) as questions, sum(points) as points
    from exam_questions group by all
"""
# Earlier releases did not store the scoring.
_SIMPLER_SCORING = """
    select distinct experiment, scoring
    from (from exam_answers union all by name select null::text as scoring where false)
    where scoring = 'paper'
"""
_MOST_DIVISIVE = """
    select
        experiment, item_id, any_value(questions.answer) as answer, max(questions.points) as worth
    from exam_answers as answers
    inner join exam_questions as questions using (experiment, year, subject, question)
    where repeat = 1 and questions.voided is not true
    group by experiment, item_id
    qualify row_number() over (
        partition by experiment order by var_pop(answers.points) desc nulls last, item_id
    ) = 1
"""


def _title(experiment: Experiment) -> str:
    is_mock = experiment.results.rows(
        "select distinct experiment, mock from exam_questions where mock"
    )
    return experiment.name + (" (a mock exam)" if is_mock else "")


def _scoring(experiment: Experiment) -> str:
    simpler = " Partial credit follows a simpler rule than the official one."
    return simpler if experiment.results.rows(_SIMPLER_SCORING) else ""


def _questions(experiment: Experiment) -> Iterator[PaperTable]:
    rows = experiment.results.rows(_COUNTS)

    def line(name: str, own: list[Row]) -> Line:
        counts = [sum(row["questions"] for row in own if row["subject"] == s) for s in SUBJECTS]
        totals = sum(counts), sum(row["points"] for row in own)
        return Line([name], [number(each) for each in (*counts, *totals)])

    by_year = grouped(rows, lambda row: f"{row['year']} ({row['split'] or 'test'})")
    lines = [line(name, own) for name, own in by_year.items()]
    lines += [line("All years", rows)] if len(lines) > 1 else []
    columns = [Column(each.capitalize(), over="Questions") for each in (*SUBJECTS, "all")]
    caption = f"The whole questions of {_title(experiment)} by subject, and what they are worth."
    yield PaperTable(caption, ["Year"], [*columns, Column("Points")], lines)


def _results(experiment: Experiment) -> Iterator[PaperTable]:
    results = experiment.results
    accuracy = {_sitting(row): row["estimate"] for row in results.means(_CORRECT)}
    by_subject = {(*_sitting(row), row["subject"]): row for row in results.rows("subject_points")}

    def values(row: Row) -> Iterator[Value]:
        yield number(row["n"])
        yield with_interval(*accuracy[_sitting(row)])
        yield number(row["points_avg"], 1, f"({row['points_min']}–{row['points_max']})")
        for subject in SUBJECTS:
            yield number(by_subject.get((*_sitting(row), subject), {}).get("points_avg"), 1)

    columns = [
        Column("n"),
        Column("Accuracy", max),
        *(Column(title, max, "Points") for title in ("Total", "Const.", "Civil", "Crim.")),
    ]
    for year, rows in sorted(
        grouped(results.rows("exam_results"), lambda row: row["year"]).items()
    ):
        mark, worth = rows[0]["pass_mark"], max(row["max_points"] for row in rows)
        passing = f"Passing takes {mark} points, and 40% in each subject."
        caption = (
            f"Results on {_title(experiment)}, {year}. Accuracy is the share of n answers that are "
            "wholly right, with its 95% interval in brackets. Points are means over complete "
            f"repeats, out of {worth} for constitutional, civil and criminal law together, with "
            "the worst and the best repeat in parentheses. "
            + (passing if mark else "No pass mark applies.")
            + _scoring(experiment)
        )
        lines = [experiment.line(row, list(values(row))) for row in rows]
        yield PaperTable(caption, CELL_HEADINGS, columns, lines, str(year))


def _sitting(row: Row) -> tuple[str, str, int]:
    return row["model"], row["method"], row["year"]


def _example(experiment: Experiment) -> Iterator[PaperTable]:
    for question in experiment.results.rows(_MOST_DIVISIVE):
        answers = "select experiment, model, method, item_id, answer, points from exam_answers"
        lines = [
            experiment.line(row, [Value(row["answer"] or Value().text), number(row["points"])])
            for row in experiment.results.rows(f"{answers} where repeat = 1")
            if row["item_id"] == question["item_id"]
        ]
        caption = (
            f"The first repeat's answers to question {question['item_id']} of "
            f"{_title(experiment)}, on which the points vary most. The right answer is "
            f"{question['answer']}, for {plural(question['worth'], 'point')}.{_scoring(experiment)}"
        )
        yield PaperTable(caption, CELL_HEADINGS, [Column("Answer"), Column("Points", max)], lines)


_RUN = "Run an [exam.NAME] experiment first."
QUESTIONS = NamedTable("exam", _questions, ["exam_questions"], _RUN)
RESULTS = NamedTable("exam", _results, ["exam_results", "subject_points"], _RUN)
EXAMPLE = NamedTable("exam", _example, ["exam_answers"], _RUN)
