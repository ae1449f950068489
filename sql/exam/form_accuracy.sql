-- One row per cell, year and form of question: whole answers beside their single slots.
-- n: Answers, leaving out failed requests.
-- errors: Failed requests, which are in no figure.
-- accuracy: Wholly right answers over n.
-- success_rate: Answers whose status is ok, over n.
-- slot_accuracy: Right slots over all slots of those answers.
-- points_share: Points earned over what those questions are worth.
-- unique (experiment, model, method, year, form)
-- check (columns('accuracy|_rate|_share') between 0 and 1)
select
    answers.experiment,
    answers.model,
    answers.method,
    answers.year,
    questions.form,
    count(*) filter (answers.status != 'error') as n,
    count(*) filter (answers.status = 'error') as errors,
    avg(answers.correct::int) as accuracy,
    avg((answers.status = 'ok')::int) filter (answers.status != 'error') as success_rate,
    sum(len(answers.right_slots))
    / sum(len(questions.slots)) filter (answers.status != 'error') as slot_accuracy,
    sum(answers.points) / sum(questions.points) filter (answers.status != 'error') as points_share
from exam_answers as answers
inner join exam_questions as questions using (experiment, year, subject, question)
group by all
order by all
