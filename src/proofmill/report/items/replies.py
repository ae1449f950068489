"""Opens listed items, reading only their own replies and prompts, a bounded batch at a time."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any

from proofmill.report.parts import AnswerKey, Block, ListedItem, block, clipped
from proofmill.report.results import Among
from proofmill.warehouse.query import Snapshot

BYTES_A_BATCH = 20_000_000

_NO_PROMPT = block("text", "Prompt", "There is none: this reply was recorded elsewhere.")
_KEY = ("experiment", "model", "method", "repeat", "item_id")
_SIZE = " + ".join(f"coalesce(strlen({each}), 0)" for each in ("messages", "reasoning", "reply"))
_CALL = "purpose, cache_key, asked_model, messages, reasoning, reply, error"

_Wanted = tuple[str, ListedItem]
"""An item, after the name of its experiment."""
_Calls = dict[tuple[Any, ...], list[tuple[Any, ...]]]


def opened(snapshot: Snapshot, wanted: Sequence[_Wanted]) -> Iterator[Block]:
    """Yield each item's body. Nothing is read past the batch of the last one that is taken."""
    for batch in _batches(snapshot, wanted):
        calls, prompt = _calls(snapshot, _CALL, batch), cache(_prompt)
        for experiment, item in batch:
            yield item.opened(partial(_exchanges, calls, prompt, experiment))


def _batches(snapshot: Snapshot, wanted: Sequence[_Wanted]) -> Iterator[list[_Wanted]]:
    sizes = _calls(snapshot, _SIZE, wanted)
    batch: list[_Wanted] = []
    held = 0
    for each in wanted:
        batch.append(each)
        held += sum(size for key in _keys(*each) for (size,) in sizes.get(key, ()))
        if held >= BYTES_A_BATCH:
            yield batch
            batch, held = [], 0
    yield batch


def _keys(experiment: str, item: ListedItem) -> list[tuple[Any, ...]]:
    *cell, own = item.answer
    return [(experiment, *cell, item_id) for item_id in (own, *item.asked_as)]


def _calls(snapshot: Snapshot, columns: str, wanted: Sequence[_Wanted]) -> _Calls:
    found: _Calls = {}
    if wanted and "llm_calls" in snapshot.tables:
        among = Among(_KEY, [key for each in wanted for key in _keys(*each)])
        # The texts go straight through: sorting or grouping them would make DuckDB hold them.
        query = f"select {', '.join(_KEY)}, {columns} from llm_calls where {among.condition}"
        for row in snapshot.query(query, among.parameters).rows:
            found.setdefault(row[: len(_KEY)], []).append(row[len(_KEY) :])
    return found


def _exchanges(
    calls: _Calls, prompt: Callable[[str], Block], experiment: str, key: AnswerKey
) -> Iterator[Block]:
    """Yield the replies behind one answer, with their prompts folded away."""
    own = sorted(calls.get((experiment, *key), ()), key=_as_asked)
    for purpose, _, asked, messages, reasoning, reply, error in own:
        label = "Reply" if purpose == "answer" else f"Reply: {purpose}"
        label += f", from {asked}" if asked != key[0] else ""
        yield block("code", label, clipped(reply or error or "(empty)"))
        if reasoning:
            yield block("fold", "Reasoning", block("code", "", clipped(reasoning)))
        yield prompt(messages) if messages else _NO_PROMPT


def _as_asked(call: tuple[Any, ...]) -> tuple[str, int, str]:
    """Within one purpose, a later request of a conversation is the longer one."""
    purpose, cache_key, _, messages, *_ = call
    return purpose or "", len(messages or ""), cache_key or ""


def _prompt(messages: str) -> Block:
    # Line by line, so that what prompts have in common is stored once.
    turns = (
        block("code", each["role"], *clipped(each["content"]).splitlines(keepends=True))
        for each in json.loads(messages)
    )
    return block("fold", "Prompt", *turns)
