-- One row per cell and scheme: accuracy on each form of argument, such as each contraposition.
-- unique (experiment, model, method, schema, variant, scheme_id)
-- check (columns('accuracy|rate|ci_') between 0 and 1)
select
    answers.experiment,
    answers.model,
    answers.method,
    samples.schema,
    samples.variant,
    samples.scheme_id,
    unnest(accuracy_figures(answers.status, answers.correct, answers.sample_id)) -- noqa: AL03
from logic_answers as answers
inner join logic_samples as samples using (experiment, sample_id)
group by
    answers.experiment, answers.model, answers.method,
    samples.schema, samples.variant, samples.scheme_id
order by all
