"""The generate stage of a method that another package adds to a study."""

import pkgutil

from proofmill.extend.job import Job, Tables
from proofmill.llm.asking import Asker
from proofmill.llm.reply import Ask, Reply


async def generate(job: Job, asker: Asker, *, function: str, repeats: int) -> Tables:
    [items], [replies] = job.inputs, job.outputs
    method, id_column = pkgutil.resolve_name(function), items.key[-1]

    async def answer(text: str, ask: Ask) -> Reply:
        reply = await method(text, ask)
        if not isinstance(reply, Reply | str):
            raise TypeError(f"{function} must return a Reply or a str, not {type(reply).__name__}")
        return Reply(reply) if isinstance(reply, str) else reply

    texts = dict(job.read(items).select(id_column, "text").iter_rows())
    rows = [
        {
            "repeat": outcome.repeat,
            id_column: outcome.item_id,
            "status": outcome.value.status if outcome.value else "error",
            "reply": outcome.value.text if outcome.value else outcome.error,
        }
        for outcome in await asker.each(texts, answer, range(1, repeats + 1))
    ]
    return {replies: rows}
