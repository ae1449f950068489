-- One row per cell and label: right answers that rest on an unfaithful translation.
-- judged: Translations that were held against gold formulas.
-- faithful_rate: Translations with no fault, over judged.
-- right_answers: Those of the judged that give the right label.
-- wrong_reason: Right answers whose translation has a fault.
-- wrong_reason_rate: wrong_reason over right_answers.
-- unique (experiment, model, method, label)
-- check (wrong_reason <= right_answers and right_answers <= judged)
select
    answers.experiment,
    answers.model,
    answers.method,
    samples.label,
    count(*) as judged,
    avg(translations.faithful::int) as faithful_rate,
    count(*) filter (answers.correct) as right_answers,
    count(*) filter (answers.correct and not translations.faithful) as wrong_reason,
    avg((not translations.faithful)::int) filter (answers.correct) as wrong_reason_rate
from logic_answers as answers
inner join logic_translations as translations using (experiment, model, method, repeat, sample_id)
inner join logic_samples as samples using (experiment, sample_id)
where translations.faithful is not null
group by all
order by all
