-- The mean of scores from 0 to 1, with a 95% interval that allows for related items.
-- `scores` has a row per answer: item_id, cluster, score, and any columns to group by.
-- docs/statistics.md explains the method.
-- n: Scores that are not null.
-- unscored: Scores that are null. They are in no figure.
-- clusters: Groups of related items that have a score.
-- mean: The mean score.
-- ci_low: Lower end of its 95% interval.
-- ci_high: Upper end of its 95% interval.
create macro wilson_bound(p, n, z) as (
    (p + z * z / (2 * n) + z * sqrt(p * (1 - p) / n + z * z / (4 * n * n))) / (1 + z * z / n)
);

-- Student's t over the normal quantile, at 97.5%, by the Cornish-Fisher series.
create macro t_over_z(freedom) as (
    1 + (1.2104 + (1.4401 + (1.3040 + 0.8110 / freedom) / freedom) / freedom) / freedom
);

-- The figures of clustered_mean, from a tally of each grouping_key's items and one of its clusters.
-- A row stands for so many `copies` of an item or a cluster, which each have `size` scores that add
-- up to `total`. Most are alike, so all that follows the count is quick.
create macro mean_of_tallies(tallies) as table (
    with centred as (
        select
            *,
            sum(size * copies) over whole as n,
            sum(total * copies) over whole / nullif(n, 0) as mean,
            if(size > 0, total - mean * size, null) as residual,
            -- How far the mean moves if the cluster is left out.
            if(is_cluster, residual / nullif(n - size, 0), null) as shift
        from query_table(tallies)
        window whole as (partition by grouping_key, is_cluster)
    ),

    variances as (
        select
            grouping_key,
            max(n) as n,
            max(mean) filter (not is_cluster) as mean,
            sum(if(is_cluster, unscored * copies, 0)) as unscored,
            sum(if(is_cluster and size > 0, copies, 0))::bigint as clusters,
            sum(if(not is_cluster and size > 0, copies, 0)) as items,
            sum(if(is_cluster, null, copies * pow(residual / n, 2))) as if_unrelated,
            sum(copies * pow(shift, 2)) as jackknife,
            -- Kish's count: uneven clusters are worth fewer than even ones.
            pow(max(n), 2) / nullif(sum(if(is_cluster, copies * size * size, 0)), 0)
                as even_clusters,
            -- Satterthwaite's rule: a variance that rests on a few clusters is less sure.
            least(
                2 * pow(jackknife, 2) / nullif(sum(copies * pow(shift, 4)), 0), even_clusters - 1
            ) as freedom
        from centred
        group by grouping_key
    ),

    sized as (
        select
            *,
            mean * (1 - mean) as widest,
            greatest(
                jackknife * pow(t_over_z(nullif(freedom, 0)), 2),
                if_unrelated * pow(t_over_z(nullif(even_clusters - 1, 0)), 2),
                widest / nullif(items * items, 0)
            ) as variance,
            greatest(if(clusters > 1, widest / nullif(variance, 0), 1), even_clusters) as worth
        from variances
    ),

    figures as (
        select
            unnest(grouping_key), -- noqa: AL03
            n::bigint as n,
            unscored::bigint as unscored,
            clusters,
            mean,
            round(wilson_bound(mean, worth, -1.959963984540054::double), 12) + 0 as ci_low,
            round(wilson_bound(mean, worth, 1.959963984540054::double), 12) as ci_high
        from sized
    )

    select * exclude (_) from figures
);

create macro clustered_mean(scores) as table (
    with keyed as (
        select
            struct_pack(_ := 0, *columns(* exclude (item_id, cluster, score))) as grouping_key,
            item_id,
            coalesce(cluster::text, item_id::text) as cluster,
            if(
                score::double not between 0 and 1,
                error('clustered_mean takes scores from 0 to 1; divide yours by their maximum'),
                score::double
            ) as score
        from query_table(scores)
    ),

    units as (
        select
            grouping_key,
            grouping(item_id) = 1 as is_cluster,
            count(score) as size,
            sum(score) as total,
            count(*) - count(score) as unscored
        from keyed
        group by grouping sets ((grouping_key, cluster, item_id), (grouping_key, cluster))
    ),

    score_tallies as (
        select
            *,
            count(*) as copies
        from units
        group by all
    )

    select * from mean_of_tallies(score_tallies)
);
