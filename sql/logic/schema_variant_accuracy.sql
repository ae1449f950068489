-- One row per cell, schema and variant: accuracy in each of AAC's 32 groups.
-- unique (experiment, model, method, schema, variant)
-- check (columns('accuracy|rate|ci_') between 0 and 1)
with judged as (
    select
        answers.experiment,
        answers.model,
        answers.method,
        samples.schema,
        samples.variant,
        answers.sample_id as item_id,
        coalesce(samples.cluster_id, samples.pair_id) as cluster,
        answers.status,
        answers.correct
    from logic_answers as answers
    inner join logic_samples as samples using (experiment, sample_id)
    where samples.schema is not null or samples.variant is not null
)

select *
from accuracy_figures(judged)
order by all
