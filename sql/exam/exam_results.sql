-- One row per cell and year: the points earned over repeats, and whether they pass.
-- n: Answers, leaving out failed requests.
-- errors: Failed requests. A repeat with one is left out of the points and the pass rate.
-- accuracy: Wholly right answers over n.
-- success_rate: Answers whose status is ok, over n.
-- strict_rate: Answers whose reply was digits alone, over n.
-- points_avg: The mean of the repeats' points; null if every repeat has a failed request.
-- points_min: The points of the worst repeat.
-- points_max: The points of the best repeat.
-- max_points: What the questions that were asked are worth.
-- pass_mark: The points needed to pass. Where it is null, exam_years says why.
-- pass_rate: Among repeats with no failed request, the share that reach the pass mark and 40% in
-- every subject.
-- unique (experiment, model, method, year)
-- check (columns('accuracy|_rate') between 0 and 1)
-- check (0 <= points_min and points_max <= max_points)
with papers as (
    select
        answers.experiment,
        answers.model,
        answers.method,
        answers.year,
        answers.repeat,
        answers.subject,
        count(*) filter (answers.status != 'error') as answered,
        count(*) filter (answers.status = 'error') as failed,
        count(*) filter (answers.status = 'ok') as readable,
        count(*) filter (answers.strict) as digits_alone,
        count(*) filter (answers.correct) as correct,
        sum(answers.points) as points,
        sum(questions.points) as worth
    from exam_answers as answers
    inner join exam_questions as questions using (experiment, year, subject, question)
    group by all
),

sittings as (
    select
        papers.experiment,
        papers.model,
        papers.method,
        papers.year,
        papers.repeat,
        years.pass_mark,
        sum(papers.answered) as answered,
        sum(papers.failed) as failed,
        sum(papers.readable) as readable,
        sum(papers.digits_alone) as digits_alone,
        sum(papers.correct) as correct,
        sum(papers.points) as points,
        sum(papers.worth) as worth,
        bool_and(100 * papers.points >= 40 * papers.worth) as clears_subjects
    from papers
    inner join exam_years as years using (experiment, year)
    group by all
)

select
    experiment,
    model,
    method,
    year,
    sum(answered)::bigint as n,
    sum(failed)::bigint as errors,
    sum(correct) / nullif(sum(answered), 0) as accuracy,
    sum(readable) / nullif(sum(answered), 0) as success_rate,
    sum(digits_alone) / nullif(sum(answered), 0) as strict_rate,
    avg(points) filter (failed = 0) as points_avg,
    (min(points) filter (failed = 0))::bigint as points_min,
    (max(points) filter (failed = 0))::bigint as points_max,
    max(worth)::bigint as max_points,
    pass_mark,
    avg((points >= pass_mark and clears_subjects)::int)
    filter (failed = 0 and pass_mark is not null) as pass_rate
from sittings
group by all
order by all
