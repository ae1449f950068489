-- One row per cell of any evaluation: its accuracy beside what its answers cost. A sum is null
-- unless every reply has its part, so recorded replies and unpriced models never look free.
-- n: Answers, leaving out failed requests.
-- errors: Failed requests, which are in no figure. Above 0, the row is partial.
-- accuracy: Right answers over n.
-- ci_low: Lower end of the 95% interval of accuracy.
-- ci_high: Upper end of the 95% interval of accuracy.
-- input_tokens: Tokens read, in all the requests behind the n answers.
-- output_tokens: Tokens written in those requests, reasoning included.
-- cost_usd: What those requests cost, at today's prices.
-- tokens_per_answer: Tokens read and written, over n.
-- cost_per_answer: cost_usd over n.
-- cost_per_right_answer: cost_usd over the right answers; null if there is none.
-- unique (experiment, model, method)
with judged as (
    select
        scores.experiment,
        scores.model,
        scores.method,
        scores.item_id,
        targets.cluster,
        if(scores.status = 'error', null, scores.correct is true) as score
    from _scores as scores
    inner join _targets as targets using (experiment, item_id)
),

cells as (
    select * from clustered_mean(judged)
),

calls as (
    select
        llm_calls.experiment,
        llm_calls.model,
        llm_calls.method,
        llm_calls.input_tokens,
        llm_calls.output_tokens,
        llm_calls.cost_usd,
        -- A server counts nothing for a prompt that it turns away.
        llm_calls.status in ('ok', 'truncated') as is_counted
    from llm_calls
    inner join _scores as scores using (experiment, model, method, repeat, item_id)
    where scores.status != 'error'
),

spent as (
    select
        experiment,
        model,
        method,
        if(bool_or(is_counted and input_tokens is null), null, sum(input_tokens)) as input_tokens,
        if(bool_or(is_counted and output_tokens is null), null, sum(output_tokens))
            as output_tokens,
        if(bool_or(is_counted and cost_usd is null), null, sum(cost_usd)) as cost_usd
    from calls
    group by all
)

select
    cells.experiment,
    cells.model,
    cells.method,
    cells.n,
    cells.unscored as errors,
    cells.mean as accuracy,
    cells.ci_low,
    cells.ci_high,
    spent.input_tokens::bigint as input_tokens,
    spent.output_tokens::bigint as output_tokens,
    spent.cost_usd,
    (spent.input_tokens + spent.output_tokens) / cells.n as tokens_per_answer,
    spent.cost_usd / cells.n as cost_per_answer,
    spent.cost_usd / nullif(cells.n * cells.mean, 0) as cost_per_right_answer
from cells
left join spent using (experiment, model, method)
order by all
