-- One row per cell and scheme: accuracy on each form of argument, such as each contraposition.
-- unique (experiment, model, method, schema, variant, scheme_id)
-- check (columns('accuracy|rate|ci_') between 0 and 1)
with judged as (
    select
        answers.experiment,
        answers.model,
        answers.method,
        samples.schema,
        samples.variant,
        samples.scheme_id,
        answers.sample_id as item_id,
        coalesce(samples.cluster_id, samples.pair_id) as cluster,
        answers.status,
        answers.correct
    from logic_answers as answers
    inner join logic_samples as samples using (experiment, sample_id)
    where samples.scheme_id is not null
)

select *
from accuracy_figures(judged)
order by all
