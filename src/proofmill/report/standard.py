"""The section of a study that declares none, and the accuracy figure that studies share."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from proofmill.extend.study import Study
from proofmill.report.charts import dot_plot
from proofmill.report.parts import Block, Figure, ListedItem, Section, block, facts, outcome
from proofmill.report.results import AnswerKey, Results, Row, experiments
from proofmill.warehouse.query import Snapshot


def standard_sections(snapshot: Snapshot, name: str, study: Study[Any]) -> Iterator[Section]:
    """The headline tables; and for an evaluation, its accuracy and every answer."""
    for results in experiments(snapshot, name):
        tables = [table for each in study.headlines for table in results.listing(*each)]
        if prefix := study.standard_tables:
            figure = accuracy_figure(results, results.rows(f"{prefix}_accuracy"))
            yield Section(results.experiment, "", [*figure, *tables], _items(results, prefix))
        else:
            yield Section(results.experiment, "", tables)


def accuracy_figure(results: Results, rows: list[Row], note: str = "") -> list[Figure]:
    """`rows` have the columns of the macro `accuracy_figures`."""
    points = []
    for row in rows:
        overall = row["overall_accuracy"], row["ci_low"], row["ci_high"]
        success = row["success_rate"], row["success_ci_low"], row["success_ci_high"]
        among = row["conditional_accuracy"], row["conditional_ci_low"], row["conditional_ci_high"]
        points += [
            results.point(row, "Overall accuracy", overall),
            results.point(row, "Success rate", success),
            results.point(row, "Conditional accuracy", among, status="ok"),
        ]
    caption = (
        "Right answers among all; usable answers among all; and right answers among the usable. "
        f"Bands are 95% intervals. {note}"
    )
    return dot_plot("accuracy", "Accuracy by model and method", caption.strip(), points)


def _items(results: Results, prefix: str) -> Iterator[ListedItem]:
    answers = f"from {prefix}_answers inner join {prefix}_items using (experiment, item_id)"
    for row in results.rows(answers, "item_id, model, method, repeat"):
        key = row["model"], row["method"], row["repeat"], row["item_id"]
        facets = {"outcome": outcome(row["correct"]), "status": row["status"]}
        opened = partial(_opened, results, key, row)
        yield ListedItem(key, row["input"], facets, opened, [row["item_id"]])


def _opened(results: Results, key: AnswerKey, row: Row) -> Block:
    shown = ("item_id", "target", "answer", "status", "verification", "repeat")
    return block(
        "group",
        "",
        facts(**{name: row[name] for name in shown}),
        block("text", "Input", row["input"]),
        block("text", "Note", row["detail"]),
        *results.exchanges(key),
    )
