"""How the logic study asks. Its methods differ in their prompt, and in how the reply is read."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from proofmill.extend.evaluation.dataset import Item
from proofmill.extend.evaluation.method import Answering, Replies
from proofmill.llm.prompts import Prompt
from proofmill.llm.reply import Ask, Message, Reply
from proofmill.studies.logic.fol.strict_schema import RESPONSE_FORMAT


async def ask_once(item: Item, ask: Ask, *, two_labels: Prompt, three_labels: Prompt) -> Reply:
    prompt = three_labels if item.fields["label_count"] == 3 else two_labels
    return await ask(prompt.render(**item.variables | {"argument": item.input}))


def with_prompt(prompt: Prompt) -> Answering:
    return partial(ask_once, two_labels=prompt, three_labels=prompt)


def stated_label(example: Item) -> str:
    return f"Answer: {example.target}"


def gold_formulas(example: Item, *, notation: str) -> str | None:
    return example.fields.get(notation)


async def within_schema(item: Item, ask: Ask, *, answer: Answering) -> Replies:
    """`+schema`: the server lets the model write nothing but JSONFOL."""

    async def constrained(prompt: str | Sequence[Message], **options: Any) -> Reply:
        defaults = {"response_format": RESPONSE_FORMAT, **(options.pop("defaults", None) or {})}
        return await ask(prompt, defaults=defaults, **options)

    return await answer(item, constrained)
