"""The generate stage: the ways of putting a whole question to a model."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from proofmill.extend.job import Job, Tables
from proofmill.llm.asking import Asker, together
from proofmill.llm.prompts import Prompts
from proofmill.llm.reply import Ask, Reply
from proofmill.reading.values import folded
from proofmill.studies.exam.examples import Example, Index, drawn
from proofmill.studies.exam.tables import ASKED, EXAMPLES, REPLIES

TEMPERATURE = 0.4
SHOTS = 5
SHORTLIST = 8
MAX_RETRIEVED = 3

_PICK = re.compile("(?<![0-9])[0-9]++(?![条項号年月日個つ問件])")


@dataclass(frozen=True)
class Examinee:
    """The methods, over one item's `ask`."""

    ask: Ask
    prompts: Prompts
    roles: Mapping[str, str]

    async def zero_shot(self, question: str) -> Reply:
        return await self._say("answer", "exam_zero_shot", question=question)

    async def few_shot(self, question: str, examples: Sequence[Example]) -> Reply:
        return await self._say("answer", "exam_few_shot", question=question, examples=examples)

    async def verify(self, question: str, first: Reply) -> Reply | None:
        if first.status != "ok" or not first.text.strip():
            return None
        return await self._say("verify", "exam_review", question=question, answer=first.text)

    async def multi_agent(self, question: str, shortlist: Sequence[Example]) -> Reply:
        retrieved = await self._pick("retriever", question, shortlist)
        verified = await self._pick("verifier", question, retrieved)
        # An extractor never sees the test question, so questions share its replies.
        extracts = await together(
            self._say("extractor", "exam_extractor", example=each) for each in verified
        )
        knowledge = [each.text.strip() for each in extracts if each.status == "ok" and each.text]
        return await self._say("reasoner", "exam_reasoner", question=question, knowledge=knowledge)

    async def _pick(self, role: str, question: str, examples: Sequence[Example]) -> list[Example]:
        if not examples:
            return []
        reply = await self._say(role, f"exam_{role}", question=question, examples=examples)
        by_number = {str(number): each for number, each in enumerate(examples, 1)}
        named = _PICK.findall(folded(reply.text)) if reply.status == "ok" else []
        return [by_number[n] for n in dict.fromkeys(named) if n in by_number][:MAX_RETRIEVED]

    async def _say(self, purpose: str, prompt: str, **values: object) -> Reply:
        return await self.ask(
            self.prompts.render(prompt, format=self.prompts.render("exam_format"), **values),
            purpose=purpose,
            defaults={"temperature": TEMPERATURE},
            model=self.roles.get(purpose),
        )


async def generate(
    job: Job,
    asker: Asker,
    *,
    method: str,
    repeats: int,
    seed: int = 0,
    roles: Mapping[str, str] | None = None,
) -> Tables:
    base, _, verify = method.partition("+")
    questions = dict(job.read(ASKED).select("item_id", "text").iter_rows())
    shots = drawn(_examples(job), SHOTS, seed) if base == "few_shot" else []
    shortlists = await asyncio.to_thread(_shortlists, job) if base == "multi_agent" else {}

    async def sit(question: str, ask: Ask) -> dict[str, str]:
        examinee = Examinee(ask, job.prompts, roles or {})
        if base == "multi_agent":
            first = await examinee.multi_agent(question, shortlists[question])
        elif base == "few_shot":
            first = await examinee.few_shot(question, shots)
        else:
            first = await examinee.zero_shot(question)
        row = {"status": first.status, "reply": first.text}
        if verify and (review := await examinee.verify(question, first)):
            row |= {"review_status": review.status, "review": review.text}
        return row

    rows = [
        {"repeat": outcome.repeat, "item_id": outcome.item_id}
        | (outcome.value or {"status": "error", "reply": str(outcome.error)})
        for outcome in await asker.each(questions, sit, range(1, repeats + 1))
    ]
    return {REPLIES: rows}


def _examples(job: Job) -> list[Example]:
    return [Example(*row) for row in job.read(EXAMPLES).select(Example._fields).iter_rows()]


def _shortlists(job: Job) -> dict[str, list[Example]]:
    index = Index(_examples(job))
    return {text: index.nearest(text, SHORTLIST) for text in job.read(ASKED)["text"]}
