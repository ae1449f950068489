-- One row per cell, pair of labellers and category, over what both labelled readably.
-- Mechanical checks are compared only on the faults that they look for.
-- labeller_a: The first of the pair, in the order of their names.
-- labeller_b: The second of the pair.
-- category: A category of steps (in it or not), or key_point (met, partly or missed).
-- n: Steps or key points that both labelled.
-- agreement: The share of them on which the two agree.
-- kappa: Cohen's kappa. Null where it is undefined, since both gave one same answer throughout.
-- unique (experiment, model, method, labeller_a, labeller_b, category)
-- check (agreement between 0 and 1)
-- check (kappa between -1 and 1)
with categories as (
    select unnest(step_categories()) as category
),

answers as (
    select
        labels.experiment,
        labels.model,
        labels.method,
        labels.repeat,
        labels.file,
        labels.theorem,
        labels.step as item,
        labels.labeller,
        categories.category,
        list_contains(labels.categories, categories.category)::text as answer
    from step_labels as labels
    cross join categories
    where
        labels.status = 'ok'
        and category_coverage(labels.labeller, categories.category) != 'none'
    union all
    select
        experiment,
        model,
        method,
        repeat,
        file,
        theorem,
        position as item,
        labeller,
        'key_point' as category,
        mark as answer
    from key_point_marks
    where status = 'ok'
),

paired as (
    select
        a.experiment,
        a.model,
        a.method,
        a.labeller as labeller_a,
        b.labeller as labeller_b,
        a.category,
        count(*) as n,
        count(*) filter (a.answer = b.answer) as agreed,
        histogram(a.answer) as counts_a,
        histogram(b.answer) as counts_b
    from answers as a
    inner join answers as b using (experiment, model, method, repeat, file, theorem, item, category)
    where a.labeller < b.labeller
    group by all
),

given as (
    select
        *,
        unnest(map_keys(counts_a)) as answer
    from paired
),

counted as (
    select
        experiment,
        model,
        method,
        labeller_a,
        labeller_b,
        category,
        n,
        agreed,
        -- n squared times the agreement to be expected by chance: a whole number, so 0 is exact.
        sum(counts_a[answer] * coalesce(counts_b[answer], 0))::bigint as by_chance
    from given
    group by all
)

select
    experiment,
    model,
    method,
    labeller_a,
    labeller_b,
    category,
    n,
    agreed / n as agreement,
    (n * agreed - by_chance) / nullif(n * n - by_chance, 0) as kappa
from counted
order by all
