-- One row per cell, pair of labellers and category, over what both labelled readably.
-- Mechanical checks are compared only on the faults that they look for.
-- labeller_a: The first of the pair, in the order of their names.
-- labeller_b: The second of the pair.
-- category: A category of steps (in it or not), or key_point (met, partly or missed).
-- n: Steps or key points that both labelled.
-- agreement: The share of them on which the two agree.
-- kappa: Cohen's kappa. Null where it is undefined, since both gave one same answer throughout.
-- ci_low: Lower end of kappa's 95% interval. Null without a kappa, or with only one theorem.
-- ci_high: Upper end of kappa's 95% interval.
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
        struct_pack(
            a.experiment,
            a.model,
            a.method,
            labeller_a := a.labeller,
            labeller_b := b.labeller,
            a.category
        ) as grouping_key,
        (a.file, a.theorem) as cluster,
        a.answer as answer_a,
        b.answer as answer_b
    from answers as a
    inner join answers as b using (experiment, model, method, repeat, file, theorem, item, category)
    where a.labeller < b.labeller
)

select * from clustered_kappa(paired)
order by all
