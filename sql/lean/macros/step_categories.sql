-- The categories of a step's label, and how much of each a labeller can see.
-- category: correct, misinformation, insufficient, unnecessary, irrelevant or untranslated.
-- coverage: full; partial where mechanical checks find only some cases; none where they cannot
-- tell, as for correct.
create macro step_categories() as (
    ['correct', 'misinformation', 'insufficient', 'unnecessary', 'irrelevant', 'untranslated']
);

create macro category_coverage(labeller, category) as (
    case
        when labeller != 'mechanical' then 'full'
        when category in ('correct', 'insufficient', 'irrelevant') then 'none'
        else 'partial'
    end
);
