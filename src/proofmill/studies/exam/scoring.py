"""Reads a reply's digits, and gives them points by the question's official rule or the paper's.

A voided question gives its points to any reply, and counts as correct. `scoring = "paper"` compares
the digits in order, and takes off two points for one mistake among three or more slots. Changing
`scoring` asks no model again.
"""

from itertools import compress
from typing import NamedTuple

from proofmill.errors import Unparsed, plural
from proofmill.extend.evaluation.dataset import Item
from proofmill.extend.evaluation.scorer import Score
from proofmill.studies.exam.answers.reader import is_strict, read_answer
from proofmill.studies.exam.question import Rule


class Credit(NamedTuple):
    correct: bool
    points: int
    hits: tuple[bool, ...]
    """For each digit of the key, whether the answer has it."""


def read_digits(reply: str, item: Item) -> str:
    slots = len(item.fields["slots"])
    if (digits := read_answer(reply, slots)) is None:
        fault = f"gives no single answer of {plural(slots, 'digit')}"
        raise Unparsed(f"the reply {fault if reply.strip() else 'is empty'}")
    return digits


def describe_reply(reply: str) -> dict[str, bool]:
    return {"strict": is_strict(reply)}


def score_digits(item: Item, digits: str | None = None, *, official: bool) -> Score:
    slots, points, rule = item.fields["slots"], item.target["points"], Rule(**item.target["rule"])
    rule = rule if official else paper_rule(len(slots), points, rule)
    credit = score(digits, item.target["answer"], points, rule)
    right_slots = slots if rule.voided else list(compress(slots, credit.hits))
    return Score(
        credit.correct,
        "".join(sorted(digits)) if digits and rule.any_order else digits,
        columns={
            "answer": digits,
            "points": credit.points,
            "right_slots": right_slots,
            "scoring": "official" if official else "paper",
        },
    )


def score(answer: str | None, key: str, points: int, rule: Rule) -> Credit:
    """`answer` has as many digits as `key`, or is None where none could be read."""
    if rule.voided:
        return Credit(True, points, ())
    if answer is None:
        hits = (False,) * len(key)
    elif rule.any_order:
        hits = tuple(key[: at + 1].count(d) <= answer.count(d) for at, d in enumerate(key))
    else:
        hits = tuple(given == right for given, right in zip(answer, key, strict=True))
    if all(hits):
        return Credit(True, points, hits)
    partial = rule.partial[1] if rule.partial and sum(hits) >= rule.partial[0] else 0
    return Credit(False, partial, hits)


def paper_rule(slots: int, points: int, official: Rule) -> Rule:
    """Order always counts, and one mistake among three or more slots costs two points."""
    partial = (slots - 1, max(points - 2, 0)) if slots >= 3 else None
    return Rule(partial=partial, voided=official.voided)
