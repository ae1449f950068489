-- The figures of a group of logic answers, as a struct to unnest. Intervals are Wilson's, over
-- distinct arguments: asking one argument again adds no independent evidence.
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
create macro wilson(p, n, z) as (
    (p + z * z / (2 * n) + z * sqrt(p * (1 - p) / n + z * z / (4 * n * n))) / (1 + z * z / n)
);

create macro share_of(hit, among) as (
    count(*) filter (hit and among) / nullif(count(*) filter (among), 0)
);

create macro bound_of(hit, among, item, side) as (
    round(
        wilson(
            share_of(hit, among),
            nullif(count(distinct item) filter (among), 0),
            side * 1.959963984540054::double
        ),
        12
    ) + 0
);

create macro accuracy_figures(status, correct, item) as (
    struct_pack(
        n := count(*) filter (status != 'error'),
        errors := count(*) filter (status = 'error'),
        overall_accuracy := share_of(correct, status != 'error'),
        ci_low := bound_of(correct, status != 'error', item, -1),
        ci_high := bound_of(correct, status != 'error', item, 1),
        success_rate := share_of(status = 'ok', status != 'error'),
        success_ci_low := bound_of(status = 'ok', status != 'error', item, -1),
        success_ci_high := bound_of(status = 'ok', status != 'error', item, 1),
        conditional_accuracy := share_of(correct, status = 'ok'),
        conditional_ci_low := bound_of(correct, status = 'ok', item, -1),
        conditional_ci_high := bound_of(correct, status = 'ok', item, 1)
    )
);
