"""Sets each listed answer beside the other answers to its item, and beside its earlier one.

An opened answer shows what every cell answered to that item, also where the list is a sample. If
its score moved, it shows the cell's answer in the run that it was compared with.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from proofmill.errors import UserError
from proofmill.report.parts import AnswerKey, ListedItem, Section, few_words, outcome
from proofmill.report.results import Among
from proofmill.stats.differences import Difference
from proofmill.warehouse.damage import CheckedSnapshot
from proofmill.warehouse.order import CellOrder
from proofmill.warehouse.query import Snapshot


class Brief(NamedTuple):
    """An answer in a few words. It names no item, so that the page stores equal ones once."""

    model: str
    method: str
    repeat: str
    outcome: str
    text: str


class Context(NamedTuple):
    """What one experiment's answers are shown beside."""

    answers: dict[str, tuple[Brief, ...]]
    """Every answer to an item, by its id."""
    earlier: dict[AnswerKey, tuple[str, Brief]]
    """When the compared run began, and its answer, for the answers whose score moved."""


def context_of(
    snapshot: Snapshot, section: Section, items: Sequence[ListedItem], moved: Iterable[Difference]
) -> Context:
    if section.answers:
        found = _queried(snapshot, section, {each.item_id for each in items})
    else:
        found = (_listed(each) for each in items)
    order = CellOrder(snapshot.store, snapshot.manifest)
    answers = defaultdict(list)
    for brief, item_ids in sorted(
        found, key=lambda each: (order.key(section.experiment, *each[0][:2]), int(each[0].repeat))
    ):
        for item_id in item_ids:
            answers[item_id].append(brief)
    earlier = dict(_earlier(snapshot, section, moved)) if section.answers else {}
    return Context({item_id: tuple(each) for item_id, each in answers.items()}, earlier)


def _listed(item: ListedItem) -> tuple[Brief, list[str]]:
    model, method, repeat, item_id = item.answer
    result = str(item.facets["outcome"])
    return Brief(model, method, str(repeat), result, result), [item_id]


def _queried(
    snapshot: Snapshot, section: Section, item_ids: Iterable[str]
) -> Iterator[tuple[Brief, list[str]]]:
    """Yield each distinct answer, with those of the items that got it."""
    among = Among(["item_id"], [(each,) for each in item_ids])
    query = f"""
        select model, method, repeat::text, correct, coalesce(answer, status, ''), list(item_id)
        from ({section.answers}) where {among.condition} group by all
    """
    for model, method, repeat, correct, text, ids in snapshot.query(query, among.parameters).rows:
        yield Brief(model, method, repeat, outcome(correct), few_words(text)), ids


def _earlier(
    snapshot: Snapshot, section: Section, moved: Iterable[Difference]
) -> Iterator[tuple[AnswerKey, tuple[str, Brief]]]:
    # Cells may have different baselines, since a partial cell is passed over.
    flipped: dict[str, set[tuple[str | None, str | None, str]]] = defaultdict(set)
    for each in moved:
        if each.experiment == section.experiment and each.flips:
            flipped[each.a] |= {(each.model, each.method, flip.item_id) for flip in each.flips}
    for run_id, wanted in flipped.items():
        run = next(snapshot.store.manifests(run_id))
        when = f"{run.started_at:%d %b %Y, %H:%M}"
        # A run of an earlier release may lack the tables that the answers are read from.
        with suppress(UserError):
            then = CheckedSnapshot(snapshot.store, run)
            for brief, item_ids in _queried(then, section, {each[2] for each in wanted}):
                for item_id in item_ids:
                    if (brief.model, brief.method, item_id) in wanted:
                        yield (brief.model, brief.method, int(brief.repeat), item_id), (when, brief)
