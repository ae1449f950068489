-- One row per cell and opening: whether the words before an argument pull the answer to True.
-- true_share: The share of readable answers that say True. Balanced samples make 0.5 right.
-- unique (experiment, model, method, opening)
-- check (columns('accuracy|rate|ci_|_share') between 0 and 1)
with judged as (
    select
        answers.experiment,
        answers.model,
        answers.method,
        samples.opening,
        avg((answers.predicted = 'True')::int) over (
            partition by answers.experiment, answers.model, answers.method, samples.opening
        ) as true_share,
        answers.sample_id as item_id,
        coalesce(samples.cluster_id, samples.pair_id) as cluster,
        answers.status,
        answers.correct
    from logic_answers as answers
    inner join logic_samples as samples using (experiment, sample_id)
    -- An argument of AAC that has no opening is the control for those that have one.
    where coalesce(samples.opening, samples.scheme_id, samples.schema) is not null
)

select *
from accuracy_figures(judged)
order by all
