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
    with figure_scores as (
        select
            * exclude (status, correct),
            unnest(['overall', 'success', 'conditional']) as figure,
            unnest([
                if(status = 'error', null, correct is true),
                if(status = 'error', null, status = 'ok'),
                if(status = 'ok', correct is true, null)
            ]) as score
        from query_table(answers)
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
    from clustered_mean(figure_scores)
    group by all
);
