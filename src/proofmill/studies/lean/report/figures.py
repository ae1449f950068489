"""The Lean study's figures."""

from collections.abc import Iterator
from functools import partial

from proofmill.report.charts import dot_plot
from proofmill.report.parts import Figure, Listing, Section
from proofmill.report.results import Results, experiments
from proofmill.studies.lean.evaluate.tables import CATEGORIES, MECHANICAL, UNTOUCHED
from proofmill.studies.lean.report.items import items
from proofmill.warehouse.query import Snapshot

_CATEGORIES = """
    select
        experiment, model, method, labeller, category,
        (file, theorem) as cluster, step as item_id, list_contains(categories, category) as score
    from step_labels, unnest(step_categories()) as all_of (category)
    where status = 'ok' and category_coverage(labeller, category) != 'none'
"""
_KEY_POINTS = """
    select experiment, model, method, labeller, (file, theorem) as item_id, null as cluster, score
    from key_point_scores
"""
_TRANSLATED = """
    select
        experiment, model, method, count(*) as proofs, count(*) filter (status = 'ok') as usable,
        count(*) filter (status = 'error') as failed
    from informal_proofs group by all
"""
_NOT_TRANSLATED = """
    select experiment, file, theorem, status, left(message, 200) as message
    from lean_theorems where status != 'ok'
"""
_AUDITED = """
    select
        experiment, model, method, replace(kind, '_', ' ') as kind, count(*) as texts,
        count(*) filter (status = 'ok') as readable,
        count(*) filter (status not in ('ok', 'error')) as unreadable,
        count(*) filter (status = 'error') as failed
    from judge_audit_texts group by all
"""
_AUDIT_FIGURES = {
    "planted": (
        "Planted faults that the judge finds",
        "Shares of readable verdicts, with 95% intervals. A judge that flags everything finds "
        "every fault, so the last panel counts only texts whose original it called correct.",
        {
            "flagged": "Flagged",
            "named": "Rightly named",
            "flagged_if_passed": "Flagged, if it had passed",
        },
    ),
    UNTOUCHED: (
        "The judge on the untouched texts",
        "How many of the audit's real texts it flags, and how many get other categories when it is "
        "asked again, with 95% intervals.",
        {"flagged": "Flagged", "changed": "Verdict changed"},
    ),
}


def sections(snapshot: Snapshot) -> Iterator[Section]:
    for results in experiments(snapshot, "lean"):
        yield Section(
            results.experiment,
            "Lean proofs told in plain English, step by step.",
            [
                *_categories(results),
                *_audit(results),
                *_key_points(results),
                *results.listing("Proofs translated", _TRANSLATED),
                *results.listing("Theorems that Lean did not accept", _NOT_TRANSLATED),
            ],
            partial(items, results),
            noun="proof",
        )


def _categories(results: Results) -> Iterator[Figure]:
    order = f"model, method, list_position({list(CATEGORIES)}, category)"
    rows = results.means(_CATEGORIES, order)
    for labeller in sorted({row["labeller"] for row in rows}):
        points = [
            results.point(
                row,
                row["category"].capitalize(),
                row["estimate"],
                step=f"{labeller}: {row['category']}",
            )
            for row in rows
            if row["labeller"] == labeller
        ]
        caption = "The share of labelled steps, with 95% intervals. A step may have several faults."
        if labeller == MECHANICAL:
            caption += " These checks find only some faults, and cannot tell that a step is right."
        title = f"Step errors, labelled by {labeller}"
        yield from dot_plot(f"step_errors_{labeller}", title, caption, points, zoom=True)


def _audit(results: Results) -> Iterator[Figure | Listing]:
    rows = results.rows("judge_audit", "model, method, kind")
    for name, (title, caption, panels) in _AUDIT_FIGURES.items():
        points = []
        for figure, panel in panels.items():
            for row in rows:
                if row["figure"] == figure and (row["kind"] == UNTOUCHED) == (name == UNTOUCHED):
                    point = results.point(row, panel, (row["share"], row["ci_low"], row["ci_high"]))
                    kind = row["kind"].replace("_", " ")
                    # The cell's items are the real texts, which these figures are not about.
                    points.append(point._replace(row=f"{point.row} · {kind}", link=""))
        yield from dot_plot(f"judge_audit_{name}", title, caption, points)
    yield from results.listing("The judge's audit: texts and verdicts", _AUDITED)


def _key_points(results: Results) -> list[Figure]:
    points = [
        results.point(row, f"Marked by {row['labeller']}", row["estimate"])
        for row in results.means(_KEY_POINTS)
    ]
    caption = (
        "The mean share of its key points that a proof makes, where a point made in part counts "
        "half, with 95% intervals."
    )
    return dot_plot("key_points", "Key-point scores", caption, points)
