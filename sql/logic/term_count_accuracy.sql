-- One row per cell and term group: conclusions that end in two terms, against the other schemes
-- of the same schemas and variants.
-- unique (experiment, model, method, term_group)
-- check (columns('accuracy|rate|ci_') between 0 and 1)
with judged as (
    select
        answers.experiment,
        answers.model,
        answers.method,
        samples.term_group,
        answers.sample_id as item_id,
        coalesce(samples.cluster_id, samples.pair_id) as cluster,
        answers.status,
        answers.correct
    from logic_answers as answers
    inner join logic_samples as samples using (experiment, sample_id)
    where samples.term_group is not null
)

select *
from accuracy_figures(judged)
order by all
