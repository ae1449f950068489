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

_PLANTED = """
    select
        experiment, model, method, kind,
        max(n) filter (figure = 'flagged') as n,
        max(share) filter (figure = 'flagged') as flagged,
        max(share) filter (figure = 'named') as named,
        max(n) filter (figure = 'flagged_if_passed') as passed,
        max(share) filter (figure = 'flagged_if_passed') as caught,
        nullif(max(unreadable + errors) filter (figure = 'flagged'), 0) as no_verdict
    from judge_audit
    where kind != 'untouched'
    group by all
    order by all
"""

_UNTOUCHED = """
    select experiment, model, method, figure, n, share, ci_low, ci_high, unreadable, errors
    from judge_audit
    where kind = 'untouched'
"""

HEADLINES = (
    Headline(
        "step_error_categories: shares of n steps (mechanical checks see only some faults)",
        _CATEGORIES,
    ),
    Headline("step_error_categories: verdicts that are in no share", _UNLABELLED),
    Headline("step_explanations: steps with no whole explanation, in no share", _UNEXPLAINED),
    Headline(
        "judge_audit: planted faults (caught: flagged, of those whose untouched text passed)",
        _PLANTED,
    ),
    Headline(
        "judge_audit: untouched texts flagged, and verdicts changed when asked again", _UNTOUCHED
    ),
    Headline("key_point_summary: how much of its key points a proof makes", _SCORES),
)
