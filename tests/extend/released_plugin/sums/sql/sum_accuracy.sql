-- One row per cell.
-- accuracy: The share of right answers.
select experiment, model, method, avg(correct::int) as accuracy from sum_answers group by all
