-- One row per cell, labeller, kind of tactic and category: which tactics are explained badly.
-- steps: Steps of this kind in this category. Null if the coverage is none.
-- share: steps over labelled. Null if the coverage is none.
-- labelled: Steps of this kind that this labeller labelled readably.
-- unique (experiment, model, method, labeller, kind, category)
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
        written.kind,
        categories.category,
        category_coverage(labels.labeller, categories.category) as coverage,
        count(*) filter (list_contains(labels.categories, categories.category)) as steps,
        count(*) as labelled
    from step_labels as labels
    inner join lean_steps as written using (experiment, file, theorem, step)
    cross join categories
    where labels.status = 'ok'
    group by all
)

select
    experiment,
    model,
    method,
    labeller,
    kind,
    category,
    if(coverage = 'none', null, steps) as steps,
    if(coverage = 'none', null, steps / labelled) as share,
    labelled,
    coverage
from counted
order by experiment, model, method, labeller, kind, list_position(step_categories(), category)
