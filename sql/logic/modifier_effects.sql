-- One row per cell and modifier: what it gains and costs, against the cell that lacks only that
-- modifier. Both must be in the experiment.
-- modifier: schema, repair, verify or vote.
-- baseline: The same method without the modifier.
-- success_gain: The success rate, less the baseline's.
-- accuracy_gain: Overall accuracy, less the baseline's.
-- extra_requests: Requests beyond the baseline's.
-- extra_tokens: Tokens read and written, beyond the baseline's.
-- extra_cost_usd: Their cost at today's prices; null for a model without a price.
-- errors: Failed answers of either cell. Above 0, the two are not over the same arguments.
-- unique (experiment, model, method, modifier)
with spent as (
    select
        experiment,
        model,
        method,
        sum(requests) as requests,
        sum(input_tokens + output_tokens) as tokens,
        sum(cost_usd) as cost_usd
    from llm_usage
    group by all
),

cells as (
    select
        accuracy.*,
        spent.requests,
        spent.tokens,
        spent.cost_usd
    from logic_accuracy as accuracy
    inner join spent using (experiment, model, method)
),

pairs as (select * from modifier_baselines(cells))

select
    modified.experiment,
    modified.model,
    modified.method,
    pairs.modifier,
    pairs.baseline,
    modified.success_rate - base.success_rate as success_gain,
    modified.overall_accuracy - base.overall_accuracy as accuracy_gain,
    (modified.requests - base.requests)::bigint as extra_requests,
    (modified.tokens - base.tokens)::bigint as extra_tokens,
    modified.cost_usd - base.cost_usd as extra_cost_usd,
    modified.errors + base.errors as errors
from pairs
inner join cells as modified using (experiment, model, method)
inner join cells as base using (experiment, model)
where base.method = pairs.baseline
order by all
