"""The section of a study that declares none, and the accuracy figure that studies share."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from proofmill.extend.study import Study
from proofmill.extend.tables import SCORES
from proofmill.report.charts import dot_plot
from proofmill.report.parts import (
    AnswerKey,
    Block,
    Chosen,
    Exchanges,
    Figure,
    ListedItem,
    Listing,
    Section,
    block,
    facts,
    given,
    outcome,
)
from proofmill.report.results import Results, Row, experiments, of_answers
from proofmill.warehouse.query import Snapshot

_NOT_FACTS = ("model", "method", "input", "fields", "cluster", "correct", "detail")
# For an evaluation with a table of answers of its own, whose columns are unknown here.
_SHARED_ANSWERS = """
    select *, null as verification, null as detail
    from _scores join _inputs using (experiment, item_id) join _targets using (experiment, item_id)
"""


def standard_sections(snapshot: Snapshot, name: str, study: Study[Any]) -> Iterator[Section]:
    """The headline tables; and for an evaluation, its accuracy and every answer."""
    answers = _SHARED_ANSWERS if SCORES.name in snapshot.tables else None
    if prefix := study.standard_tables:
        answers = f"from {prefix}_answers inner join {prefix}_items using (experiment, item_id)"
    for results in experiments(snapshot, name):
        section = Section(results.experiment, "", _parts(results, study))
        if answers:
            items = partial(_items, results, answers)
            section = replace(section, items=items, answers=results.answers(answers))
        yield section


def _parts(results: Results, study: Study[Any]) -> Iterator[Figure | Listing]:
    if prefix := study.standard_tables:
        yield from accuracy_figure(results, results.rows(f"{prefix}_accuracy"))
    for headline in study.headlines:
        yield from results.listing(*headline)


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


def _items(results: Results, answers: str, chosen: Chosen) -> Iterator[ListedItem]:
    for row in results.rows(answers, "item_id, model, method, repeat", of_answers(chosen)):
        key = row["model"], row["method"], row["repeat"], row["item_id"]
        facets = {"outcome": outcome(row["correct"]), "status": row["status"]}
        opened = partial(_opened, key, row)
        yield ListedItem(key, row["input"], facets, opened, [row["item_id"]])


def _opened(key: AnswerKey, row: Row, exchanges: Exchanges) -> Block:
    shown = ["item_id", "target", "answer", "status", "verification", "repeat"]
    shown += (name for name in row if name not in (*shown, *_NOT_FACTS))
    return block(
        "group",
        "",
        facts(**{name: row[name] for name in shown}),
        given(block("text", "Input", row["input"])),
        given(block("text", "Fields", None if row["fields"] == "{}" else row["fields"])),
        block("text", "Note", row["detail"]),
        *exchanges(key),
    )
