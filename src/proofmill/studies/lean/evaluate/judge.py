"""Asks the judge. Its replies are read by later stages, so a better reader asks nothing again.

The judge is asked at temperature 0, with the prompts `lean_judge_step` and `lean_judge_point`. It
draws key points from a reference proof with `lean_judge_draw`. Only texts whose status is `ok` are
labelled, and a run says how many steps are not.
"""

from typing import TYPE_CHECKING, Any

from pydantic import JsonValue

from proofmill.extend.job import Job, Tables
from proofmill.llm.reply import Ask, Reply
from proofmill.studies.lean.evaluate.tables import (
    AUDIT_ITEMS,
    AUDIT_REPLIES,
    DRAWN,
    JUDGE_REPLIES,
    POINT_ITEMS,
    REFERENCES,
    STEP_ITEMS,
    UNTOUCHED,
)
from proofmill.studies.lean.quoting import fenced

if TYPE_CHECKING:
    from proofmill.llm.asking import Asker, Outcome

_DEFAULTS: dict[str, JsonValue] = {"temperature": 0}
_SHOWN = {
    "step": (STEP_ITEMS, ("tactic", "goals_before", "goals_after", "premises", "explanation")),
    "point": (POINT_ITEMS, ("statement", "proof", "point")),
}


async def judge(job: Job, asker: "Asker") -> Tables:
    """The stage that has the judge label each step and each key point."""

    async def answer(row: dict[str, Any], ask: Ask) -> Reply:
        kind = row["kind"]
        return await ask(_prompt(job, kind, row), purpose=f"judge_{kind}", defaults=_DEFAULTS)

    rows = [row | {"kind": kind} for kind, (table, _) in _SHOWN.items() for row in job.rows(table)]
    outcomes = await asker.each({row["label_id"]: row for row in rows}, answer, [job.repeat])
    replies = {outcome.item_id: _reply(outcome) for outcome in outcomes}
    # A text may stand twice in a file, and is asked about once.
    once = {(row["file"], row["label_id"]): row | replies[row["label_id"]] for row in rows}
    return {JUDGE_REPLIES: once.values()}


async def judge_audited(job: Job, asker: "Asker") -> Tables:
    """The stage that has the judge label the audit's texts, in requests like those of `judge`."""

    async def answer(row: dict[str, Any], ask: Ask) -> Reply:
        # The first draw for an untouched text is the real verdict, which `judge` has.
        sample = int(row["kind"] == UNTOUCHED)
        prompt = _prompt(job, "step", row)
        return await ask(prompt, purpose="audit_judge", defaults=_DEFAULTS, sample=sample)

    texts = {row["audit_id"]: row for row in job.rows(AUDIT_ITEMS)}
    outcomes = await asker.each(texts, answer, [job.repeat])
    return {AUDIT_REPLIES: [{**outcome.item, **_reply(outcome)} for outcome in outcomes]}


async def draw_points(job: Job, asker: "Asker") -> Tables:
    """The stage that has the judge draw key points from each reference proof."""

    async def answer(row: dict[str, Any], ask: Ask) -> Reply:
        prompt = job.prompts.render("lean_judge_draw", reference=fenced(row["reference"]))
        return await ask(prompt, purpose="draw_points", defaults=_DEFAULTS)

    references = {f"{row['file']}::{row['theorem']}": row for row in job.rows(REFERENCES)}
    outcomes = await asker.each(references, answer)
    return {DRAWN: [{**outcome.item, **_reply(outcome)} for outcome in outcomes]}


def _prompt(job: Job, kind: str, row: dict[str, Any]) -> str:
    values = {name: fenced(row[name]) if row[name] else "" for name in _SHOWN[kind][1]}
    return job.prompts.render(f"lean_judge_{kind}", **values)


def _reply(outcome: "Outcome[Any, Reply]") -> dict[str, str | None]:
    if outcome.value is None:
        return {"status": "error", "reply": None}
    return {"status": outcome.value.status, "reply": outcome.value.text}
