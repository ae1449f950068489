-- One row per cell and box of the answer sheet: how often it is filled rightly.
-- slot: The box's number within its year and subject.
-- n: Answers, leaving out failed requests.
-- errors: Failed requests, which are in no figure.
-- accuracy: Answers that get this slot right, over n.
-- unique (experiment, model, method, year, subject, question, slot)
-- check (accuracy between 0 and 1)
with boxes as (
    select
        answers.experiment,
        answers.model,
        answers.method,
        answers.year,
        answers.subject,
        answers.question,
        answers.status,
        answers.right_slots,
        unnest(questions.slots) as slot
    from exam_answers as answers
    inner join exam_questions as questions using (experiment, year, subject, question)
)

select
    experiment,
    model,
    method,
    year,
    subject,
    question,
    slot,
    count(*) filter (status != 'error') as n,
    count(*) filter (status = 'error') as errors,
    avg(list_contains(right_slots, slot)::int) as accuracy
from boxes
group by all
order by all
