"""`+statutes`, and the stage that retrieves the articles for it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from typing import Any

from proofmill.extend import Blueprint, ComputeStage, Method
from proofmill.extend.evaluation.dataset import Item
from proofmill.extend.evaluation.method import Answering, Replies
from proofmill.extend.stage import BaseStage, Output
from proofmill.extend.tables import INPUTS
from proofmill.llm.prompts import Prompt
from proofmill.llm.reply import Ask, Message, Reply, as_messages
from proofmill.studies.exam.settings import ExamExperiment
from proofmill.studies.exam.statutes.retrieval.retriever import retrieve
from proofmill.studies.exam.statutes.tables import PASSAGES, RETRIEVALS, STATUTES

_STEP = "retrieve"
_ABOUT_PAST_QUESTIONS = ("retriever", "verifier", "extractor")
"""These roles of `multi_agent` get no articles, so the plain method shares their replies."""


def retrieval_stage(
    blueprint: Blueprint[ExamExperiment], items: BaseStage, statutes: BaseStage
) -> ComputeStage:
    return ComputeStage(
        blueprint.id(_STEP),
        partial(retrieve, size=blueprint.settings.statute_characters),
        outputs=[RETRIEVALS, PASSAGES],
        inputs=[items[INPUTS], statutes[STATUTES]],
        tools={"bm25s": version("bm25s")},
        piecewise=True,
    )


def with_statutes(method: Method, blueprint: Blueprint[ExamExperiment]) -> Method:
    """It adds to the requests, and not to the question, so it suits a method with any prompt."""
    answer = partial(_open_book, answer=method.answer, prompt=blueprint.prompt("exam_statutes"))
    passages = Output(blueprint.id(_STEP), PASSAGES)
    return replace(method, answer=answer, inputs=[*method.inputs, passages])


async def _open_book(item: Item, ask: Ask, *, answer: Answering, prompt: Prompt) -> Replies:
    if not (articles := item.fields["statutes"]):
        return await answer(item, ask)
    preface = prompt.render(articles=articles)

    async def asking(prompt: str | Sequence[Message], **options: Any) -> Reply:
        if options.get("purpose") not in _ABOUT_PAST_QUESTIONS:
            prompt = _prefaced(as_messages(prompt), preface, item.input)
        return await ask(prompt, **options)

    return await answer(item, asking)


def _prefaced(messages: Sequence[Message], preface: str, question: str) -> list[Message]:
    """In the turn that asks the question, which examples may precede and repairs may follow."""
    _, _, at = max(
        (each["role"] == "user", question in each["content"], at)
        for at, each in enumerate(messages)
    )
    turn: Message = {**messages[at], "content": f"{preface}\n\n{messages[at]['content']}"}
    return [*messages[:at], turn, *messages[at + 1 :]]
