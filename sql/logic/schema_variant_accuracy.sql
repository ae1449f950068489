-- One row per cell, schema and variant: accuracy in each of AAC's 32 groups.
-- unique (experiment, model, method, schema, variant)
-- check (columns('accuracy|rate|ci_') between 0 and 1)
select
    answers.experiment,
    answers.model,
    answers.method,
    samples.schema,
    samples.variant,
    unnest(accuracy_figures(answers.status, answers.correct, answers.sample_id)) -- noqa: AL03
from logic_answers as answers
inner join logic_samples as samples using (experiment, sample_id)
group by answers.experiment, answers.model, answers.method, samples.schema, samples.variant
order by all
