"""Keeps a long reply in `llm_calls` alone, where the table of replies finds it by its digest.

The digest covers only the text, so a new price or timing does not make `check` stale.
"""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from proofmill.extend.job import Job
from proofmill.extend.tables import REPLIES
from proofmill.llm.tables import LLM_CALLS

Row = Mapping[str, Any]

_LONG = 400
_END = 100  # Enough for a warning to show how an unreadable reply begins and ends.


def stored_once(replies: Iterable[Row], calls: Iterable[Row]) -> Iterator[Row]:
    """The rows of `REPLIES`. A text that a method made itself is in no call, and stays whole."""
    received = {(call["repeat"], call["item_id"], call.get("reply")) for call in calls}
    for row in replies:
        text = row["reply"]
        if len(text) > _LONG and (row["repeat"], row["item_id"], text) in received:
            yield {**row, "reply": f"{text[:_END]} … {text[-_END:]}", "digest": _digest(text)}
        else:
            yield row


def whole_replies(job: Job) -> list[dict[str, Any]]:
    """The job's rows of `REPLIES`, each with its whole text."""
    rows = job.rows(REPLIES)
    if shortened := [row for row in rows if row["digest"]]:
        texts = {_digest(text): text for (text,) in job.columns(LLM_CALLS, "reply") if text}
        for row in shortened:
            row["reply"] = texts[row["digest"]]
    return rows


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
