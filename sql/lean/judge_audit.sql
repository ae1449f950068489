-- One row per cell, kind of planted fault and figure: how well the judge finds known faults.
-- figure: flagged (any fault is found), named (an expected category is found), or either with
-- _if_passed (only where the judge called the original correct). For untouched texts: flagged (by
-- the real verdict), or changed (asked again, the judge gives other categories).
-- n: Texts with the readable verdicts that the figure needs.
-- hits: Those of them that were flagged, named or changed.
-- share: hits over n. Null if n is 0.
-- ci_low: Lower end of its 95% interval.
-- ci_high: Upper end of its 95% interval.
-- unreadable: Texts with a verdict that could not be read. They are in no share.
-- errors: Texts with a failed request. They are in no share, and the next run asks again.
-- unique (experiment, model, method, kind, figure)
-- check (share between 0 and 1)
with figures as (
    select
        *,
        unnest(
            if(
                kind = 'untouched',
                ['flagged', 'changed'],
                ['flagged', 'named', 'flagged_if_passed', 'named_if_passed']
            )
        ) as figure
    from judge_audit_texts
),

outcomes as (
    select
        experiment,
        model,
        method,
        kind,
        figure,
        (file, theorem) as cluster,
        step as item_id,
        -- The verdicts that the figure rests on. With none, the text does not count in it.
        case
            when figure = 'changed' then [status, original_status]
            when kind = 'untouched' then [original_status]
            when figure in ('flagged', 'named') or original_categories = ['correct'] then [status]
        end as statuses,
        case
            when statuses is null or list_distinct(statuses) != ['ok'] then null
            when figure = 'changed' then categories != original_categories
            when kind = 'untouched' then original_categories != ['correct']
            when starts_with(figure, 'flagged') then categories != ['correct']
            else list_has_any(categories, expected)
        end as score
    from figures
),

scores as (
    select * exclude (statuses) from outcomes
),

means as (
    select * from clustered_mean(scores)
),

counted as (
    select
        experiment,
        model,
        method,
        kind,
        figure,
        count(*) filter (score) as hits,
        count(*) filter (score is null and not list_contains(statuses, 'error')) as unreadable,
        count(*) filter (list_contains(statuses, 'error')) as errors
    from outcomes
    group by all
)

select
    experiment,
    model,
    method,
    kind,
    figure,
    means.n,
    counted.hits,
    means.mean as share,
    means.ci_low,
    means.ci_high,
    counted.unreadable,
    counted.errors
from counted
inner join means using (experiment, model, method, kind, figure)
order by all
