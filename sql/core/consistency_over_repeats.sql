-- One row per cell of any evaluation and k, up to its repeats: pass@k and pass^k, by the unbiased
-- estimators. A failed request is no try, and an answer that cannot be read is a wrong one.
-- With c right answers of n, pass@k is 1 - C(n-c, k) / C(n, k), and pass^k is C(c, k) / C(n, k).
-- k: The number of tries.
-- items: Items with k answers or more, over which the chances are averaged.
-- items_left_out: Items that failed requests have left with fewer. Above 0, the row is partial.
-- pass_at_k: The chance that at least one of k tries is right.
-- pass_hat_k: The chance that all of k tries are right.
-- unique (experiment, model, method, k)
-- check (columns('pass_') between 0 and 1)
with tried as (
    select
        experiment,
        model,
        method,
        item_id,
        count(*) filter (status != 'error') as tries,
        count(*) filter (correct) as hits
    from _scores
    group by all
),

-- Items with the same counts have the same chances, which are worked out once.
tallies as (
    select
        experiment,
        model,
        method,
        tries,
        hits,
        count(*) as items,
        sum(count(*)) over (partition by experiment, model, method) as all_items
    from tried
    group by experiment, model, method, tries, hits
),

-- C(hits, k) / C(tries, k) is a running product, and so needs no factorial that could overflow.
chances as (
    select
        tallies.*,
        draws.k,
        product(greatest(tallies.hits - draws.k + 1, 0) / (tallies.tries - draws.k + 1))
            over so_far as all_right,
        product(
            greatest(tallies.tries - tallies.hits - draws.k + 1, 0) / (tallies.tries - draws.k + 1)
        ) over so_far as all_wrong
    from tallies, unnest(generate_series(1, tallies.tries)) as draws (k)
    window so_far as (
        partition by tallies.experiment, tallies.model, tallies.method, tallies.tries, tallies.hits
        order by draws.k
    )
)

select
    experiment,
    model,
    method,
    k,
    sum(items)::bigint as items,
    (max(all_items) - sum(items))::bigint as items_left_out,
    sum(items * (1 - all_wrong)) / sum(items) as pass_at_k,
    sum(items * all_right) / sum(items) as pass_hat_k
from chances
group by all
order by all
