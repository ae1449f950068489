-- One row per cell of an experiment that has statutes: how many cited articles do not exist.
-- answers: Answers, leaving out failed requests.
-- citing: Those that cite an article.
-- n: Citations that could be checked. An article counts once in an answer.
-- unchecked: Citations of a law that is unknown or not wholly given. They are in no share.
-- shown: Citations of an article that was shown with the question.
-- invented: Citations of an article that does not exist.
-- invented_share: Invented over n.
-- ci_low: Lower end of its 95% interval, clustered by question.
-- ci_high: Upper end of its 95% interval.
-- unique (experiment, model, method)
-- check (invented_share between 0 and 1)
with cells as (
    select
        experiment,
        model,
        method,
        count(*) filter (status != 'error') as answers
    from exam_answers
    where experiment in (select statutes.experiment from exam_statutes as statutes)
    group by all
),

citations as (
    select cited.*
    from exam_citations as cited
    inner join exam_answers as answers using (experiment, model, method, repeat, item_id)
    where answers.status != 'error'
),

counts as (
    select
        experiment,
        model,
        method,
        count(distinct concat(repeat, ' ', item_id)) as citing,
        count(*) filter (shown) as shown,
        count(*) filter (not article_exists) as invented
    from citations
    group by all
),

scores as (
    select
        experiment,
        model,
        method,
        item_id as cluster,
        concat_ws(' ', item_id, law, article) as item_id,
        not article_exists as score
    from citations
),

means as (
    select * from clustered_mean(scores)
)

select
    cells.*,
    coalesce(counts.citing, 0) as citing,
    coalesce(means.n, 0) as n,
    coalesce(means.unscored, 0) as unchecked,
    coalesce(counts.shown, 0) as shown,
    coalesce(counts.invented, 0) as invented,
    means.mean as invented_share,
    means.ci_low,
    means.ci_high
from cells
left join counts using (experiment, model, method)
left join means using (experiment, model, method)
order by all
