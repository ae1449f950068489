-- The categories of a step's label, and how much of each a labeller can see.
-- category: correct, misinformation, insufficient, unnecessary, irrelevant or untranslated.
-- coverage: full; partial where mechanical checks find only some cases (their correct means that
-- they found nothing); none where they cannot look.
create macro step_categories() as (
    ['correct', 'misinformation', 'insufficient', 'unnecessary', 'irrelevant', 'untranslated']
);

create macro category_coverage(labeller, category) as (
    case
        when labeller != 'mechanical' then 'full'
        when category in ('insufficient', 'irrelevant') then 'none'
        else 'partial'
    end
);
