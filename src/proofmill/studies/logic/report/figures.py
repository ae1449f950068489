"""The logic study's figures.

The figures of schemas, contraposition and terms appear only for arguments that have AAC's schemes.
Those of contraposition and terms follow section 5.2 of the JSONFOL paper: they show conditional
accuracy for the methods that translate, and overall accuracy for the others. The one of four
schemes is the paper's Figure 4.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from proofmill.report.charts import dot_plot, heat_map
from proofmill.report.parts import Figure, Listing, Section
from proofmill.report.points import Estimate, Point
from proofmill.report.results import Results, Row, experiments
from proofmill.report.shared.standard import accuracy_figure
from proofmill.studies.logic.datasets.aac.schemes import VARIANTS
from proofmill.studies.logic.report.depths import depth_parts
from proofmill.studies.logic.report.items import items
from proofmill.studies.logic.report.modifiers import modifier_parts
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
# The schemes of the JSONFOL paper's Figure 4.
_TERM_SCHEMES = {
    "hyps14": "Complex, one term",
    "hyps15": "Complex, two terms",
    "hyps17": "De Morgan, one term",
    "hyps18": "De Morgan, two terms",
}
_TERM_GROUPS = {"one_term": "Ends in one term", "two_term": "Ends in two terms"}
_METRICS = {
    "overall": "For {}, this is overall accuracy: right answers among all.",
    "conditional": "For {}, this is conditional accuracy: right answers among the usable.",
}

# A method of the user's own translates if Z3 has judged any of its replies.
_TRANSLATING = """
    select distinct experiment, method from logic_answers
    where verdict is not null or split_part(method, '+', 1) in ('jsonfol', 'fol')
"""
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
            answers=results.answers("logic_answers", "sample_id", "predicted"),
        )


def _parts(results: Results) -> Iterator[Figure | Listing]:
    yield from _accuracy(results)
    yield from depth_parts(results)
    for draw in (_by_label, _by_schema, _contraposition, _term_schemes, _term_count, _fault_kinds):
        yield from draw(results)
    yield from modifier_parts(results)


def _overall(row: Row) -> Estimate:
    return row["overall_accuracy"], row["ci_low"], row["ci_high"]


def _conditional(row: Row) -> Estimate:
    return row["conditional_accuracy"], row["conditional_ci_low"], row["conditional_ci_high"]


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
    points, metrics = _by_form(results, "scheme_accuracy", "scheme_id", "scheme", _CONTRAPOSITIONS)
    caption = f"The four plain contrapositions, with 95% intervals. {metrics}"
    return dot_plot("contraposition", "Contraposition", caption, points)


def _term_schemes(results: Results) -> list[Figure]:
    points, metrics = _by_form(results, "scheme_accuracy", "scheme_id", "scheme", _TERM_SCHEMES)
    caption = (
        "Four syllogisms of one size, whose conclusions end in one term or in two, with 95% "
        f"intervals. {metrics}"
    )
    return dot_plot("term_schemes", "Terms in the conclusion, in four schemes", caption, points)


def _term_count(results: Results) -> list[Figure]:
    points, metrics = _by_form(results, "term_count_accuracy", "term_group", "terms", _TERM_GROUPS)
    caption = f"All schemas and variants that have both kinds, with 95% intervals. {metrics}"
    return dot_plot("term_count", "Terms in the conclusion", caption, points)


def _by_form(
    results: Results, table: str, column: str, facet: str, panels: dict[str, str]
) -> tuple[list[Point], str]:
    """Return a point for each cell and form of argument, and the sentences that name the metrics.

    As in the JSONFOL paper's analysis of errors, a method that translates is judged by its usable
    translations, so that a slip in the format is not taken for one of logic.
    """
    translating = {row["method"] for row in results.rows(_TRANSLATING)}
    points, methods = [], defaultdict[str, dict[str, None]](dict)
    for row in results.rows(table, f"model, method, {column}"):
        if panel := panels.get(row[column]):
            is_conditional = row["method"] in translating
            metric = "conditional" if is_conditional else "overall"
            estimate = _conditional(row) if is_conditional else _overall(row)
            filters = {facet: row[column], "status": "ok" if is_conditional else None}
            point = results.point(row, panel, estimate, **filters)
            points.append(point._replace(row=f"{point.row} ({metric})"))
            methods[metric][row["method"]] = None
    sentences = (_METRICS[metric].format(", ".join(own)) for metric, own in methods.items())
    return points, " ".join(sentences)


def _fault_kinds(results: Results) -> list[Figure]:
    points = [
        results.point(row, row["kind"].capitalize(), row["estimate"], fault=row["kind"])
        for row in results.means(_FAULTS)
    ]
    caption = (
        "The share of readable translations with a fault of each kind, against the gold formulas, "
        "with 95% intervals."
    )
    return dot_plot("fault_kinds", "Kinds of fault", caption, points, zoom=True, note=caption)
