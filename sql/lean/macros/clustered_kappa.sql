-- Cohen's kappa, with a 95% interval that allows for related items.
-- `pairs` has a row per item: grouping_key (a struct), cluster, answer_a and answer_b.
-- docs/studies/lean-evaluation.md explains the method.

-- by_chance is n squared times the agreement to be expected by chance: a whole number, so that an
-- undefined kappa is found exactly.
create macro kappa_of(n, agreed, by_chance) as (
    (n * agreed - by_chance) / nullif(n * n - by_chance, 0)
);

create macro clustered_kappa(pairs) as table (
    with given as (
        select
            grouping_key,
            cluster,
            unnest([answer_a, answer_b]) as answer,
            unnest([1, 0]) as by_a,
            answer_a = answer_b as is_agreed
        from query_table(pairs)
    ),

    tallies as (
        select
            grouping_key,
            cluster,
            sum(by_a) as own_a,
            sum(1 - by_a) as own_b,
            sum(if(is_agreed, by_a, 0)) as own_agreed,
            sum(own_a) over alike as all_a,
            sum(own_b) over alike as all_b
        from given
        group by grouping_key, cluster, answer
        window alike as (partition by grouping_key, answer)
    ),

    clusters as (
        select
            grouping_key,
            sum(own_a) as size,
            sum(size) over whole as n,
            sum(sum(own_agreed)) over whole as agreed,
            sum(sum(own_a * all_b)) over whole as by_chance,
            kappa_of(n, agreed, by_chance) as kappa,
            -- How far kappa moves if the cluster is left out.
            kappa_of(
                n - size,
                agreed - sum(own_agreed),
                by_chance - sum(own_a * all_b + own_b * all_a - own_a * own_b)
            ) - kappa as shift
        from tallies
        group by grouping_key, cluster
        window whole as (partition by grouping_key)
    ),

    variances as (
        select
            grouping_key,
            n,
            kappa,
            agreed / n as agreement,
            nullif(1 - by_chance / (n * n), 0) as room,
            count(*) as clusters,
            count(shift) = count(*) and agreed between 1 and n - 1 as has_variance,
            sum(pow(shift, 2) order by shift) as jackknife,
            n * n / sum(size * size) as even_clusters,
            least(
                2 * pow(jackknife, 2) / nullif(sum(pow(shift, 4) order by shift), 0),
                even_clusters - 1
            ) as freedom
        from clusters
        group by grouping_key, n, agreed, by_chance, kappa
    ),

    -- Kappa is 1 - (1 - agreement) / room, so Wilson's interval for the agreement carries over.
    sized as (
        select
            *,
            -- If two labellers never share a rare answer, the jackknife misses that they might. One
            -- such item would move kappa as far as two agreements do.
            greatest(
                jackknife * pow(room * t_over_z(nullif(freedom, 0)), 2), pow(2 / n, 2)
            ) as variance,
            if(has_variance, agreement * (1 - agreement) / variance, even_clusters) as worth,
            if(clusters > 1, 1.959963984540054::double, null) as z,
            1 - (1 - wilson_bound(agreement, worth, -z)) / room as low,
            1 - (1 - wilson_bound(agreement, worth, z)) / room as high
        from variances
    )

    select
        unnest(grouping_key), -- noqa: AL03
        n::bigint as n,
        agreement,
        kappa,
        if(low < -1, -1, round(low, 12)) as ci_low,
        round(high, 12) as ci_high
    from sized
);
