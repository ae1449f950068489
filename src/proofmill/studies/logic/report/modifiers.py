"""What each modifier gained in the logic study, and what it cost."""

from math import ceil
from statistics import fmean

from proofmill.report.charts import dot_plot
from proofmill.report.parts import Entry, Figure, Listing, dollars
from proofmill.report.points import Estimate, Point
from proofmill.report.results import Results, Row, grouped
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
        _point(results, row, panel, _gain([each[column] for each in clusters[_pair(row)]]))
        for row in rows
        for column, panel in _PANELS.items()
    ]
    # A scale that ends at 1 would be drawn as a share.
    end = ceil(max(2, *(each.high or 0 for each in points)))
    caption = (
        "Percentage points gained against the cell that lacks only that modifier, on the arguments "
        "that both answered, with paired 95% intervals. Where a band crosses the dashed line, the "
        "gain may be chance."
    )
    scaled = [each._replace(full=end, line=0) for each in points]
    return [
        *dot_plot("modifiers", "What modifiers gain", caption, scaled),
        Listing(
            "What modifiers cost",
            ["", "against", "requests", "tokens", "cost"],
            [_costs(results, row) for row in rows],
            "What each modifier adds to the same method without it.",
            labels=2,
        ),
    ]


def _pair(row: Row) -> tuple[str, str, str]:
    return row["model"], row["method"], row["modifier"]


def _gain(clusters: list[list[float]]) -> Estimate:
    if not clusters:
        return None, None, None
    low, high, _ = paired_test(clusters)
    return 100 * fmean(gain for each in clusters for gain in each), 100 * low, 100 * high


def _point(results: Results, row: Row, panel: str, gain: Estimate) -> Point:
    point = results.point(row, panel, gain)
    return point._replace(row=f"{point.row}: +{row['modifier']}")


def _costs(results: Results, row: Row) -> list[Entry]:
    counts = row["extra_requests"], row["extra_tokens"]
    return [
        Entry(_point(results, row, "", (None, None, None)).row),
        Entry(row["baseline"]),
        *(Entry("–" if count is None else f"{count:+,}") for count in counts),
        Entry(dollars(row["extra_cost_usd"])),
    ]
