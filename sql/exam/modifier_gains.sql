-- One row per cell, modifier, year and subject: the points that the modifier gains in one sitting,
-- and its cost, against the cell that lacks only that modifier. Both must be in the experiment.
-- subject: constitution, civil, criminal, or total for the whole exam.
-- questions: Questions that both cells answered. Each counts by its mean over the repeats.
-- errors: Failed answers of either cell, which are in no figure.
-- max_points: What those questions are worth.
-- points_gain: The points earned on them, less the baseline's.
-- ci_low: Lower end of the 95% interval of points_gain, paired by question.
-- ci_high: Upper end of that interval.
-- extra_requests: Requests for those questions in one sitting, beyond the baseline's.
-- extra_tokens: Tokens read and written, beyond the baseline's.
-- extra_cost_usd: Their cost at today's prices; null for a model without a price.
-- unique (experiment, model, method, modifier, baseline, year, subject)
-- check (ci_low <= points_gain and points_gain <= ci_high)
with spent as (
    select
        experiment,
        model,
        method,
        repeat,
        item_id,
        count(*) as requests,
        sum(input_tokens + output_tokens) as tokens,
        sum(cost_usd) as cost_usd
    from llm_calls
    where status != 'error' and experiment in (select exam_years.experiment from exam_years)
    group by all
),

means as (
    select
        answers.experiment,
        answers.model,
        answers.method,
        answers.year,
        answers.subject,
        answers.item_id,
        questions.points as worth,
        count(*) filter (answers.status = 'error') as errors,
        avg(answers.points) filter (answers.status != 'error') as points,
        avg(coalesce(spent.requests, 0)) filter (answers.status != 'error') as requests,
        avg(spent.tokens) filter (answers.status != 'error') as tokens,
        avg(spent.cost_usd) filter (answers.status != 'error') as cost_usd
    from exam_answers as answers
    inner join exam_questions as questions using (experiment, year, subject, question)
    left join spent using (experiment, model, method, repeat, item_id)
    group by all
),

pairs as (select * from modifier_baselines(means)),

differences as (
    select
        pairs.*,
        own.year,
        own.item_id,
        own.worth,
        unnest([own.subject, 'total']) as subject,
        own.errors + base.errors as errors,
        own.points - base.points as gain,
        own.requests - base.requests as requests,
        own.tokens - base.tokens as tokens,
        own.cost_usd - base.cost_usd as cost_usd
    from pairs
    inner join means as own using (experiment, model, method)
    inner join means as base using (experiment, model, item_id)
    where base.method = pairs.baseline
),

totals as (
    select
        experiment,
        model,
        method,
        modifier,
        baseline,
        year,
        subject,
        count(gain) as questions,
        sum(errors)::bigint as errors,
        (sum(worth) filter (gain is not null))::bigint as max_points,
        round(sum(gain), 9) + 0 as points_gain,
        sum(requests) as extra_requests,
        sum(tokens) as extra_tokens,
        sum(cost_usd) as extra_cost_usd,
        greatest(max(worth), 1) as largest
    from differences
    group by all
),

-- clustered_mean takes scores from 0 to 1, so a question that did not change scores one half.
scores as (
    select
        experiment,
        model,
        method,
        modifier,
        baseline,
        year,
        subject,
        differences.item_id,
        differences.item_id as cluster,
        (1 + differences.gain / totals.largest) / 2 as score
    from differences
    inner join totals using (experiment, model, method, modifier, baseline, year, subject)
),

scaled as (select * from clustered_mean(scores)),

bounds as (
    select
        totals.*,
        (2 * scaled.ci_low - 1) * totals.largest * totals.questions as low,
        (2 * scaled.ci_high - 1) * totals.largest * totals.questions as high,
        -- Few changes show little spread. By Clopper and Pearson's bound, this much can be at stake
        -- in changes that the questions happened not to show.
        totals.max_points * (1 - pow(0.025, 1 / nullif(totals.questions, 0))) as unseen
    from totals
    inner join scaled using (experiment, model, method, modifier, baseline, year, subject)
)

select
    experiment,
    model,
    method,
    modifier,
    baseline,
    year,
    subject,
    questions,
    errors,
    max_points,
    points_gain,
    greatest(least(low, points_gain - unseen), -max_points) as ci_low,
    least(greatest(high, points_gain + unseen), max_points) as ci_high,
    extra_requests,
    extra_tokens,
    extra_cost_usd
from bounds
order by all
