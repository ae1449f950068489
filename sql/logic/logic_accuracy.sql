-- One row per cell: how often it judges an argument rightly.
-- unique (experiment, model, method)
-- check (columns('accuracy|rate|ci_') between 0 and 1)
with grouped as (
    select
        answers.experiment,
        answers.model,
        answers.method,
        accuracy_figures(answers.status, answers.correct, answers.sample_id) as figures
    from logic_answers as answers
    group by all
)

select
    experiment,
    model,
    method,
    unnest(figures) -- noqa: AL03
from grouped
order by all
