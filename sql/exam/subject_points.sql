-- One row per cell, year and subject: the points earned, over repeats.
-- n: Answers, leaving out failed requests.
-- errors: Failed requests. A repeat with one is left out of the points of that subject.
-- accuracy: Wholly right answers over n.
-- points_avg: The mean of the repeats' points; null if every repeat has a failed request.
-- points_min: The points of the worst repeat.
-- points_max: The points of the best repeat.
-- max_points: What the questions that were asked are worth.
-- unique (experiment, model, method, year, subject)
-- check (accuracy between 0 and 1)
-- check (0 <= points_min and points_max <= max_points)
with sittings as (
    select
        answers.experiment,
        answers.model,
        answers.method,
        answers.year,
        answers.subject,
        answers.repeat,
        count(*) filter (answers.status != 'error') as answered,
        count(*) filter (answers.status = 'error') as failed,
        count(*) filter (answers.correct) as correct,
        sum(answers.points) as points,
        sum(questions.points) as worth
    from exam_answers as answers
    inner join exam_questions as questions using (experiment, year, subject, question)
    group by all
)

select
    experiment,
    model,
    method,
    year,
    subject,
    sum(answered)::bigint as n,
    sum(failed)::bigint as errors,
    sum(correct) / nullif(sum(answered), 0) as accuracy,
    avg(points) filter (failed = 0) as points_avg,
    (min(points) filter (failed = 0))::bigint as points_min,
    (max(points) filter (failed = 0))::bigint as points_max,
    max(worth)::bigint as max_points
from sittings
group by all
order by all
