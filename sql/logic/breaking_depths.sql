-- One row per cell of generated problems: how deep it goes before it falls halfway to chance.
-- unique (experiment, model, method)
-- check (ci_low <= breaking_depth and breaking_depth <= ci_high)
with judged as (
    select
        answers.experiment,
        answers.model,
        answers.method,
        samples.depth,
        answers.sample_id as item_id,
        samples.cluster_id as cluster,
        answers.correct
    from logic_answers as answers
    inner join logic_samples as samples using (experiment, sample_id)
    where samples.depth is not null
)

select *
from halfway_depth(judged)
order by all
