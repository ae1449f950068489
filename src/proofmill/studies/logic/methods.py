"""The generate stage. Plain methods differ in their prompt, and in how the reply is read."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple

from proofmill.extend.job import Job, Tables
from proofmill.llm.asking import Asker, together
from proofmill.llm.reply import Ask, Message, Reply, user
from proofmill.studies.logic.datasets.samples import LABELS
from proofmill.studies.logic.fol.strict_schema import RESPONSE_FORMAT
from proofmill.studies.logic.tables import REPLIES, SAMPLES


class _Question(NamedTuple):
    text: str
    label_count: int


async def _ask_once(ask: Ask, messages: list[Message], _label_count: int) -> Reply:
    return await ask(messages)


async def generate(
    job: Job,
    asker: Asker,
    *,
    prompt: str,
    three_label_prompt: str,
    repeats: int,
    schema: bool,
    votes: int,
    converse: Callable[[Ask, list[Message], int], Awaitable[Reply]] = _ask_once,
) -> Tables:
    """The first try of the first draw is the plain method's request, so it is paid for once."""
    defaults = {"response_format": RESPONSE_FORMAT} if schema else None

    async def draw(question: _Question, ask: Ask, number: int) -> Reply:
        text, label_count = question
        name = three_label_prompt if label_count == len(LABELS) else prompt
        messages = user(job.prompts.render(name, argument=text))
        return await converse(partial(ask, defaults=defaults, sample=number), messages, label_count)

    async def answer(question: _Question, ask: Ask) -> list[Reply]:
        return await together(draw(question, ask, number) for number in range(votes))

    samples = job.columns(SAMPLES, "sample_id", *_Question._fields)
    questions = {sample_id: _Question(*rest) for sample_id, *rest in samples}
    outcomes = await asker.each(questions, answer, range(1, repeats + 1))
    rows = (
        {
            "repeat": outcome.repeat,
            "sample_id": outcome.item_id,
            "draw": number,
            "status": reply.status if reply else "error",
            "reply": reply.text if reply else outcome.error,
        }
        for outcome in outcomes
        for number, reply in (enumerate(outcome.value) if outcome.value else [(0, None)])
    )
    return {REPLIES: rows}
