"""The generate stage of `+repair`. It stands apart, so that no other depends on the parsers."""

from typing import Any

from proofmill.extend.job import Job, Tables
from proofmill.llm.asking import Asker
from proofmill.llm.reply import Ask, Message, Reply, user
from proofmill.studies.logic import methods
from proofmill.studies.logic.fol.jsonfol import Malformed
from proofmill.studies.logic.readers import parse_reply


async def generate(job: Job, asker: Asker, *, method: str, repairs: int, **settings: Any) -> Tables:
    async def converse(ask: Ask, messages: list[Message], label_count: int) -> Reply:
        reply = await ask(messages)
        for _ in range(repairs):
            if not (fault := _fault_in(reply, method, label_count)):
                break
            said = reply.text if reply.text.strip() else "…"  # Some servers refuse an empty turn.
            messages = [
                *messages,
                {"role": "assistant", "content": said},
                *user(job.prompts.render("logic_repair", fault=fault)),
            ]
            reply = await ask(messages, purpose="repair")
        return reply

    return await methods.generate(job, asker, converse=converse, **settings)


def _fault_in(reply: Reply, method: str, label_count: int) -> str | None:
    """The parser's message. A reply that was cut off or refused never reaches the parser."""
    if reply.status in ("ok", "unparsed"):
        try:
            parse_reply(reply.text, method, label_count)
        except Malformed as fault:
            return str(fault)
    return None
