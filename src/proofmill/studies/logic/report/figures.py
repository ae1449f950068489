"""The logic study's figures."""

from collections.abc import Iterator
from functools import partial

from proofmill.report.charts import dot_plot, heat_map
from proofmill.report.parts import Entry, Figure, Listing, Section, dollars, link
from proofmill.report.points import Estimate
from proofmill.report.results import Results, Row, cell_name, experiments
from proofmill.report.standard import accuracy_figure
from proofmill.studies.logic.datasets.aac.schemes import VARIANTS
from proofmill.studies.logic.report.depths import depth_parts
from proofmill.studies.logic.report.items import items
from proofmill.studies.logic.settings import GOLD
from proofmill.studies.logic.tables import CLUSTERED_SAMPLES
from proofmill.warehouse.query import Snapshot

_VARIANT_NAMES = dict(zip(VARIANTS, ("base", "negation", "complex", "De Morgan"), strict=True))
_CONTRAPOSITIONS = {
    "gcontrap0": "F → ¬G, so G → ¬F",
    "gcontrap1": "¬F → G, so ¬G → F",
    "gcontrap2": "¬F → ¬G, so G → F",
    "gcontrap3": "F → G, so ¬G → ¬F",
}
_TERM_GROUPS = {"one_term": "Ends in one term", "two_term": "Ends in two terms"}

_FAULTS = f"""
    select
        experiment, model, method, kind, sample_id as item_id, cluster,
        found is not null as score
    from logic_translations
    join {CLUSTERED_SAMPLES} using (experiment, sample_id)
    join (select distinct experiment, kind from logic_faults) using (experiment)
    left join (
        select distinct experiment, model, method, repeat, sample_id, kind, true as found
        from logic_faults
    ) using (experiment, model, method, repeat, sample_id, kind)
    where faithful is not null
"""
_THREE_LABELS = f"""
    select experiment, model, method, label, sample_id as item_id, cluster, correct as score
    from logic_answers join {CLUSTERED_SAMPLES} using (experiment, sample_id)
    where label_count = 3 and status != 'error'
"""


def sections(snapshot: Snapshot) -> Iterator[Section]:
    for results in experiments(snapshot, "logic"):
        yield Section(
            results.experiment,
            "Does the conclusion follow? A model says so, or translates the argument for Z3.",
            _parts(results),
            partial(items, results),
            answers=results.answers("logic_answers", "sample_id"),
        )


def _parts(results: Results) -> Iterator[Figure | Listing]:
    yield from _accuracy(results)
    yield from depth_parts(results)
    for draw in (_by_label, _by_schema, _contraposition, _term_count, _fault_kinds):
        yield from draw(results)
    yield from _modifiers(results)


def _overall(row: Row) -> Estimate:
    return row["overall_accuracy"], row["ci_low"], row["ci_high"]


def _accuracy(results: Results) -> list[Figure]:
    rows = results.rows("logic_accuracy")
    note = "The method gold asks no model: Z3 judges the data set's own formulas."
    return accuracy_figure(
        results, rows, note if any(row["method"] == GOLD for row in rows) else ""
    )


def _by_label(results: Results) -> list[Figure]:
    points = [
        results.point(row, row["label"], row["estimate"], label=row["label"])
        for row in results.means(_THREE_LABELS, "label = 'Uncertain', label desc, model, method")
    ]
    caption = "Overall accuracy on the arguments that have each label, with 95% intervals."
    return dot_plot("labels", "Accuracy by label", caption, points)


def _by_schema(results: Results) -> list[Figure]:
    order = f"model, method, list_position({list(VARIANTS)}, variant), schema"
    points = []
    for row in results.rows("schema_variant_accuracy", order):
        if (schema := row["schema"]) and (variant := row["variant"]):
            point = results.point(row, "", _overall(row), schema=schema, variant=variant)
            column = _VARIANT_NAMES.get(variant) or str(variant)
            points.append(point._replace(row=schema, panel=point.row, column=column))
    caption = "Overall accuracy: blue above a half, orange below. The numbers give the intervals."
    return heat_map("schema_variant", "Accuracy by schema and variant", caption, points)


def _contraposition(results: Results) -> list[Figure]:
    points = [
        results.point(row, form, _overall(row), scheme=row["scheme_id"])
        for row in results.rows("scheme_accuracy", "model, method, scheme_id")
        if (form := _CONTRAPOSITIONS.get(row["scheme_id"]))
    ]
    caption = "Overall accuracy on the four plain contrapositions, with 95% intervals."
    return dot_plot("contraposition", "Contraposition", caption, points)


def _term_count(results: Results) -> list[Figure]:
    points = [
        results.point(row, _TERM_GROUPS[row["term_group"]], _overall(row), terms=row["term_group"])
        for row in results.rows("term_count_accuracy")
    ]
    caption = "Overall accuracy within the same schemas and variants, with 95% intervals."
    return dot_plot("term_count", "Terms in the conclusion", caption, points)


def _fault_kinds(results: Results) -> list[Figure]:
    points = [
        results.point(row, row["kind"].capitalize(), row["estimate"], fault=row["kind"])
        for row in results.means(_FAULTS)
    ]
    caption = (
        "The share of readable translations with a fault of each kind, against the gold formulas, "
        "with 95% intervals."
    )
    return dot_plot("fault_kinds", "Kinds of fault", caption, points, zoom=True)


def _modifiers(results: Results) -> list[Listing]:
    rows = []
    for row in results.rows("modifier_effects"):
        cell = cell_name(row) + (" (partial)" if row["errors"] else "")
        answers = link(results.experiment, model=row["model"], method=row["method"])
        gains = (row["success_gain"], row["accuracy_gain"])
        counts = (row["extra_requests"], row["extra_tokens"])
        rows.append(
            [
                Entry(cell),
                Entry(row["baseline"]),
                *(Entry("–" if x is None else f"{100 * x:+.1f}", link=answers) for x in gains),
                *(Entry("–" if count is None else f"{count:+,}") for count in counts),
                Entry(dollars(row["extra_cost_usd"])),
            ]
        )
    columns = ["", "against", "success rate", "accuracy", "requests", "tokens", "cost"]
    caption = "What each modifier gains, in percentage points, and what it costs besides."
    return [Listing("Modifiers", columns, rows, caption, labels=2)] if rows else []
