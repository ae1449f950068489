"""`+shuffle`: asks a question under each rotation of its choices.

The first order is the plain method's request, which is paid for once. Other modifiers work within
each order. In `choice_answers`, `answer` is the first wrong answer if there is one, and `detail`
lists every order's answer, in the file's own markers.

A question with a choice such as "None of the above" or "Both A and B" is asked in one order only.
Its `detail` says so, and it is not in `choice_positions`. A shuffled prompt cannot use the file's
own columns of choices, since those are not rotated.
"""

import re
from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from proofmill.extend import Ask, Blueprint, Chooser, Item, Method, Score, together
from proofmill.studies.choice.question import Question, narrowed, squeezed
from proofmill.studies.choice.settings import ChoiceExperiment

_NOT_MOVED = "It was asked in one order only, since a choice refers to others by their places."
_PLACE_WORDS = (
    r"(?i)\b(?:all|none|both|neither|any|one|two) (?:of )?(?:the )?(?:\w+ )?"
    r"(?:above|below|previous|preceding|foregoing)\b|上記|前記|以上の(?:すべて|全て|いずれ|どれ)"
)
_JOINER = r"\)? ?(?i:[,、・&]|,? ?(?:and|n?or|but not)|と|および|及び|または|又は)? ?\(?"


def shuffle(method: Method, blueprint: Blueprint[ChoiceExperiment]) -> Method:
    """The first rotation makes the plain method's requests, which are then paid for once."""
    columns = blueprint.settings.columns.get("choices", ["choices"])
    answer = partial(_in_each_order, answer=method.answer, unmoved=[*map(_plain_name, columns)])
    chooser = Chooser(_right_in_every_order, view=_rotated)
    return replace(method, answer=answer, choosers=(chooser, *method.choosers))


async def _in_each_order(
    item: Item, ask: Ask, *, answer: Callable[[Item, Ask], Awaitable[Any]], unmoved: Collection[str]
) -> dict[str, Any]:
    # A prompt that showed the source's own columns of choices would show them in the wrong order.
    shown = {name: each for name, each in item.columns.items() if _plain_name(name) not in unmoved}
    item, question = replace(item, columns=shown), Question.of(item)
    count = 1 if _refers_to_places(question) else len(question.choices)
    shifts = [str(shift) for shift in range(count)]
    replies = await together(answer(_rotated(item, shift), ask) for shift in shifts)
    return dict(zip(shifts, replies, strict=True))


def _rotated(item: Item, shift: str) -> Item:
    question = Question.of(item).rotated(int(shift))
    return replace(item, input=question.input, fields={**item.fields, **question.fields})


def _refers_to_places(question: Question) -> bool:
    """Whether a choice such as "None of the above" or "Both A and B" would change its meaning."""
    marker = f"(?i:{'|'.join(question.markers)})" if question.markers[0].isalpha() else "[1-9]"
    several = rf"(?<![A-Za-z0-9]){marker}(?![A-Za-z0-9]){_JOINER}{marker}(?![A-Za-z0-9])"
    one = rf"(?i:\b(?:options?|choices?|only) ){marker}\b|^{marker} only\b"
    pattern = f"{several}|{one}"
    choices = [narrowed(choice) for choice in question.choices]
    return any(re.search(pattern, each) or re.search(_PLACE_WORDS, each) for each in choices)


def _right_in_every_order(scores: Mapping[str, Score]) -> Score:
    """The first wrong answer stands for all, or else the first reply without one."""
    orders = list(scores.values())
    if len(orders) == 1:
        return replace(orders[0], detail=f"{_NOT_MOVED} {orders[0].detail or ''}".strip())
    worst = min(orders, key=lambda order: (bool(order.correct), order.answer is None))
    places = {
        name: [place for order in orders for place in _listed(order.columns[name])]
        for name in ("key_places", "chosen_places")
    }
    answers = "; ".join(order.answer or order.status for order in orders)
    detail = f"Answers in {len(orders)} orders: {answers}. {worst.detail or ''}"
    return replace(worst, detail=detail.strip(), columns={**worst.columns, **places})


def _listed(places: object) -> list[str]:
    assert isinstance(places, list), "the scorer gives a list"
    return places


def _plain_name(column: str) -> str:
    return re.sub(r"[\W_]", "", squeezed(column))
