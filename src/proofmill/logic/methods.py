"""The generate stage. The three methods differ in their prompt, and in how the reply is read."""

from proofmill.llm.asking import Asker
from proofmill.llm.reply import Ask, Reply
from proofmill.logic.tables import REPLIES, SAMPLES
from proofmill.pipeline.job import Job, Tables


async def generate(job: Job, asker: Asker, *, prompt: str, repeats: int) -> Tables:
    async def answer(argument: str, ask: Ask) -> Reply:
        return await ask(job.prompts.render(prompt, argument=argument))

    arguments = dict(job.read(SAMPLES).select("sample_id", "text").iter_rows())
    rows = [
        {
            "repeat": outcome.repeat,
            "sample_id": outcome.item_id,
            "status": outcome.value.status if outcome.value else "error",
            "reply": outcome.value.text if outcome.value else outcome.error,
        }
        for outcome in await asker.each(arguments, answer, range(1, repeats + 1))
    ]
    return {REPLIES: rows}
