-- One row per translation of a theorem that has key points, and labeller who marked in its cell.
-- labeller: judge, or the name given to `label import`.
-- points: The theorem's key points.
-- met: Points that the proof makes.
-- partly: Points that it makes in part.
-- missed: Points that it does not make.
-- unreadable: Verdicts of the judge that could not be read.
-- errors: Failed requests to the judge.
-- score: (met + partly / 2) / points. Null unless every point is marked readably.
-- unique (experiment, model, method, repeat, file, theorem, labeller)
-- check (score between 0 and 1)
with labellers as (
    select distinct
        experiment,
        model,
        method,
        labeller
    from key_point_marks
),

counted as (
    select
        proofs.experiment,
        proofs.model,
        proofs.method,
        proofs.repeat,
        proofs.file,
        proofs.theorem,
        labellers.labeller,
        count(*) as points,
        count(*) filter (marks.mark = 'met') as met,
        count(*) filter (marks.mark = 'partly') as partly,
        count(*) filter (marks.mark = 'missed') as missed,
        count(*) filter (marks.status not in ('ok', 'error')) as unreadable,
        count(*) filter (marks.status = 'error') as errors
    from informal_proofs as proofs
    inner join labellers using (experiment, model, method)
    inner join key_points using (experiment, file, theorem)
    left join key_point_marks as marks
        using (experiment, model, method, repeat, file, theorem, position, labeller)
    group by all
)

select
    experiment,
    model,
    method,
    repeat,
    file,
    theorem,
    labeller,
    points,
    met,
    partly,
    missed,
    unreadable,
    errors,
    if(met + partly + missed = points, (met + partly / 2) / points, null) as score
from counted
order by all
