"""Lays out one item with all of its answers, saying once what they have in common."""

from collections.abc import Iterator, Sequence

from proofmill.report.items.finding import Experiment
from proofmill.report.items.replies import opened
from proofmill.report.parts import Block, ListedItem, block, clipped, few_words
from proofmill.report.results import cell_name
from proofmill.warehouse.query import Snapshot

_ITEM = "select input, target ->> '$' from _inputs, _targets"
_COLUMNS = "select field, value from item_fields where value != '' order by field"


def item_blocks(experiment: Experiment, item_id: str) -> Iterator[Block]:
    """Yield a block for the item itself, and then one for each of its answers."""
    snapshot, answers = experiment.narrowed_to(item_id)
    bodies = list(opened(snapshot, [(experiment.name, each) for each in answers]))
    names = _names(answers)
    facts = _stored_facts(snapshot) if experiment.is_evaluation else []
    said = {each.content for each in facts}
    given = dict.fromkeys(part for body in bodies for part in _given(body))
    outcomes = (
        block("row", "", f"{_outcome(each):<9}", name)
        for each, name in zip(answers, names, strict=True)
    )
    yield block(
        "group",
        f"{item_id}, in {experiment.study}.{experiment.name}",
        *facts,
        *(each for each in given if each.content not in said),
        block("table", "Answers", *outcomes),
    )
    prompts: dict[Block, str] = {}
    for answer, body, name in zip(answers, bodies, names, strict=True):
        yield block("group", f"{name}: {_outcome(answer)}", _own(body, name, prompts))


def _stored_facts(snapshot: Snapshot) -> list[Block]:
    [(text, target)] = snapshot.query(_ITEM).rows
    columns = (
        block("text", "", f"{field}: ", _briefly(value, text))
        for field, value in snapshot.query(_COLUMNS).rows
    )
    return [
        block("text", "Input", text),
        block("text", "Target", target),
        block("group", "Columns of the source", *columns),
    ]


def _briefly(value: str, text: str) -> str:
    """A column that the input quotes is not printed in full again."""
    return few_words(value) if value in text else clipped(value).replace("\n", "\n  ")


def _names(answers: Sequence[ListedItem]) -> list[str]:
    """Name each answer by its cell, and by its repeat if there are several."""
    keys = [dict(zip(("model", "method", "repeat"), each.key, strict=False)) for each in answers]
    is_repeated = any(key["repeat"] != 1 for key in keys)
    return [cell_name(key) + (f", repeat {key['repeat']}" if is_repeated else "") for key in keys]


def _outcome(answer: ListedItem) -> str:
    outcome, status = answer.facets["outcome"], answer.facets.get("status") or "ok"
    return str(status if outcome == "wrong" and status != "ok" else outcome)


def _given(outer: Block) -> Iterator[Block]:
    for each in outer.content:
        if isinstance(each, Block):
            yield from [each] if outer.kind == "given" else _given(each)


def _own(part: Block, answer: str, prompts: dict[Block, str]) -> Block | None:
    """Drop what belongs to the item, and refer back to a prompt that has been shown."""
    if part.kind == "given":
        return None
    if (part.kind, part.label) == ("fold", "Prompt"):
        if part in prompts:
            return block("text", part.label, f"The same as for {prompts[part]}.")
        prompts[part] = answer
    inner = (
        each if isinstance(each, str) else _own(each, answer, prompts) for each in part.content
    )
    return block(part.kind, part.label, *inner)
