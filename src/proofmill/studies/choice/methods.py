"""`zero_shot`, `few_shot` and `cot`: one request each, with prompts of their own.

No built-in prompt says how many choices are right. Your own prompt can use `question` (with any
context), `choices` (a line each, with markers), `input` (both), the lists `markers` and
`choice_texts`, and the file's other columns.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial

from proofmill.extend import Ask, Blueprint, Item, Method, Prompt, Reply, varied_examples
from proofmill.studies.choice.question import Question
from proofmill.studies.choice.reader import read_answer
from proofmill.studies.choice.settings import ChoiceExperiment

ChoiceBlueprint = Blueprint[ChoiceExperiment]


def zero_shot(blueprint: ChoiceBlueprint, model: str) -> Method:
    return _method(blueprint.prompt("choice_zero_shot"))


def few_shot(blueprint: ChoiceBlueprint, model: str) -> Method:
    settings = blueprint.settings
    examples = partial(_same_examples, shots=settings.shots, seed=settings.seed)
    return replace(_method(blueprint.prompt("choice_few_shot")), examples=examples)


def cot(blueprint: ChoiceBlueprint, model: str) -> Method:
    return replace(_method(blueprint.prompt("choice_cot")), demonstrate=_last_line)


def _method(prompt: Prompt) -> Method:
    return Method(_with_prompt(prompt), read_answer, prompted=_with_prompt)


def _with_prompt(prompt: Prompt) -> Callable[[Item, Ask], Awaitable[Reply]]:
    return partial(_ask_once, prompt=prompt)


async def _ask_once(item: Item, ask: Ask, *, prompt: Prompt) -> Reply:
    """The study's variables win over columns of the same name, since `+shuffle` changes them."""
    question = Question.of(item)
    variables = {**item.variables, **question.fields, "choices": question.listing}
    return await ask(prompt.render(**variables))


def _same_examples(
    examples: Sequence[Item], items: Sequence[Item], *, shots: int, seed: int
) -> list[list[Item]]:
    return [varied_examples(examples, shots, seed)] * len(items)


def _last_line(example: Item) -> str:
    return f"Answer: {example.target}"
