-- The figures of each group of `answers`, whose columns are item_id, cluster, status, correct, and
-- any to group by.
-- n: Answers, leaving out failed requests.
-- errors: Failed requests, which are in no figure. Above 0, the row is partial.
-- overall_accuracy: Right answers over n.
-- ci_low: Lower end of the 95% interval of overall_accuracy.
-- ci_high: Upper end of the 95% interval of overall_accuracy.
-- success_rate: Answers whose status is ok, over n.
-- success_ci_low: Lower end of the 95% interval of success_rate.
-- success_ci_high: Upper end of the 95% interval of success_rate.
-- conditional_accuracy: Right answers over those whose status is ok.
-- conditional_ci_low: Lower end of the 95% interval of conditional_accuracy.
-- conditional_ci_high: Upper end of the 95% interval of conditional_accuracy.
create macro accuracy_figures(answers) as table (
    with keyed as (
        select
            struct_pack(_ := 0, *columns(* exclude (item_id, cluster, status, correct)))
                as grouping_key,
            item_id,
            coalesce(cluster::text, item_id::text) as cluster,
            status,
            correct
        from query_table(answers)
    ),

    -- One pass over the answers counts for all three figures.
    units as (
        select
            grouping_key,
            grouping(item_id) = 1 as is_cluster,
            count(*) as asked,
            count(if(status = 'error', null, 1)) as replied,
            count(if(status = 'error' or correct is not true, null, 1)) as hits,
            count(if(status = 'ok', 1, null)) as readable,
            count(if(status = 'ok' and correct is true, 1, null)) as readable_hits,
            count(if(status != 'error', 1, null)) as with_status
        from keyed
        group by grouping sets ((grouping_key, cluster, item_id), (grouping_key, cluster))
    ),

    counted as (
        select
            *,
            count(*) as copies
        from units
        group by all
    ),

    figure_tallies as (
        select
            struct_insert(grouping_key, figure := unnest(['overall', 'success', 'conditional']))
                as grouping_key,
            is_cluster,
            copies,
            unnest([replied, with_status, readable]) as size,
            unnest([hits, readable, readable_hits])::double as total,
            asked - replied as unscored
        from counted
    )

    select
        * exclude (figure, n, unscored, clusters, mean, ci_low, ci_high),
        max(n) filter (figure = 'overall') as n,
        max(unscored) filter (figure = 'overall') as errors,
        max(mean) filter (figure = 'overall') as overall_accuracy,
        max(ci_low) filter (figure = 'overall') as ci_low,
        max(ci_high) filter (figure = 'overall') as ci_high,
        max(mean) filter (figure = 'success') as success_rate,
        max(ci_low) filter (figure = 'success') as success_ci_low,
        max(ci_high) filter (figure = 'success') as success_ci_high,
        max(mean) filter (figure = 'conditional') as conditional_accuracy,
        max(ci_low) filter (figure = 'conditional') as conditional_ci_low,
        max(ci_high) filter (figure = 'conditional') as conditional_ci_high
    from mean_of_tallies(figure_tallies)
    group by all
);
