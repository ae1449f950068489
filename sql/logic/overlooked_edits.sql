-- One row per cell and kind of edit, and one per cell and distance: how often twins, which differ
-- in that edit and in their labels, get the same answer.
-- field: edit_kind or edit_distance, as in logic_samples.
-- value: Its value.
-- n: Pairs of twins whose answers are both readable, and at least one of them right.
-- errors: Pairs with a failed request, which are in no figure. Above 0, the row is partial.
-- overlooked_rate: Pairs with the same answer, over n. Guessing at random gives 0.4.
-- ci_low: Lower end of the 95% interval of overlooked_rate.
-- ci_high: Upper end of the 95% interval of overlooked_rate.
-- unique (experiment, model, method, field, value)
-- check (columns('rate|ci_') between 0 and 1)
with judged as (
    select
        answers.experiment,
        answers.model,
        answers.method,
        answers.repeat,
        answers.sample_id,
        answers.predicted,
        answers.correct,
        samples.pair_id,
        samples.edit_kind,
        samples.edit_distance
    from logic_answers as answers
    inner join logic_samples as samples using (experiment, sample_id)
    where samples.edit_kind is not null and answers.status in ('ok', 'error')
),

pairs as (
    select
        one.experiment,
        one.model,
        one.method,
        unnest(['edit_kind', 'edit_distance']) as field,
        unnest([one.edit_kind, one.edit_distance::text]) as value,
        one.sample_id || ' ' || twin.sample_id as item_id,
        one.pair_id as cluster,
        one.predicted = twin.predicted as score
    from judged as one
    inner join judged as twin using (experiment, model, method, repeat, pair_id)
    -- A failed request makes the condition null, and its pair is kept to be counted.
    where one.sample_id < twin.sample_id and coalesce(one.correct or twin.correct, true)
)

select
    experiment,
    model,
    method,
    field,
    value,
    n,
    unscored as errors,
    mean as overlooked_rate,
    ci_low,
    ci_high
from clustered_mean(pairs)
order by experiment, model, method, field, try_cast(value as int), value
