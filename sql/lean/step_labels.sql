-- One row per explained step and labeller. A person's label shows only while its text is current.
-- label_id: A hash of step and explanation: a sheet's id, and the judge's llm_calls.item_id.
-- labeller: judge, mechanical, or the name given to `label import`.
-- status: ok, error (the judge's request failed), or why its verdict is unreadable.
-- categories: correct, or each fault found. Null unless the status is ok. Empty where mechanical
-- checks find nothing.
-- unique (experiment, model, method, repeat, file, theorem, step, labeller)
with labelled as (
    select
        items.*,
        machine.labeller,
        machine.status,
        -- The first release stored correct where mechanical checks found nothing.
        if(
            machine.labeller = 'mechanical' and machine.labels = ['correct'], [], machine.labels
        ) as labels
    from lean_steps_to_label as items
    inner join lean_machine_labels as machine using (experiment, model, method, repeat, label_id)
    -- Two files may hold the same text. The first release's labels name no file.
    where machine.file is null or machine.file = items.file
    union all
    select
        items.*,
        people.labeller,
        'ok' as status,
        people.labels
    from lean_steps_to_label as items
    inner join human_labels as people using (label_id)
)

select
    experiment,
    model,
    method,
    repeat,
    file,
    theorem,
    step,
    label_id,
    labeller,
    status,
    labels as categories
from labelled
order by all
