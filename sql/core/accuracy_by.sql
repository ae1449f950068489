-- One row per cell, column that its experiment's `by` names, and value of that column.
-- field: The column of the source.
-- value: Its value; null for items that lack the column.
-- accuracy: Right answers over n.
-- ci_low: Lower end of the 95% interval of accuracy.
-- ci_high: Upper end of the 95% interval of accuracy.
-- unique (experiment, model, method, field, value)
with breakdowns as (
    select distinct * from _breakdowns
),

judged as (
    select
        scores.experiment,
        scores.model,
        scores.method,
        breakdowns.field,
        item_fields.value,
        scores.item_id,
        targets.cluster,
        scores.status,
        scores.correct
    from _scores as scores
    inner join breakdowns using (experiment)
    inner join _targets as targets using (experiment, item_id)
    left join item_fields using (experiment, item_id, field)
)

select
    experiment,
    model,
    method,
    field,
    value,
    n,
    errors,
    overall_accuracy as accuracy,
    ci_low,
    ci_high,
    success_rate
from accuracy_figures(judged)
order by experiment, model, method, field, try_cast(value as double), value
