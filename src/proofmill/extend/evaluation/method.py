"""Methods, and the generate stage that puts every item of a cell to its model."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from proofmill.errors import UserError
from proofmill.extend.evaluation.dataset import Item, stored_examples, stored_items
from proofmill.extend.evaluation.long_replies import stored_once
from proofmill.extend.job import Job, Tables
from proofmill.extend.stage import Output
from proofmill.extend.tables import REPLIES
from proofmill.llm.prompts import Prompt
from proofmill.llm.reply import Ask, Reply
from proofmill.warehouse.schema import Table

if TYPE_CHECKING:
    from proofmill.extend.evaluation.scorer import Chooser, Reader, Scorer
    from proofmill.llm.asking import Asker

Replies = Reply | str | Mapping[str, "Replies"]
"""One reply, or several by name where a modifier asks more than once. A `str` counts as `ok`."""

Answering = Callable[[Item, Ask], Awaitable[Replies]]
ChooseExamples = Callable[[Sequence[Item], Sequence[Item]], Iterable[Sequence[Item]]]


@dataclass(frozen=True)
class Method:
    """A way of putting an item to a model, and of reading what comes back."""

    answer: Answering
    """`await answer(item, ask)` returns a `Reply`, or a `str`, which counts as `ok`. It must act
    only through `ask`, since `plan` runs it too.
    """
    reader: "Reader | str"
    """`reader(text, item)` returns the answer. If there is none, it returns None, or raises
    `Unparsed` or any other `ValueError`. Or name a method of the study, to be read and scored as
    that one is.
    """
    _: KW_ONLY
    scorer: "Scorer | None" = None
    """A scorer for this method alone. Left out: the study's."""
    files: Sequence[Path | str] = ()
    """Files that `answer` or `reader` reads. An edit to one makes the cell run again."""
    models: Sequence[str] = ()
    """The models that it asks beside the cell's."""
    examples: ChooseExamples | None = None
    """Given the data set's examples and the items, it gives each item's `examples`.

    The items come in pieces, so one item's examples must not depend on the others.
    """
    choosers: "Sequence[Chooser]" = ()
    """One for each level of named replies that `answer` returns, the outermost first."""
    prompted: Callable[[Prompt], Answering] | None = None
    """`prompted(prompt)` returns an `answer` that uses the template of a `[methods]` section. Left
    out: the template is sent as one request.
    """
    demonstrate: Callable[[Item], str | None] | None = None
    """The reply that an example should get, or None to skip it. Left out: its target."""
    foreign_reader: "Reader | None" = None
    """Reads recorded replies, and replies to users' prompts. Left out: `reader`."""
    uses_columns: bool = False
    """Whether `answer` reads `item.columns`, which are otherwise loaded only for users' prompts."""
    inputs: Sequence[Output] = ()
    """Tables of earlier stages, each as `stage[TABLE]`, with one row for each `item_id`. `answer`
    finds the row's columns in `item.fields`.
    """


async def generate(
    job: Job,
    asker: "Asker",
    *,
    answer: Answering,
    examples: ChooseExamples | None,
    tables: Sequence[Table],
) -> Tables:
    items = stored_items(job)
    for row in chain.from_iterable(map(job.rows, tables)):
        item = items[row.pop("item_id")]
        items[item.id] = replace(item, fields={**item.fields, **row})
    if examples:
        items = await asyncio.to_thread(_with_examples, job, [*items.values()], examples)

    async def draws(item: Item, ask: Ask) -> list[tuple[Sequence[str], str, str]]:
        return list(_flattened(await answer(item, ask), ()))

    outcomes = await asker.each(items, draws, [job.repeat])
    rows = (
        {
            "repeat": outcome.repeat,
            "item_id": outcome.item_id,
            "draw": number,
            "path": list(path),
            "status": status,
            "reply": text,
        }
        for outcome in outcomes
        for number, (path, status, text) in enumerate(
            outcome.value or [((), "error", str(outcome.error))]
        )
    )
    return {REPLIES: stored_once(rows, asker.calls)}


def as_reply(value: object) -> Reply:
    if not isinstance(value, Reply | str):
        raise TypeError(f"a method must return a Reply or a str, not {type(value).__name__}")
    return Reply(value) if isinstance(value, str) else value


def _flattened(replies: Replies, path: Sequence[str]) -> Iterator[tuple[Sequence[str], str, str]]:
    if isinstance(replies, dict):
        for name, branch in replies.items():
            yield from _flattened(branch, (*path, name))
    else:
        reply = as_reply(replies)
        yield path, reply.status, reply.text


def _with_examples(job: Job, items: Sequence[Item], choose: ChooseExamples) -> dict[str, Item]:
    if not (solved := stored_examples(job)):
        raise UserError(
            f"{job.id}: the method shows examples, and the data set has none. Give it `examples`."
        )
    chosen = zip(items, choose(solved, items), strict=True)
    return {item.id: replace(item, examples=examples) for item, examples in chosen}
