-- One row per cell and opening: whether the words before an argument pull the answer to True.
-- true_share: The share of readable answers that say True. Balanced samples make 0.5 right.
-- unique (experiment, model, method, opening)
-- check (columns('accuracy|rate|ci_|_share') between 0 and 1)
select
    answers.experiment,
    answers.model,
    answers.method,
    samples.opening,
    avg((answers.predicted = 'True')::int) as true_share,
    unnest(accuracy_figures(answers.status, answers.correct, answers.sample_id)) -- noqa: AL03
from logic_answers as answers
inner join logic_samples as samples using (experiment, sample_id)
group by answers.experiment, answers.model, answers.method, samples.opening
order by all
