-- One row per cell, asked model and purpose: what a result costs to make from nothing. Cells that
-- share a request each count it; the table runs has what was really paid.
-- requests: Requests with a reply.
-- errors: Requests without one.
-- input_tokens: Tokens read, in all.
-- output_tokens: Tokens written, in all.
-- median_seconds: The median time of a request when it was sent.
-- cost_usd: The sum of llm_calls.cost_usd; null for a model without a price.
-- unique (experiment, model, method, asked_model, purpose)
select
    calls.experiment,
    calls.model,
    calls.method,
    calls.asked_model,
    calls.purpose,
    count(*) filter (calls.status != 'error') as requests,
    count(*) filter (calls.status = 'error') as errors,
    sum(calls.input_tokens)::bigint as input_tokens,
    sum(calls.output_tokens)::bigint as output_tokens,
    median(calls.seconds) as median_seconds,
    -- Rows that the first release stored have no cost until their stage runs again.
    sum(coalesce(
        calls.cost_usd,
        (calls.input_tokens * models.input_price + calls.output_tokens * models.output_price) / 1e6
    )) as cost_usd
from llm_calls as calls
left join models on calls.asked_model = models.model
group by all
order by all
