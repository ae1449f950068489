-- One row per cell and depth of generated problems. Chance is 1/3.
-- depth: The steps that a proof takes.
-- judged: Translations that were held against gold formulas.
-- faithful_rate: Translations with no fault, over judged; null for a method that makes none.
-- unique (experiment, model, method, depth)
-- check (columns('accuracy|rate|ci_') between 0 and 1)
with answered as (
    select
        answers.experiment,
        answers.model,
        answers.method,
        samples.depth,
        count(translations.faithful) over own as judged,
        avg(translations.faithful::int) over own as faithful_rate,
        answers.sample_id as item_id,
        samples.cluster_id as cluster,
        answers.status,
        answers.correct
    from logic_answers as answers
    inner join logic_samples as samples using (experiment, sample_id)
    left join logic_translations as translations
        using (experiment, model, method, repeat, sample_id)
    where samples.depth is not null
    window own as (partition by answers.experiment, answers.model, answers.method, samples.depth)
)

select
    * exclude (judged, faithful_rate),
    judged,
    faithful_rate
from accuracy_figures(answered)
order by all
