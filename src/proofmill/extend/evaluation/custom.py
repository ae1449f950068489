"""Makes a method from a `[methods.NAME]` section and the method that it is like.

If `Study.prompts` names a folder of templates, `blueprint.prompt(name)` gives a `Prompt` that users
can override. `prompt.render(**item.variables)` fills in the item's `input`, `examples`, fields and
columns.

A user's `[methods.NAME]` section can be like any of your methods. By default, it sends the user's
template as one request, and reads the reply with your reader. The fields `prompted`, `demonstrate`
and `foreign_reader` of `Method` change that. The section's examples are read by a stage of their
own.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from pydantic import JsonValue

from proofmill.config.methods import CustomMethod
from proofmill.errors import Unparsed, UserError
from proofmill.extend.evaluation.dataset import Item
from proofmill.extend.evaluation.examples import varied
from proofmill.extend.evaluation.method import Answering, Method, Replies
from proofmill.extend.evaluation.scorer import Reader
from proofmill.extend.study import Blueprint
from proofmill.llm.prompts import Prompt
from proofmill.llm.reply import Ask, Message, Reply, adjusted, as_messages


def customized(like: Method, section: CustomMethod, blueprint: Blueprint[Any]) -> Method:
    assert callable(like.reader), "a reader's name is resolved before the method is used"
    answer, reader, shows_examples = like.answer, like.reader, like.examples is not None
    if section.prompt:
        prompt = Prompt.of_file(blueprint.root, section.prompt)
        answer = like.prompted(prompt) if like.prompted else partial(_ask_once, prompt=prompt)
        shows_examples = "examples" in prompt.variables()
        if shows_examples and not (section.shots or like.examples):
            raise UserError(f"{section.prompt}: it shows examples. Give the method `shots`.")
    if section.answer_pattern:
        reader = partial(_read_match, pattern=section.answer_pattern, reader=reader)
    examples, seed = like.examples, blueprint.settings.seed
    if section.shots:
        examples = partial(_shots, demonstrate=like.demonstrate, shots=section.shots, seed=seed)
        answer = answer if shows_examples else partial(_after_examples, answer=answer)
    uses_columns = like.uses_columns or bool(section.prompt)
    return replace(like, answer=answer, reader=reader, examples=examples, uses_columns=uses_columns)


def with_request_settings(method: Method, section: CustomMethod) -> Method:
    answer = partial(_adjusting, answer=method.answer, system=section.system, params=section.params)
    return replace(method, answer=answer)


async def _adjusting(
    item: Item, ask: Ask, *, answer: Answering, system: str | None, params: Mapping[str, JsonValue]
) -> Replies:
    return await answer(item, adjusted(ask, system, params))


async def _ask_once(item: Item, ask: Ask, *, prompt: Prompt) -> Reply:
    return await ask(prompt.render(**item.variables))


async def _after_examples(item: Item, ask: Ask, *, answer: Answering) -> Replies:
    """The examples are earlier turns of the chat."""
    turns: list[Message] = []
    for example in item.examples:
        turns += await _last_prompt(answer, replace(example, target=None))
        turns.append({"role": "assistant", "content": example.target})
    return await answer(item, adjusted(ask, None, {}, turns))


async def _last_prompt(answer: Answering, item: Item) -> list[Message]:
    """What the method would say to get its answer to this item. Nothing is sent."""
    prompts = []

    async def noting(prompt: str | Sequence[Message], **options: Any) -> Reply:
        prompts.append(as_messages(prompt))
        return Reply("")

    await answer(item, noting)
    return [each for each in prompts[-1] if each["role"] != "system"]


def _shots(
    examples: Sequence[Item],
    items: Sequence[Item],
    *,
    demonstrate: Callable[[Item], str | None] | None,
    shots: int,
    seed: int,
) -> list[list[Item]]:
    """The same examples for every item, each with the reply that it should get as its target."""
    reply_to = demonstrate or (lambda example: str(example.target))
    chosen = varied([each for each in examples if reply_to(each)], shots, seed)
    return [[replace(each, target=reply_to(each)) for each in chosen]] * len(items)


def _read_match(reply: str, item: Item, *, pattern: str, reader: Reader) -> object:
    if not (matches := list(re.finditer(pattern, reply))):
        raise Unparsed(f"nothing in the reply matches {pattern}")
    groups = [each for each in matches[-1].groups() if each is not None]
    return reader(groups[0] if groups else matches[-1][0], item)
