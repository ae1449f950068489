"""Reads the scoring rules in an answer key's remarks and footnotes."""

import re

from proofmill.reading.values import folded
from proofmill.studies.exam.question import Rule

_PUNCTUATION = re.compile(r"[\s()、,。.※*]")
_REMARK = re.compile(
    r"(?P<any_order>順不同)?"
    r"(?:部分点なし|(?:(?P<needed>[0-9])問正解で)?部分点(?P<credit>[0-9])点)?"
)
_ALL_ARE_RIGHT = (
    r"(?:受験者)?全員を?(?:正答|正解)(?:として(?:取り)?扱(?:う|います)|とする|とします)?"
    r"(?:こととする|こととします)?"
)
_VOIDED = re.compile(_ALL_ARE_RIGHT)
_VOIDING_FOOTNOTE = re.compile(
    rf"注?((?:第[0-9]{{1,3}}問(?:及び|と)?)+)(?:の採点に[当あ]たって|について)?は?{_ALL_ARE_RIGHT}"
)


def rule_of(note: str, slots: int, points: int) -> Rule | None:
    """The rule in a question's remark. None if it is unknown, or cannot apply to the question."""
    wording = _bare(note)
    if _VOIDED.fullmatch(wording):
        return Rule(voided=True)
    match = _REMARK.fullmatch(wording)
    if not match or (note and not wording):
        return None
    any_order = bool(match["any_order"])
    if any_order and slots < 2:
        return None
    if not match["credit"]:
        return Rule(any_order=any_order)
    # Of two answers, only one can be meant by "partly right".
    needed = int(match["needed"] or (1 if slots == 2 else 0))
    credit = int(match["credit"])
    if 0 < needed < slots and 0 < credit < points:
        return Rule(any_order=any_order, partial=(needed, credit))
    return None


def voided_by(footnote: str) -> list[int]:
    """The questions whose points a footnote gives to everyone. Empty if it says anything else."""
    match = _VOIDING_FOOTNOTE.fullmatch(_bare(footnote))
    return [int(number) for number in re.findall("[0-9]+", match[1])] if match else []


def _bare(note: str) -> str:
    return _PUNCTUATION.sub("", folded(note))
