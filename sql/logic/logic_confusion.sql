-- One row per cell, scheme, label and prediction: confusion matrices, with their empty squares.
-- Sum over schemes for a wider one.
-- predicted: The label that was answered, or none for an answer that gives no label.
-- answers: How many answers fall in this square.
-- unique (experiment, model, method, schema, variant, scheme_id, label, predicted)
with judged as (
    select
        answers.experiment,
        answers.model,
        answers.method,
        samples.schema,
        samples.variant,
        samples.scheme_id,
        samples.label,
        samples.label_count,
        coalesce(answers.predicted, 'none') as predicted
    from logic_answers as answers
    inner join logic_samples as samples using (experiment, sample_id)
    where answers.status != 'error'
),

predictions as (
    select unnest(['True', 'False', 'Uncertain', 'none']) as predicted
)

select
    judged.experiment,
    judged.model,
    judged.method,
    judged.schema,
    judged.variant,
    judged.scheme_id,
    judged.label,
    predictions.predicted,
    count(*) filter (judged.predicted = predictions.predicted) as answers
from judged
cross join predictions
where predictions.predicted != 'Uncertain' or judged.label_count = 3
group by all
order by all
