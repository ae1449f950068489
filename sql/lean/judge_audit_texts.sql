-- One row per text of the judge's audit, with its verdict. No other figure counts these texts.
-- original: The explanation as the model wrote it.
-- explanation: The text that the judge was shown.
-- status: ok, error (the judge's request failed), or why its verdict is unreadable.
-- categories: correct, or each fault that the judge found. Null unless the status is ok.
-- original_status: The status of the judge's real verdict on the original, as in step_labels.
-- original_categories: That verdict.
-- unique (experiment, model, method, repeat, file, theorem, step, kind)
-- check ((kind = 'untouched') = (explanation = original))
select
    items.experiment,
    items.model,
    items.method,
    items.repeat,
    items.file,
    items.theorem,
    items.step,
    items.kind,
    items.audit_id,
    items.expected,
    originals.explanation as original,
    items.explanation,
    verdicts.status,
    verdicts.labels as categories,
    real_verdicts.status as original_status,
    real_verdicts.categories as original_categories
from lean_audit_items as items
inner join lean_audit_labels as verdicts
    using (experiment, model, method, repeat, file, theorem, step, kind)
inner join lean_steps_to_label as originals
    using (experiment, model, method, repeat, file, theorem, step)
inner join step_labels as real_verdicts
    using (experiment, model, method, repeat, file, theorem, step)
where real_verdicts.labeller = 'judge'
order by all
