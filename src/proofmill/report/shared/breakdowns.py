"""Draws accuracy by each column that an experiment's `by` names, for any evaluation.

Each column that `by` names gets a figure, and a filter such as *by depth*. The figure shows the
commonest values, and the table `accuracy_by` has them all.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from operator import itemgetter

from proofmill.report.charts import BANDS, dot_plot
from proofmill.report.parts import Chosen, Figure, ListedItem, Section, few_words
from proofmill.report.results import Results, Row, grouped, of_items
from proofmill.warehouse.schema import literal

MAX_VALUES = 30
"""The most values of one column in a figure."""

# A column may have a value of its own for every item, so the commonest are chosen in SQL.
_ACCURACY = f"""
    with commonest as (
        select experiment, field, value, count(*) over (partition by experiment, field) as of_all
        from accuracy_by
        group by experiment, field, value
        qualify row_number() over (
            partition by experiment, field
            order by sum(n + errors) desc, try_cast(value as double), value
        ) <= {MAX_VALUES}
    )
    select cells.*, of_all
    from (
        select *, sum(errors) over (partition by experiment, model, method, field) as cell_errors
        from accuracy_by
    ) as cells
    join commonest on
        cells.experiment = commonest.experiment and cells.field = commonest.field
        and cells.value is not distinct from commonest.value
"""

_Labels = Mapping[str | None, str]
"""What the page calls each value of one column."""


def with_breakdowns(section: Section, results: Results) -> Section:
    """Add a figure for each column, and to the items the facet that its points link to."""
    rows = results.rows(_ACCURACY, "field, model, method, try_cast(value as double), value")
    by_field = grouped(rows, itemgetter("field"))
    labels = {field: _labels(row["value"] for row in own) for field, own in by_field.items()}
    figures = (
        figure
        for field, own in by_field.items()
        for figure in _figure(results, field, own, labels[field])
    )
    items = partial(_with_facets, section, results, labels) if labels else section.items
    return replace(section, parts=[*section.parts, *figures], items=items)


def _figure(results: Results, field: str, rows: list[Row], labels: _Labels) -> list[Figure]:
    points = []
    for row in rows:
        label, estimate = labels[row["value"]], (row["accuracy"], row["ci_low"], row["ci_high"])
        cell = row | {"errors": row["cell_errors"]}
        point = results.point(cell, "", estimate, **{_facet(field): label})
        points.append(point._replace(row=label, panel=point.row))
    caption = "Overall accuracy on the items that have each value, with 95% intervals."
    if (count := rows[0]["of_all"]) > MAX_VALUES:
        caption += f" These are the {MAX_VALUES} commonest of {count:,} values;"
        caption += " the table accuracy_by has them all."
    note = f"Overall accuracy by {field}. {BANDS}"
    return dot_plot(f"by_{field}", f"Accuracy by {field}", caption, points, note=note)


def _labels(values: Iterable[str | None]) -> _Labels:
    """Shorten each value. Values that then look alike are numbered, to keep them apart."""
    labels, uses = {}, Counter[str]()
    for value in dict.fromkeys(values):
        label = words = "(none)" if value is None else few_words(value) or "(empty)"
        while uses[label]:
            uses[words] += 1
            label = f"{words} ({uses[words]})"
        uses[label] += 1
        labels[value] = label
    return labels


def _with_facets(
    section: Section, results: Results, labels: Mapping[str, _Labels], chosen: Chosen
) -> Iterator[ListedItem]:
    fields = f"from item_fields where field in ({', '.join(map(literal, labels))})"
    rows = results.rows(fields, among=of_items(chosen))
    values = {(row["item_id"], row["field"]): row["value"] for row in rows}
    for item in section.items(chosen):
        more = {
            _facet(field): own.get(values.get((item.item_id, field)))
            for field, own in labels.items()
        }
        yield item._replace(facets={**item.facets, **more})


def _facet(field: str) -> str:
    """A source's column may have the name of another facet, such as `model` or `label`."""
    return f"by {field}"
