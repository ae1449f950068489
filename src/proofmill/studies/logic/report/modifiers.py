"""What each modifier gained in the logic study, and what it cost."""

from statistics import fmean

from proofmill.report.parts import Figure, Listing
from proofmill.report.points import Estimate
from proofmill.report.results import Results, Row, grouped
from proofmill.report.shared.gains import extra_costs, gain_plot, gain_point
from proofmill.stats.significance import paired_test
from proofmill.studies.logic.tables import CLUSTERED_SAMPLES

_PANELS = {"accuracy": "Overall accuracy", "success": "Success rate"}

# Each cluster's gains, for the arguments that both cells answered.
_GAINS = f"""
    with means as (
        select
            experiment, model, method, sample_id,
            avg((correct is true)::int) as accuracy, avg((status = 'ok')::int) as success
        from logic_answers where status != 'error' group by all
    )
    select
        experiment, model, pairs.method, modifier,
        list(own.accuracy - base.accuracy order by sample_id) as accuracy,
        list(own.success - base.success order by sample_id) as success
    from modifier_effects as pairs
    join means as own using (experiment, model, method)
    join means as base using (experiment, model, sample_id)
    join {CLUSTERED_SAMPLES} using (experiment, sample_id)
    where base.method = baseline
    group by experiment, model, pairs.method, modifier, coalesce(cluster, sample_id)
"""


def modifier_parts(results: Results) -> list[Figure | Listing]:
    if not (rows := results.rows("modifier_effects")):
        return []
    clusters = grouped(results.rows(_GAINS), _pair)
    points = [
        gain_point(results, row, panel, _gain([each[column] for each in clusters[_pair(row)]]))
        for row in rows
        for column, panel in _PANELS.items()
    ]
    caption = (
        "Percentage points gained against the cell that lacks only that modifier, on the arguments "
        "that both answered, with paired 95% intervals."
    )
    adds = "What each modifier adds to the same method without it."
    return [
        *gain_plot("modifiers", "What modifiers gain", caption, points, "Percentage points"),
        extra_costs("What modifiers cost", adds, results, rows),
    ]


def _pair(row: Row) -> tuple[str, str, str]:
    return row["model"], row["method"], row["modifier"]


def _gain(clusters: list[list[float]]) -> Estimate:
    if not clusters:
        return None, None, None
    low, high, _ = paired_test(clusters)
    return 100 * fmean(gain for each in clusters for gain in each), 100 * low, 100 * high
