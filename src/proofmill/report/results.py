"""One experiment's rows, read for a study's section."""

import json
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import cycle
from typing import Any

from proofmill.comparison.history import study_of
from proofmill.report.charts import PALETTE, Estimate, Point
from proofmill.report.parts import Block, Listing, block, link, listing
from proofmill.warehouse.manifest import Result
from proofmill.warehouse.query import Answer, Snapshot
from proofmill.warehouse.schema import literal

Row = dict[str, Any]
AnswerKey = tuple[str, str, int, str]
"""Model, method, repeat and item id."""

_MOST_CHARACTERS = 30_000
_CALLS = """
    select
        experiment, model, method, repeat, item_id, purpose, asked_model, messages, reasoning,
        reply, error
    from llm_calls
"""


class Results:
    def __init__(self, snapshot: Snapshot, experiment: str, stored: list[Result]) -> None:
        self.snapshot = snapshot
        self.experiment = experiment
        self._partial = {(each.id.model, each.id.method) for each in stored if each.missing}
        methods = sorted({each.id.method for each in stored if each.id.method})
        self._colours = dict(zip(methods, cycle(PALETTE)))

    def rows(self, source: str, order: str = "all") -> list[Row]:
        """From a table, or from a query with an `experiment` column."""
        answer = self._query(source, order)
        return [dict(zip(answer.columns, row, strict=True)) for row in answer.rows]

    def listing(self, title: str, sql: str, caption: str = "") -> list[Listing]:
        answer = self._query(sql, "all")
        return [listing(title, answer, caption)] if answer.rows else []

    def has(self, table: str) -> bool:
        """A warehouse lacks a table that was added to Proofmill after its last run."""
        return table in self.snapshot.tables

    def point(self, row: Row, panel: str, estimate: Estimate, **filters: object) -> Point:
        """A figure of the row's cell, which leads to its items that pass `filters`."""
        model, method = row["model"], row["method"]
        partial = bool(row.get("errors")) or (model, method) in self._partial
        return Point(
            f"{model} · {method}" + (" (partial)" if partial else ""),
            panel,
            *estimate,
            link=link(self.experiment, model=model, method=method, **filters),
            colour=self._colours.get(method, PALETTE[0]),
            partial=partial,
        )

    @cached_property
    def exchanges(self) -> dict[AnswerKey, list[Block]]:
        """Each answer's replies, with their prompts folded away."""
        found: dict[AnswerKey, list[Block]] = {}
        prompt = cache(_prompt)
        calls = self._query(_CALLS, "purpose, length(messages), reply").rows
        for model, method, repeat, item, purpose, asked, messages, reasoning, reply, error in calls:
            name = "Reply" if purpose == "answer" else f"Reply: {purpose}"
            label = name + (f", from {asked}" if asked != model else "")
            found.setdefault((model, method, repeat, item), []).extend(
                (
                    block("code", label, clipped(reply or error or "(empty)")),
                    block("fold", "Reasoning", block("code", "", clipped(reasoning or ""))),
                    prompt(messages),
                )
            )
        return found

    def _query(self, source: str, order: str) -> Answer:
        if source.isidentifier() and not self.has(source):
            return Answer([], [])
        rows = source if source.isidentifier() else f"({source})"
        return self.snapshot.query(
            f"select * exclude (experiment) from {rows} "
            f"where experiment = {literal(self.experiment)} order by {order}"
        )


def experiments(snapshot: Snapshot, study: str) -> Iterator[Results]:
    stored: dict[str, list[Result]] = {}
    for each in snapshot.manifest.results if snapshot.manifest else ():
        if each.id.experiment and study_of(each.id) == study:
            stored.setdefault(each.id.experiment, []).append(each)
    return (Results(snapshot, name, stored[name]) for name in sorted(stored))


def clipped(text: str) -> str:
    """One runaway reply must not crowd out all the others."""
    if (over := len(text) - _MOST_CHARACTERS) <= 0:
        return text
    half = _MOST_CHARACTERS // 2
    return f"{text[:half]}\n[… {over:,} characters left out; llm_calls has them …]\n{text[-half:]}"


def _prompt(messages: str) -> Block:
    # Line by line, so that what prompts have in common is stored once.
    turns = (
        block("code", each["role"], *clipped(each["content"]).splitlines(keepends=True))
        for each in json.loads(messages)
    )
    return block("fold", "Prompt", *turns)
