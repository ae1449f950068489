-- One row per item of any evaluation on which two models or more answered, and every answer that
-- could be read is the same wrong one. Wrong labels are found here. `gold` is not a model.
-- words: The start and the end of the item's text.
-- target: The answer that the data set calls right; JSON unless it is a text.
-- answer: The answer that the models give.
-- models: The models that give it. The combinations of a sweep count as one.
-- answers: The answers that give it, over all methods and repeats.
-- abstentions: The other answers, which could not be read or whose requests failed.
-- unique (experiment, item_id)
-- check (models >= 2)
with said as (
    select
        scores.experiment,
        scores.item_id,
        coalesce(cells.section, scores.model) as model,
        scores.correct,
        if(scores.status = 'ok', scores.answer, null) as reading
    from _scores as scores
    left join _cells as cells using (experiment, model, method)
    -- The logic study's method gold asks no model, and a shuffled answer is only its worst order's.
    where
        not (scores.model = 'dataset' and scores.method = 'gold')
        and not contains(scores.method, '+shuffle')
),

agreed as (
    select
        experiment,
        item_id,
        min(reading) as answer,
        count(distinct model) filter (reading is not null) as models,
        count(reading) as answers,
        count(*) - count(reading) as abstentions
    from said
    group by experiment, item_id
    having models >= 2 and min(reading) = max(reading) and not bool_or(correct)
),

texts as (
    select
        agreed.*,
        trim(regexp_replace(inputs.input, '\s+', ' ', 'g')) as line,
        targets.target
    from agreed
    inner join _inputs as inputs using (experiment, item_id)
    inner join _targets as targets using (experiment, item_id)
)

select
    experiment,
    item_id,
    if(length(line) > 83, left(line, 40) || ' … ' || right(line, 40), line) as words,
    target ->> '$' as target,
    answer,
    models,
    answers,
    abstentions
from texts
order by experiment asc, models desc, answers desc, item_id asc
