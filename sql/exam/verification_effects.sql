-- One row per verifying cell and year: what the second look did, summed over repeats.
-- n: Answers, leaving out failed requests. The six effects add up to it.
-- errors: Failed requests, which are in no figure.
-- kept: Answers that stayed as they were.
-- mended: Wrong or unparsed answers that became right.
-- broke: Right answers that became wrong.
-- changed: Wrong or unparsed answers that became another wrong answer.
-- unreadable: Reviews that gave no answer, so that the first stands.
-- skipped: First replies that were empty, truncated, refused or too long, and so not reviewed.
-- points_gained: Points won by the answers that improved, partial credit included.
-- points_lost: Points lost by the answers that worsened.
-- unique (experiment, model, method, year)
select
    experiment,
    model,
    method,
    year,
    count(*) filter (status != 'error') as n,
    count(*) filter (status = 'error') as errors,
    count(*) filter (verification = 'kept') as kept,
    count(*) filter (verification = 'mended') as mended,
    count(*) filter (verification = 'broke') as broke,
    count(*) filter (verification = 'changed') as changed,
    count(*) filter (verification = 'unreadable') as unreadable,
    count(*) filter (verification = 'skipped') as skipped,
    sum(greatest(points - first_points, 0))::bigint as points_gained,
    sum(greatest(first_points - points, 0))::bigint as points_lost
from exam_answers
where list_contains(string_split(method, '+'), 'verify')
group by all
order by all
