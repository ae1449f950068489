-- One row per cell of an experiment that has references: retrieval's hit rates, which all its
-- cells share, and the cell's accuracy by whether the right articles were found.
-- statements: Statements that have a reference, in the questions that are sat.
-- top_1: The share of them whose first article is a right one.
-- top_3: The share with a right article among the first three.
-- top_10: The share with a right article among the first ten.
-- shown: The share with a right article among those that `+statutes` shows with the question.
-- n_with: Answers to questions where that holds for every such statement. A cell without
--   `+statutes` saw no article, and is split alike for comparison.
-- accuracy_with: Wholly right answers over n_with.
-- n_without: Answers to the other questions that have a reference.
-- accuracy_without: Wholly right answers over n_without.
-- unique (experiment, model, method)
-- check (columns('top_|shown|accuracy_') between 0 and 1)
with statements as (
    select
        wanted.experiment,
        wanted.item_id,
        wanted.statement,
        min(found.rank) filter (
            wanted.statement = found.statement or '' in (wanted.statement, found.statement)
        ) as best_rank,
        coalesce(bool_or(found.shown), false) as is_shown
    from exam_references as wanted
    left join exam_retrievals as found using (experiment, item_id, law, article)
    group by all
),

rates as (
    select
        experiment,
        count(*) as statements,
        count(*) filter (best_rank <= 1) / count(*) as top_1,
        count(*) filter (best_rank <= 3) / count(*) as top_3,
        count(*) filter (best_rank <= 10) / count(*) as top_10,
        count(*) filter (is_shown) / count(*) as shown
    from statements
    group by all
),

questions as (
    select
        experiment,
        item_id,
        bool_and(is_shown) as at_hand
    from statements
    group by all
)

select
    answers.experiment,
    answers.model,
    answers.method,
    rates.* exclude (experiment),
    count(answers.correct) filter (questions.at_hand) as n_with,
    avg(answers.correct::int) filter (questions.at_hand) as accuracy_with,
    count(answers.correct) filter (not questions.at_hand) as n_without,
    avg(answers.correct::int) filter (not questions.at_hand) as accuracy_without
from exam_answers as answers
inner join questions using (experiment, item_id)
inner join rates using (experiment)
group by all
order by all
