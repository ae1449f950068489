"""Elects an answer of a valid form from the draws of `+vote`. The key's digits play no part.

`+vote` counts only draws of a valid form: each digit must be one of the question's options, and
none may be repeated where order does not count. If the wording does not show the options, any digit
is allowed. With no valid draw, the answer is `unparsed`.

With `vote_by = "slot"`, each slot takes its commonest digit. Where order does not count, the
options with the most votes are taken. The result is scored afresh, since no draw may have given it.
Under `+verify`, `first_answer` is the same vote before the reviews.

A tie goes to what was drawn first, and within one draw to the lower digit. Changing `vote_by` asks
no model again.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import eq

from proofmill.extend.evaluation.dataset import Item
from proofmill.extend.evaluation.modifiers import after_review, commonest, tally
from proofmill.extend.evaluation.scorer import Score
from proofmill.studies.exam.answers.form import is_valid, options_of

Scoring = Callable[[Item, str | None], Score]


def elect(item: Item, draws: Sequence[Score], *, score: Scoring, by_slot: bool) -> Score:
    slots, options = len(item.fields["slots"]), options_of(item.input)
    any_order = item.target["rule"]["any_order"]

    def valid(answer: object) -> str | None:
        fits = isinstance(answer, str) and is_valid(answer, slots, options, any_order=any_order)
        return str(answer) if fits else None

    ballots = [valid(each.answer) for each in draws]
    if not any(ballots):
        return _without_ballots(item, draws, score)
    if not by_slot:
        return commonest([replace(d, answer=b) for d, b in zip(draws, ballots, strict=True)])

    cast = [each for each in ballots if each]
    digits, votes = _slot_by_slot(cast, any_order=any_order)
    # What describes a reply, such as `strict`, is taken from the draw that is most like the answer.
    nearest = max(cast, key=lambda ballot: sum(map(eq, ballot, digits)))
    elected = _rescored(draws[ballots.index(nearest)], score(item, digits))
    elected = replace(elected, detail=f"Votes of {len(draws)} draws: {votes}.")
    if "verification" not in elected.columns:
        return elected
    # No one review led to this answer, so it is set against the vote of the unreviewed answers.
    firsts = [ballot for each in draws if (ballot := valid(each.columns["first_answer"]))]
    before = _slot_by_slot(firsts, any_order=any_order)[0] if firsts else None
    return after_review({"first": score(item, before), "review": elected})


def _slot_by_slot(ballots: Sequence[str], *, any_order: bool) -> tuple[str, str]:
    """The answer and its tally. A tie goes to the earlier draw, then to the lower digit."""
    if any_order:
        votes = Counter(digit for ballot in ballots for digit in sorted(ballot))
        chosen = sorted(digit for digit, _ in votes.most_common(len(ballots[0])))
        return "".join(chosen), tally(votes)
    slots = [Counter(digits) for digits in zip(*ballots, strict=True)]
    return "".join(each.most_common(1)[0][0] for each in slots), "; ".join(map(tally, slots))


def _without_ballots(item: Item, draws: Sequence[Score], score: Scoring) -> Score:
    invalid = [each for each in draws if each.answer is not None]
    if not invalid:
        return draws[0]
    given = ", ".join(dict.fromkeys(str(each.answer) for each in invalid))
    detail = f"the question allows none of the answers that were drawn: {given}"
    unanswered = replace(score(item, None), status="unparsed", detail=detail)
    if "verification" in invalid[0].columns:
        unanswered = after_review({"first": unanswered, "review": unanswered})
    return _rescored(invalid[0], unanswered)


def _rescored(draw: Score, score: Score) -> Score:
    return replace(score, columns={**draw.columns, **score.columns})
