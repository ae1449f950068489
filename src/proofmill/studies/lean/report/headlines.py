"""The tables that `run` prints for the Lean study."""

from proofmill.extend.study import Headline

_CATEGORIES = """
    select
        experiment, model, method, labeller, labelled as n,
        max(share) filter (category = 'correct') as correct,
        max(share) filter (category = 'misinformation') as misinf,
        max(share) filter (category = 'insufficient') as insuff,
        max(share) filter (category = 'unnecessary') as unnec,
        max(share) filter (category = 'irrelevant') as irrel,
        max(share) filter (category = 'untranslated') as untrans
    from step_error_categories
    group by all
    order by all
"""

_UNLABELLED = """
    select distinct experiment, model, method, labeller, labelled, unreadable, errors
    from step_error_categories
    where unreadable + errors > 0
    order by all
"""

_UNEXPLAINED = """
    select experiment, model, method, status, count(*) as steps
    from step_explanations
    where status != 'ok'
    group by all
    order by all
"""

_SCORES = """
    select
        experiment, model, method, labeller, scored, unscored,
        score_mean as mean, score_median as median, score_min as least, score_max as most
    from key_point_summary
"""

HEADLINES = (
    Headline(
        "step_error_categories: shares of n steps (mechanical checks see only some faults)",
        _CATEGORIES,
    ),
    Headline("step_error_categories: verdicts that are in no share", _UNLABELLED),
    Headline("step_explanations: steps with no whole explanation, in no share", _UNEXPLAINED),
    Headline("key_point_summary: how much of its key points a proof makes", _SCORES),
)
