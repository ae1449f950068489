"""The informalization paper's tables, for `proofmill export`."""

from collections.abc import Iterator

from proofmill.paper.tables import (
    CELL_HEADINGS,
    Column,
    Experiment,
    Line,
    NamedTable,
    PaperTable,
    Value,
    number,
)
from proofmill.report.results import Row, grouped

_CATEGORIES = {
    "correct": Column("Correct", max),
    "misinformation": Column("Misinf.", min),
    "insufficient": Column("Insuff.", min),
    "unnecessary": Column("Unnec.", min),
    "irrelevant": Column("Irrel.", min),
    "untranslated": Column("Untransl.", min),
}
_LABELLERS = {"judge": "Labelled by a model", "mechanical": "Mechanical checks (lower bounds)"}
_MARKS = ("met", "partly", "missed")
_SUMMARIES = ("mean", "median", "min", "max")
_SCORE = "A score is the share of a theorem's key points that are met, with a half for partly met."


def _panel(row: Row) -> str:
    return _LABELLERS.get(row["labeller"], f"Labelled by {row['labeller']}")


def _by_labeller(experiment: Experiment, table: str) -> list[Row]:
    return sorted(experiment.results.rows(table), key=lambda row: row["labeller"])


def _labelled_cell(row: Row) -> tuple[str, str, str]:
    return row["labeller"], row["model"], row["method"]


def _percentage(row: Row) -> Value:
    return Value() if row["share"] is None else number(100 * row["share"], 1, f"({row['steps']:,})")


def _steps(experiment: Experiment) -> Iterator[PaperTable]:
    lines = []
    for rows in grouped(_by_labeller(experiment, "step_error_categories"), _labelled_cell).values():
        shares = {row["category"]: _percentage(row) for row in rows}
        values = [number(rows[0]["labelled"]), *(shares[each] for each in _CATEGORIES)]
        lines.append(experiment.line(rows[0], values, _panel(rows[0])))
    caption = (
        f"Explanations of proof steps in {experiment.name}: the percentage of n labelled steps "
        "that are correct, or have misinformation, or insufficient, unnecessary, irrelevant or "
        "untranslated content. Counts are in parentheses. A step may have several faults, and "
        "fewer is better."
    )
    yield PaperTable(caption, CELL_HEADINGS, [Column("n"), *_CATEGORIES.values()], lines)


def _scores(experiment: Experiment) -> Iterator[PaperTable]:
    rows = _by_labeller(experiment, "key_point_summary")
    lines = [
        experiment.line(
            row,
            [number(row["scored"]), *(number(row[f"score_{each}"], 3) for each in _SUMMARIES)],
            _panel(row),
        )
        for row in rows
    ]
    caption = f"Key-point scores of n translated proofs in {experiment.name}. {_SCORE}"
    if any(row["unscored"] for row in rows):
        caption += " Proofs that failed or are not fully marked are left out."
    columns = [Column("n"), *(Column(each.capitalize(), max) for each in _SUMMARIES)]
    yield PaperTable(caption, CELL_HEADINGS, columns, lines)


def _key_points(experiment: Experiment) -> Iterator[PaperTable]:
    rows = _by_labeller(experiment, "key_point_scores")
    has_files, has_repeats = (len({row[each] for row in rows}) > 1 for each in ("file", "repeat"))

    def line(row: Row) -> Line:
        cell = experiment.line(row, ())
        name = f"{row['file']}: " * has_files + row["theorem"]
        name += f" (repeat {row['repeat']})" * has_repeats
        values = [*(number(row[each]) for each in ("points", *_MARKS)), number(row["score"], 2)]
        panel = f"{', '.join(cell.names)}. {_panel(row)}"
        return Line([name], values, panel, cell.partial and row["score"] is None)

    caption = (
        f"How each translated proof in {experiment.name} meets the n key points of its theorem. "
        f"{_SCORE} A proof that is not fully marked has none."
    )
    columns = [Column("n"), *(Column(each.capitalize()) for each in _MARKS), Column("Score", max)]
    yield PaperTable(caption, ["Theorem"], columns, [line(row) for row in rows])


_RUN = "Run a [lean.NAME] experiment"
_MARKED = f"{_RUN} with key_points, and set its judge or import labels."
STEPS = NamedTable("lean", _steps, ["step_error_categories"], f"{_RUN} that explains steps.")
SCORES = NamedTable("lean", _scores, ["key_point_summary"], _MARKED)
KEY_POINTS = NamedTable("lean", _key_points, ["key_point_scores"], _MARKED)
