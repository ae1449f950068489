"""Reads the judge's replies. Markup is ignored, and a verdict that needs a guess is unreadable.

The judge's last verdict counts, unless the judge only supposes it, or gives it to an item that it
made up. A verdict that cannot be read without a guess is counted under `unreadable`, and a failed
request under `errors`. Neither is in any share.
"""

import re
from collections.abc import Sequence
from typing import Any

from proofmill.errors import Problem
from proofmill.extend.job import Job, Tables
from proofmill.reading.values import folded
from proofmill.studies.lean.evaluate.label_ids import STEP_PREFIX
from proofmill.studies.lean.evaluate.tables import (
    AUDIT_LABELS,
    AUDIT_REPLIES,
    CATEGORIES,
    CORRECT,
    DRAWN,
    JUDGE,
    JUDGE_REPLIES,
    KEY_POINTS,
    MACHINE_LABELS,
    MARKS,
)

_MARKUP = re.compile(r"\\(?:boxed|text[a-z]{0,2})|[*_`\"'“”‘’$#\[\]{}<>\\]")
_MARKER = re.compile(r"\bverdict(?: is ?:?| ?[:=]| ?\r?\n)")
_SENTENCE = re.compile(r"(?<=\. )|(?<=\n)")
_SUPPOSED = re.compile(r"\W*+(?:but )?(?:(?:only )?if|unless|had|were|otherwise|suppos\w+)\b")
# A judge that runs on invents another item, under the headings of its prompt.
_NEW_ITEM = re.compile(
    r"^ {0,4}(?:the (?:statement|proof|key point|explanation):\r?$"
    r"|(?:goals before the step|question|user|human):)",
    re.MULTILINE,
)
_REASON = re.compile(r"[.!(\n]| [-–—] |—|,? (?:because|since) ")
_SEPARATOR = re.compile(r"[,;&+\n]|\band\b")
_PARTLY = re.compile(r"\bpart(?:ial)?ly(?: met)?\b")
_BULLET = re.compile(r"\s*(?:[-*•]|\(?\d{1,3}[.)])\s+(\S.*)")


def categories_in(reply: str) -> list[str] | None:
    named = _verdict(reply, CATEGORIES)
    return None if not named or (CORRECT in named and len(named) > 1) else named


def mark_in(reply: str) -> str | None:
    named = _verdict(_PARTLY.sub("partly", folded(reply)), MARKS)
    return named[0] if len(named) == 1 else None


def points_in(reply: str) -> list[str]:
    bullets = (_BULLET.fullmatch(line) for line in reply.splitlines())
    return list(dict.fromkeys(bullet[1].strip() for bullet in bullets if bullet))


def _verdict(reply: str, allowed: Sequence[str]) -> list[str]:
    """The words after the last `Verdict:`, or of a whole reply that is nothing but such words."""
    *before, verdict = _MARKER.split(_own_text(_MARKUP.sub("", folded(reply))))
    verdict, reason = verdict.strip().rstrip("."), ""
    if before and not _words(verdict).issubset(allowed):
        verdict, reason = [*_REASON.split(verdict, maxsplit=1), ""][:2]
    named = _words(verdict)
    second_thoughts = set(re.findall(r"\w+", reason)).intersection(allowed) - named
    if second_thoughts or not named.issubset(allowed):
        return []
    return [word for word in allowed if word in named]


def _own_text(text: str) -> str:
    """`text` without the verdicts that it only supposes, or gives to an item of its own making."""
    sentences = _SENTENCE.split(text)
    text = "".join(s for s in sentences if not ("verdict" in s and _SUPPOSED.match(s)))
    first = _MARKER.search(text)
    new_item = first and _NEW_ITEM.search(text, first.end())
    return text[: new_item.start()] if new_item else text


def _words(text: str) -> set[str]:
    return {word.strip(" \t\r-•") for word in _SEPARATOR.split(text)} - {""}


def read_verdicts(job: Job) -> Tables:
    """The stage that reads a label from each of the judge's replies."""
    rows = [
        _labelled(row, is_step=row["label_id"].startswith(STEP_PREFIX)) | {"labeller": JUDGE}
        for row in job.rows(JUDGE_REPLIES)
    ]
    return {MACHINE_LABELS: rows}


def read_audit_verdicts(job: Job) -> Tables:
    """The stage that reads the replies to the audit's texts, as it would read real ones."""
    return {AUDIT_LABELS: [_labelled(row, is_step=True) for row in job.rows(AUDIT_REPLIES)]}


def _labelled(row: dict[str, Any], *, is_step: bool) -> dict[str, Any]:
    status, labels = row["status"], None
    if status == "ok":
        if is_step:
            labels = categories_in(row["reply"])
        elif mark := mark_in(row["reply"]):
            labels = [mark]
        status = "ok" if labels else "unparsed"
    return {**row, "status": status, "labels": labels}


def read_drawn_points(job: Job) -> Tables:
    """The stage that reads the key points which the judge drew from reference proofs."""
    rows = []
    for row in job.rows(DRAWN):
        points = points_in(row["reply"]) if row["status"] == "ok" else []
        rows += [
            {**row, "position": position, "point": point, "written_by": JUDGE}
            for position, point in enumerate(points, 1)
        ]
        if not points and row["status"] != "error":
            message = (
                "the judge's reply has no complete list of key points, so the proof gets no score. "
                "Give its points in the key_points file."
            )
            job.report([Problem(row["file"], row["theorem"], message, warning=True)])
    return {KEY_POINTS: rows}
