-- Where each group of `answers` falls halfway from 1 to the chance of 1/3. Their columns are depth,
-- item_id, cluster, correct (null for a failed request), and any to group by.
-- A cut parts the depths that hold from those that do not. The best has the largest surplus of
-- right answers over 2/3 before it, which is where a monotone fit to the curve crosses 2/3.
-- The interval spans the cuts that are not significantly worse than the best.
-- status: found, beyond the deepest tried, already at the shallowest, or unknown if the answers to
-- failed requests could move it past a depth that was tried.
-- breaking_depth: The last whole depth at which accuracy is above 2/3, on a straight line between
-- the depths that were tried. Null unless the status is found.
-- ci_low: Lower end of its 95% interval; 0 if the cell may hold at no depth.
-- ci_high: Upper end of its 95% interval; null if it may lie beyond the deepest tried.
-- shallowest: The least depth that was tried.
-- deepest: The greatest depth that was tried.
-- n: Answers, leaving out failed requests.
-- errors: Failed requests.
create macro halfway_depth(answers) as table (
    with depth_answers as (
        select
            struct_pack(_ := 0, *columns(* exclude (depth, item_id, cluster, correct))) as cell,
            depth,
            item_id,
            cluster,
            correct
        from query_table(answers)
    ),

    depth_units as (
        select
            cell,
            depth,
            grouping(item_id) = 1 as is_cluster,
            count(correct) as size,
            count(if(correct, 1, null)) as total,
            count(*) - count(correct) as unscored
        from depth_answers
        group by grouping sets ((cell, depth, cluster, item_id), (cell, depth, cluster))
    ),

    depth_tallies as materialized (
        select
            *,
            count(*) as copies
        from depth_units
        group by all
    ),

    -- Each cut comes after its depth. Depth 0 stands for the cut before them all.
    curve as (
        select distinct -- noqa: AM01
            cell,
            unnest([depth, 0]) as cut,
            unnest([sum(size * copies), 0]) as replied,
            unnest([sum(unscored * copies), 0]) as failed,
            unnest([sum((3 * total - 2 * size) * copies), 0]) as surplus
        from depth_tallies
        where is_cluster
        group by cell, depth
    ),

    cuts as materialized (
        select
            *,
            sum(surplus - 2 * failed) over onwards as surplus_if_wrong,
            sum(surplus + failed) over onwards as surplus_if_right,
            lead(cut) over onwards as next_depth,
            surplus / nullif(replied, 0) as above,
            -lead(surplus / nullif(replied, 0)) over onwards as below
        from curve
        window onwards as (partition by cell order by cut)
    ),

    fits as materialized (
        select
            cell,
            first(cut order by surplus_if_wrong desc, cut asc) as best,
            first(cut order by surplus_if_right desc, cut asc) = best as is_known,
            min(next_depth) as shallowest,
            max(cut) as deepest,
            sum(replied)::bigint as n,
            sum(failed)::bigint as errors
        from cuts
        group by cell
    ),

    -- Two cuts differ in the depths between them, so those are pooled and held against 2/3.
    between_cuts as (
        select
            tallies.* exclude (cell, depth), -- noqa: RF02
            struct_pack(_ := 0, cell := cuts.cell, cut := cuts.cut) as grouping_key
        from cuts
        inner join fits using (cell)
        inner join depth_tallies as tallies using (cell)
        where tallies.depth between least(cuts.cut, fits.best) + 1 and greatest(cuts.cut, fits.best)
    ),

    plausible as (
        select
            cuts.cell,
            min(cuts.cut) as low,
            arg_max_null(cuts.next_depth - 1, cuts.cut) as high
        from cuts
        left join mean_of_tallies(between_cuts) as pooled using (cell, cut) -- noqa: RF02
        where coalesce(2 / 3 between pooled.ci_low and pooled.ci_high, true)
        group by cuts.cell
    ),

    breaks as (
        select
            unnest(fits.cell), -- noqa: AL03
            case
                when not fits.is_known then 'unknown'
                when fits.best = 0 then 'already at the shallowest'
                when fits.best = fits.deepest then 'beyond the deepest tried'
                else 'found'
            end as status,
            if(
                status = 'found',
                fits.best - 1
                + ceil((cuts.next_depth - fits.best) * (cuts.above / (cuts.above + cuts.below))),
                null
            )::bigint as breaking_depth,
            if(fits.is_known, plausible.low, null)::bigint as ci_low,
            if(fits.is_known, plausible.high, null)::bigint as ci_high,
            fits.shallowest,
            fits.deepest,
            fits.n,
            fits.errors
        from fits
        inner join plausible using (cell)
        inner join cuts on fits.cell = cuts.cell and fits.best = cuts.cut
    )

    select * exclude (_) from breaks
);
