"""Points for an answer, by a question's official rule or by the paper's."""

from typing import NamedTuple

from proofmill.studies.exam.question import Rule


class Score(NamedTuple):
    correct: bool
    points: int
    hits: tuple[bool, ...]
    """For each digit of the key, whether the answer has it."""


def score(answer: str | None, key: str, points: int, rule: Rule) -> Score:
    """`answer` has as many digits as `key`, or is None where none could be read."""
    if rule.voided:
        return Score(True, points, ())
    if answer is None:
        hits = (False,) * len(key)
    elif rule.any_order:
        hits = tuple(key[: at + 1].count(d) <= answer.count(d) for at, d in enumerate(key))
    else:
        hits = tuple(given == right for given, right in zip(answer, key, strict=True))
    if all(hits):
        return Score(True, points, hits)
    partial = rule.partial[1] if rule.partial and sum(hits) >= rule.partial[0] else 0
    return Score(False, partial, hits)


def paper_rule(slots: int, points: int, official: Rule) -> Rule:
    """Order always counts, and one mistake among three or more slots costs two points."""
    partial = (slots - 1, max(points - 2, 0)) if slots >= 3 else None
    return Rule(partial=partial, voided=official.voided)
