"""Draws accuracy along each swept field, and against cost, for any evaluation.

Each swept field gets a figure, in which a line joins the models that differ in that field alone.
Accuracy is drawn against cost if two cells have a price, and otherwise against tokens.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from proofmill.errors import plural
from proofmill.llm.tables import MODELS
from proofmill.report.charts import scatter, trend
from proofmill.report.parts import Entry, Figure, dollars
from proofmill.report.points import Estimate
from proofmill.report.results import Results, Row
from proofmill.warehouse.order import CellOrder
from proofmill.warehouse.query import Snapshot

_CELLS = "accuracy_against_cost"

_Swept = Mapping[str, tuple[str, Row]]
"""For each combination of a sweep: the swept model's name, and the fields that vary in it."""


def tradeoffs(snapshot: Snapshot, results: Results) -> Iterator[Figure]:
    if _CELLS in snapshot.tables and (cells := results.rows(_CELLS)):
        swept = _swept(snapshot, cells)
        for field in dict.fromkeys(field for _, values in swept.values() for field in values):
            yield from _along(results, cells, swept, field)
        yield from _against_cost(results, cells)


def _swept(snapshot: Snapshot, cells: Sequence[Row]) -> _Swept:
    own = {each["model"] for each in cells}
    found: dict[str, tuple[str, Row]] = {}
    for section, names in CellOrder(snapshot.store, snapshot.manifest).sweeps.items():
        answer = snapshot.query(f"from {MODELS.name}")
        rows = [row for row in answer.records() if row["model"] in own and row["model"] in names]
        fields = set(answer.columns) - {each.name for each in MODELS.columns}
        varied = [x for x in answer.columns if x in fields and len({row[x] for row in rows}) > 1]
        found |= {row["model"]: (section, {x: row[x] for x in varied}) for row in rows}
    return found


def _along(results: Results, cells: Sequence[Row], swept: _Swept, field: str) -> list[Figure]:
    points = []
    for cell in cells:
        section, values = swept.get(cell["model"], ("", {}))
        if field in values:
            others = (f"{name}={_written(x)}" for name, x in values.items() if name != field)
            point = results.point(cell, cell["method"], _accuracy(cell))
            line, value = "@".join((section, *others)), values[field]
            x = float(value) if type(value) in (int, float) else None
            points.append(point._replace(row=line, column=_written(value), x=x))
    # Numbers rise from left to right. Other values keep the config's order.
    points.sort(key=lambda each: each.x or 0)
    caption = f"Overall accuracy at each value of {field}, with 95% intervals."
    return trend(f"sweep_{field}", f"Accuracy along {field}", caption, points, field, note=caption)


def _against_cost(results: Results, cells: Sequence[Row]) -> Iterator[Figure]:
    scored = [each for each in cells if each["accuracy"] is not None]
    is_priced = sum(each["cost_per_answer"] is not None for each in scored) > 1
    column, times = ("cost_per_answer", 1000) if is_priced else ("tokens_per_answer", 1)
    x_title = "US dollars for 1,000 answers" if is_priced else "Tokens for an answer"
    points = [
        results.point(each, "Overall accuracy", _accuracy(each))._replace(x=times * each[column])
        for each in scored
        if each[column] is not None
    ]
    if len(points) < 2:
        return
    caption = "Overall accuracy with its 95% interval, against what all of an answer's requests "
    caption += "cost at today's prices." if is_priced else "read and wrote."
    if unknown := len(scored) - len(points):
        lack = "price" if is_priced else "count of tokens"
        caption += f" It leaves out {plural(unknown, 'cell')} without a {lack}."
    title = f"Accuracy against {'cost' if is_priced else 'tokens'}"
    for figure in scatter("cost", title, caption, points, x_title):
        spent = (dollars(each.x) if is_priced else f"{each.x:,.0f}" for each in points)
        rows = [[*row, Entry(text)] for row, text in zip(figure.numbers.rows, spent, strict=True)]
        numbers = replace(figure.numbers, columns=[*figure.numbers.columns, x_title], rows=rows)
        yield replace(figure, numbers=numbers)


def _written(value: object) -> str:
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "null" if value is None else str(value).lower() if type(value) is bool else str(value)


def _accuracy(cell: Row) -> Estimate:
    return cell["accuracy"], cell["ci_low"], cell["ci_high"]
