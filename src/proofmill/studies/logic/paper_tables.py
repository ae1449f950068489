"""The JSONFOL paper's tables, for `proofmill export`."""

from collections.abc import Iterator

from proofmill.paper.tables import (
    CELL_HEADINGS,
    Column,
    Experiment,
    NamedTable,
    PaperTable,
    Value,
    number,
    with_interval,
)
from proofmill.report.results import Row, grouped
from proofmill.studies.logic.settings import GOLD

_INTERVALS = "Brackets hold 95% intervals, which allow for related arguments."
_CONTRAPOSITION = "gcontrap1"
_TERM_GROUPS = {"two_term": "Two terms", "one_term": "One term"}
_LABELS = ("True", "False", "Uncertain")
# A method of the user's is known by its answers, since its name tells nothing.
_TRANSLATING = """
    select distinct experiment, method from logic_answers
    where translation is not null or split_part(method, '+', 1) in ('jsonfol', 'fol')
"""


def _of_models(experiment: Experiment, table: str) -> list[Row]:
    """The method gold asks no model, and would always be the best."""
    return [row for row in experiment.results.rows(table) if row["method"] != GOLD]


def _translating(experiment: Experiment) -> set[str]:
    return {row["method"] for row in experiment.results.rows(_TRANSLATING)}


def _overall(row: Row) -> Value:
    return with_interval(row["overall_accuracy"], row["ci_low"], row["ci_high"])


def _success(row: Row) -> Value:
    return with_interval(row["success_rate"], row["success_ci_low"], row["success_ci_high"])


def _conditional(row: Row) -> Value:
    interval = row["conditional_ci_low"], row["conditional_ci_high"]
    return with_interval(row["conditional_accuracy"], *interval)


def _accuracy(experiment: Experiment) -> Iterator[PaperTable]:
    lines = [
        experiment.line(row, [number(row["n"]), _overall(row)])
        for row in _of_models(experiment, "logic_accuracy")
    ]
    caption = (
        f"Overall accuracy on {experiment.name}: the share of n answers that are right, with "
        f"unreadable ones counted as wrong. {_INTERVALS}"
    )
    yield PaperTable(caption, CELL_HEADINGS, [Column("n"), Column("Overall accuracy", max)], lines)


def _success_rates(experiment: Experiment) -> Iterator[PaperTable]:
    translating = _translating(experiment)
    lines = [
        experiment.line(row, [number(row["n"]), _success(row), _conditional(row)])
        for row in _of_models(experiment, "logic_accuracy")
        if row["method"] in translating
    ]
    caption = (
        f"Translation into logic on {experiment.name}. The success rate is the share of n answers "
        "that Z3 could judge, and conditional accuracy is the share of those that are right. "
        f"{_INTERVALS}"
    )
    columns = [Column("n"), Column("Success rate", max), Column("Conditional accuracy", max)]
    yield PaperTable(caption, CELL_HEADINGS, columns, lines)


def _confusion(experiment: Experiment) -> Iterator[PaperTable]:
    everything = _of_models(experiment, "logic_confusion")
    contraposition = [row for row in everything if row["scheme_id"] == _CONTRAPOSITION]
    squares = grouped(contraposition or everything, lambda row: (row["label"], row["predicted"]))
    order = [(a, b) for a in _LABELS for b in (*_LABELS, "none") if (a, b) in squares]

    def counts(cell: Row) -> list[Value]:
        own = [
            sum(row["answers"] for row in squares[square] if _cell(row) == _cell(cell))
            for square in order
        ]
        return [number(each) for each in (sum(own), *own)]

    cells = _of_models(experiment, "logic_accuracy") if order else []
    columns = [
        Column(answer.capitalize(), max if answer == label else None, f"Label: {label}")
        for label, answer in order
    ]
    scope = "the contraposition with a negated antecedent" if contraposition else "all arguments"
    caption = (
        f"Confusion matrices on {experiment.name}, for {scope}: how many of n answers were given "
        "for each label. None counts answers that give no label."
    )
    lines = [experiment.line(cell, counts(cell)) for cell in cells]
    yield PaperTable(caption, CELL_HEADINGS, [Column("n"), *columns], lines)


def _cell(row: Row) -> tuple[str, str]:
    return row["model"], row["method"]


def _term_counts(experiment: Experiment) -> Iterator[PaperTable]:
    translating = _translating(experiment)

    def figures(row: Row | None) -> list[Value]:
        if row is None:
            return [Value(), Value()]
        if row["method"] in translating:
            return [number(row["n"] * (row["success_rate"] or 0)), _conditional(row)]
        return [number(row["n"]), _overall(row)]

    lines = []
    for rows in grouped(_of_models(experiment, "term_count_accuracy"), _cell).values():
        by_group = {row["term_group"]: row for row in rows}
        values = [value for group in _TERM_GROUPS for value in figures(by_group.get(group))]
        lines.append(experiment.line(max(rows, key=lambda row: row["errors"]), values))
    columns = [
        column
        for title in _TERM_GROUPS.values()
        for column in (Column("n", over=title), Column("Accuracy", max, title))
    ]
    caption = (
        f"Accuracy on {experiment.name}, by the number of terms that the conclusion ends in, "
        "within the same schemas and variants. It is conditional accuracy for methods that "
        "translate into logic, where n counts the answers that Z3 could judge, and overall "
        f"accuracy over n answers for the others. {_INTERVALS}"
    )
    yield PaperTable(caption, CELL_HEADINGS, columns, lines)


_RUN = "Run a [logic.NAME] experiment"
ACCURACY = NamedTable("logic", _accuracy, ["logic_accuracy"], f"{_RUN} with a model.")
SUCCESS = NamedTable("logic", _success_rates, ["logic_accuracy"], f"{_RUN} with jsonfol or fol.")
CONFUSION = NamedTable("logic", _confusion, ["logic_confusion"], f"{_RUN} with a model.")
TERMS = NamedTable("logic", _term_counts, ["term_count_accuracy"], f"{_RUN} on AAC's schemes.")
