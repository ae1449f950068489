-- One row per cell and repeat, for questions that have points: the points earned.
-- n: Answers, leaving out failed requests.
-- errors: Failed requests, which are in no figure. Above 0, the row is partial.
-- points: The points of the questions that were answered wholly right.
-- max_points: What those n questions are worth.
-- points_share: points over max_points.
-- unique (experiment, model, method, repeat)
-- check (points_share between 0 and 1)
with totals as (
    select
        experiment,
        model,
        method,
        repeat,
        count(*) filter (status != 'error') as n,
        count(*) filter (status = 'error') as errors,
        -- Decimals add up alike in any order, which floats do not.
        sum(points::decimal(38, 9))::double as points,
        (sum(max_points::decimal(38, 9)) filter (status != 'error'))::double as max_points
    from choice_answers
    where max_points is not null
    group by all
)

select
    *,
    points / nullif(max_points, 0) as points_share
from totals
order by experiment, model, method, repeat
