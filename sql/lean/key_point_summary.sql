-- One row per cell and labeller: its key-point scores. Each repeat of a theorem counts once.
-- scored: Translations that have a score.
-- unscored: Translations that failed, or have a point that is not marked readably.
-- score_mean: The mean score.
-- score_median: The median score.
-- score_min: The least score.
-- score_max: The highest score.
-- unique (experiment, model, method, labeller)
-- check (columns('score_') between 0 and 1)
select
    experiment,
    model,
    method,
    labeller,
    count(score) as scored,
    count(*) - count(score) as unscored,
    avg(score) as score_mean,
    median(score) as score_median,
    min(score) as score_min,
    max(score) as score_max
from key_point_scores
group by all
order by all
