-- One row per cell with +shuffle, number of choices, and place among them: its position bias.
-- Each question has its key in every place, so without bias the places have equal accuracy, and
-- each is chosen as often as it holds the key.
-- choices: How many choices the questions have. Places are comparable only within one number.
-- place: The place, from 1.
-- n: Times that a question was asked with a right choice in this place.
-- accuracy: Right answers over n.
-- ci_low: Lower end of the 95% interval of accuracy.
-- ci_high: Upper end of the 95% interval of accuracy.
-- key_share: This place's share of the right choices.
-- chosen_share: This place's share of the choices that the model made.
-- unique (experiment, model, method, choices, place)
-- check (columns('accuracy|_share') between 0 and 1)
with orders as (
    select
        answers.experiment,
        answers.model,
        answers.method,
        answers.item_id,
        items.cluster,
        len(answers.key_places) as choices,
        unnest(answers.key_places) as key_places,
        unnest(answers.chosen_places) as chosen_places
    from choice_answers as answers
    inner join choice_items as items using (experiment, item_id)
    where len(answers.key_places) > 1
),

keyed as (
    select
        * exclude (key_places, chosen_places),
        unnest(string_split(key_places, ','))::bigint as place,
        key_places = chosen_places as score
    from orders
),

picks as (
    select
        experiment,
        model,
        method,
        choices,
        unnest(string_split(chosen_places, ','))::bigint as place
    from orders
    where chosen_places != ''
),

chosen as (
    select
        *,
        count(*) as times
    from picks
    group by all
),

means as (select * from clustered_mean(keyed)),

places as (
    select
        experiment,
        model,
        method,
        choices,
        place,
        means.n,
        means.mean as accuracy,
        means.ci_low,
        means.ci_high,
        coalesce(chosen.times, 0) as times
    from means
    left join chosen using (experiment, model, method, choices, place)
)

select
    * exclude (times),
    n / sum(n) over cell as key_share,
    times / nullif(sum(times) over cell, 0) as chosen_share
from places
window cell as (partition by experiment, model, method, choices)
order by experiment, model, method, choices, place
