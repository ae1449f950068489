-- One row per cell, labeller and category: what is wrong with the explanations of steps.
-- A step may have several faults, so shares may add up to more than 1. Each repeat counts.
-- steps: Steps in this category. Null if the coverage is none.
-- share: steps over labelled. Null if none is labelled, or the coverage is none.
-- labelled: Steps that this labeller labelled readably.
-- unreadable: Verdicts of the judge that could not be read. They are in no share.
-- errors: Failed requests to the judge. They are in no share, and the next run asks again.
-- unique (experiment, model, method, labeller, category)
-- check (share between 0 and 1)
with categories as (
    select unnest(step_categories()) as category
),

counted as (
    select
        labels.experiment,
        labels.model,
        labels.method,
        labels.labeller,
        categories.category,
        category_coverage(labels.labeller, categories.category) as coverage,
        count(*) filter (list_contains(labels.categories, categories.category)) as steps,
        count(*) filter (labels.status = 'ok') as labelled,
        count(*) filter (labels.status not in ('ok', 'error')) as unreadable,
        count(*) filter (labels.status = 'error') as errors
    from step_labels as labels
    cross join categories
    group by all
)

select
    experiment,
    model,
    method,
    labeller,
    category,
    if(coverage = 'none', null, steps) as steps,
    if(coverage = 'none', null, steps / nullif(labelled, 0)) as share,
    labelled,
    unreadable,
    errors,
    coverage
from counted
order by experiment, model, method, labeller, list_position(step_categories(), category)
