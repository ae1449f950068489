"""The ways of putting a whole question to a model.

The prompts' names begin with `exam_`. In `multi_agent`, the retriever chooses from the past
questions that are nearest by TF-IDF over pairs of characters. An agent whose reply cannot be used
passes nothing on.
"""

import re
from collections.abc import Mapping, Sequence

from proofmill.extend.evaluation.dataset import Example, Item
from proofmill.extend.evaluation.modifiers import Exchange
from proofmill.llm.prompts import Prompt
from proofmill.llm.reply import Ask, Reply, together
from proofmill.reading.values import folded

SHOTS = 5
"""Examples that `few_shot` shows, if there are so many."""
SHORTLIST = 8
"""Past questions that the retriever is shown."""
MAX_RETRIEVED = 3
"""Past questions that the retriever may pick."""

_DEFAULTS = {"temperature": 0.4}
_PICK = re.compile("(?<![0-9])[0-9]++(?![条項号年月日個つ問件])")


async def ask_once(item: Item, ask: Ask, *, prompt: Prompt) -> Reply:
    return await ask(prompt.render(**item.variables | {"question": item.input}), defaults=_DEFAULTS)


async def review(item: Item, ask: Ask, first: Exchange, *, prompt: Prompt) -> Reply:
    """As in the paper, the review sees the question and the answer, but not the first prompt."""
    text = prompt.render(question=item.input, answer=first.reply.text)
    return await ask(text, purpose="verify", defaults=_DEFAULTS)


async def multi_agent(
    item: Item, ask: Ask, *, prompts: Mapping[str, Prompt], roles: Mapping[str, str]
) -> Reply:
    """`prompts` has one for each role, and `roles` a model for some."""

    async def play(role: str, /, **values: object) -> Reply:
        text = prompts[role].render(**values)
        return await ask(text, purpose=role, defaults=_DEFAULTS, model=roles.get(role))

    async def pick(role: str, examples: Sequence[Example]) -> list[Example]:
        if not examples:
            return []
        reply = await play(role, question=item.input, examples=examples)
        by_number = {str(number): each for number, each in enumerate(examples, 1)}
        named = _PICK.findall(folded(reply.text)) if reply.status == "ok" else []
        return [by_number[n] for n in dict.fromkeys(named) if n in by_number][:MAX_RETRIEVED]

    retrieved = await pick("retriever", [Example.of(each) for each in item.examples])
    verified = await pick("verifier", retrieved)
    # An extractor never sees the test question, so questions share its replies.
    extracts = await together(play("extractor", example=each) for each in verified)
    knowledge = [each.text.strip() for each in extracts if each.status == "ok" and each.text]
    return await play(
        "reasoner", **item.variables | {"question": item.input, "knowledge": knowledge}
    )
