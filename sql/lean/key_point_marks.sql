-- One row per translated theorem, key point and labeller.
-- position: The key point's number within its theorem, as in key_points.
-- label_id: A hash of the point and the proof: a sheet's id, and the judge's llm_calls.item_id.
-- labeller: judge, or the name given to `label import`.
-- status: ok, error (the judge's request failed), or why its verdict is unreadable.
-- mark: met, partly or missed. Null unless the status is ok.
-- unique (experiment, model, method, repeat, file, theorem, position, labeller)
with labelled as (
    select
        items.*,
        machine.labeller,
        machine.status,
        machine.labels
    from lean_points_to_label as items
    inner join lean_machine_labels as machine using (experiment, model, method, repeat, label_id)
    -- Two files may hold the same text. The first release's labels name no file.
    where machine.file is null or machine.file = items.file
    union all
    select
        items.*,
        people.labeller,
        'ok' as status,
        people.labels
    from lean_points_to_label as items
    inner join human_labels as people using (label_id)
)

select
    experiment,
    model,
    method,
    repeat,
    file,
    theorem,
    position,
    label_id,
    labeller,
    status,
    labels[1] as mark
from labelled
order by all
