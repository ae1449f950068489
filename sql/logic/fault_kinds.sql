-- One row per cell, schema, variant and kind of fault that occurs there.
-- faults: Faults of this kind.
-- in_conclusion: Those of them that are in the conclusion.
-- judged: Translations of this schema and variant that were held against gold formulas.
-- fault_rate: Translations with a fault of this kind, over judged.
-- unique (experiment, model, method, schema, variant, kind)
-- check (fault_rate between 0 and 1 and in_conclusion <= faults)
with translated as (
    select
        translations.experiment,
        translations.model,
        translations.method,
        translations.repeat,
        translations.sample_id,
        samples.schema,
        samples.variant,
        count(*) over (
            partition by
                translations.experiment,
                translations.model,
                translations.method,
                samples.schema,
                samples.variant
        ) as judged
    from logic_translations as translations
    inner join logic_samples as samples using (experiment, sample_id)
    where translations.faithful is not null
)

select
    translated.experiment,
    translated.model,
    translated.method,
    translated.schema,
    translated.variant,
    logic_faults.kind,
    count(*) as faults,
    count(*) filter (logic_faults.place = 'conclusion') as in_conclusion,
    max(translated.judged) as judged,
    count(distinct translated.sample_id || translated.repeat) / max(translated.judged) as fault_rate
from translated
inner join logic_faults using (experiment, model, method, repeat, sample_id)
group by all
order by all
