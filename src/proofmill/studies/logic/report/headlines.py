"""The tables that `run` prints for the logic study."""

from proofmill.extend.evaluation.standard import accuracy_query
from proofmill.extend.study import Headline

# There are 32 pairs of schema and variant. With under two answers for each, most would be blank.
_BY_SCHEMA = """
    select
        experiment, model, method, schema,
        max(overall_accuracy) filter (variant = 'base_scheme') as base,
        max(overall_accuracy) filter (variant = 'negation_variant') as negation,
        max(overall_accuracy) filter (variant = 'complex_predicates') as complex,
        max(overall_accuracy) filter (variant = 'de_morgan') as de_morgan
    from schema_variant_accuracy
    where schema is not null and variant is not null
    group by experiment, model, method, schema
    qualify sum(sum(n)) over (partition by experiment, model, method) >= 2 * 32
    order by all
"""

_BREAKS = """
    select experiment, model, method, errors, status, breaking_depth, ci_low, ci_high, deepest
    from breaking_depths
"""

_VERDICTS = """
    select
        experiment, model, method,
        count(*) filter (verdict = 'entailed') as entailed,
        count(*) filter (verdict = 'contradicted') as contradicted,
        count(*) filter (verdict = 'undetermined') as undetermined,
        count(*) filter (verdict = 'inconsistent') as inconsistent,
        count(*) filter (verdict = 'unknown') as unknown
    from logic_answers
    where verdict is not null
    group by all
    order by all
"""

_FAULTS = """
    with kinds as (
        select experiment, model, method, kind, count(*) as faults from logic_faults group by all
    ),
    found as (
        select
            experiment, model, method, sum(faults) as faults,
            array_to_string(list(kind || ' ' || faults order by faults desc, kind)[:2], ', ')
                as commonest
        from kinds
        group by all
    )
    select
        experiment, model, method, count(faithful) as compared,
        count(*) filter (faithful) as faithful, coalesce(faults, 0) as faults, commonest
    from logic_translations
    left join found using (experiment, model, method)
    group by all
    order by all
"""

_BY_MODIFIER = """
    select
        experiment, model, method, modifier, success_gain, accuracy_gain, extra_requests,
        extra_tokens, extra_cost_usd
    from modifier_effects
"""

HEADLINES = (
    Headline("logic_accuracy: overall accuracy with its 95% interval", accuracy_query("logic")),
    Headline("breaking_depths: the last depth above halfway to chance, with its interval", _BREAKS),
    Headline("schema_variant_accuracy: overall accuracy, a column a variant", _BY_SCHEMA),
    Headline("logic_answers: Z3's verdicts on the translations", _VERDICTS),
    Headline("logic_faults: where translations differ from the gold formulas", _FAULTS),
    Headline("modifier_effects: each modifier against the method without it", _BY_MODIFIER),
)
