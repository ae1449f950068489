-- One row per cell and term group: conclusions that end in two terms, against the other schemes
-- of the same schemas and variants.
-- unique (experiment, model, method, term_group)
-- check (columns('accuracy|rate|ci_') between 0 and 1)
select
    answers.experiment,
    answers.model,
    answers.method,
    samples.term_group,
    unnest(accuracy_figures(answers.status, answers.correct, answers.sample_id)) -- noqa: AL03
from logic_answers as answers
inner join logic_samples as samples using (experiment, sample_id)
where samples.term_group is not null
group by answers.experiment, answers.model, answers.method, samples.term_group
order by all
