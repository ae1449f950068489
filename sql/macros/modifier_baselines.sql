-- Pairs each cell with the cells that lack just one of its modifiers. `cells` has the columns
-- experiment, model and method.
-- modifier: The modifier, without its plus sign.
-- baseline: The same method without the modifier.
create macro modifier_baselines(cells) as table (
    with named as (
        select distinct
            experiment,
            model,
            method,
            string_split(method, '+') as parts
        from query_table(cells)
    ),

    modified as (
        select
            *,
            unnest(list_slice(parts, 2, -1)) as modifier
        from named
    )

    select
        modified.experiment,
        modified.model,
        modified.method,
        modified.modifier,
        base.method as baseline
    from modified
    inner join named as base using (experiment, model)
    where list_sort(list_append(base.parts, modified.modifier)) = list_sort(modified.parts)
);
