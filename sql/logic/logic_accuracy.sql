-- One row per cell: how often it judges an argument rightly.
-- unique (experiment, model, method)
-- check (columns('accuracy|rate|ci_') between 0 and 1)
select
    experiment,
    model,
    method,
    unnest(accuracy_figures(status, correct, sample_id)) -- noqa: AL03
from logic_answers
group by experiment, model, method
order by all
