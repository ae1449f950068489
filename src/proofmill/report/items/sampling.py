"""Decides which answers a report lists when it cannot hold them all.

Past either limit, a list is a sample:

1. Each cell's answers are grouped by outcome, by status, and by whether their score moved.
2. The groups of all cells take turns until the file is full, so small cells and rare kinds of
   failure stay whole. Within a group, a hash of the item's id decides, so the same results give the
   same sample.
3. Right answers that did not move wait until all others are in, except for five of each cell.

The figures and the opening always count every answer. The command and the list say how many of each
outcome are left out. Filters and search cover only the sample, so take no rate from them.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from zlib import crc32

from proofmill.report.opening.failures import failures_in
from proofmill.report.opening.marks import Moves, moves_of, with_failures, with_moves
from proofmill.report.parts import AnswerKey, ListedItem, Section, link, outcome
from proofmill.stats.differences import Difference
from proofmill.warehouse.query import Snapshot

# A few right answers of each cell come early, so that the others have something to be set against.
_FIRST_RIGHT = 5


class Candidate(NamedTuple):
    """What decides an answer's turn."""

    experiment: str
    model: str
    method: str
    repeat: int
    item_id: str
    outcome: str
    status: str | None
    moved: bool


class Sample(NamedTuple):
    """The answers that a report lists if it has room, and the counts of all that there are."""

    lists: dict[str, list[ListedItem]]
    queue: list[tuple[str, int]]
    """Each one's experiment and place in its list, in the order in which they are let in."""
    totals: dict[str, Counter[str]]
    """By experiment and then by outcome."""

    def links_of_failures(self) -> set[str]:
        """Return those that lead to a listed item. An audit's requests, say, are behind none."""
        return {
            link(experiment, failure=name)
            for experiment, place in self.queue
            for name in self.lists[experiment][place].facets.get("failure") or ()
        }


def sample_of(
    snapshot: Snapshot, sections: Sequence[Section], moved: Iterable[Difference], most: int
) -> Sample:
    """Read at most `most` answers of the sections that have a query for theirs, and all others."""
    changes, failures = moves_of(moved), failures_in(snapshot)
    totals, chosen = _chosen(snapshot, sections, changes, most)
    lists: dict[str, list[ListedItem]] = {}
    for section in sections:
        name = section.experiment
        items = section.items(chosen.get(name))
        lists[name] = list(with_failures(name, with_moves(name, items, changes), failures))
        if name not in chosen:
            totals[name] = Counter(str(each.facets["outcome"]) for each in lists[name])
    places = [(name, place) for name, items in lists.items() for place in range(len(items))]
    order = in_turn([_candidate(name, lists[name][place]) for name, place in places])
    return Sample(lists, [places[each] for each in order[:most]], totals)


def in_turn(candidates: Sequence[Candidate]) -> list[int]:
    """Return the candidates' positions, in the order in which they are let in.

    Each kind of answer of each cell takes turns with the others, so rare kinds and small cells stay
    whole. Within a kind a hash of the item decides, so cells tend to list the same items.
    """
    hashes = [crc32(f"{each.item_id} {each.repeat}".encode()) for each in candidates]
    taken = Counter[tuple[object, ...]]()
    turns = [0] * len(candidates)
    order = sorted(range(len(candidates)), key=lambda at: (hashes[at], candidates[at][:5]))
    for at in order:
        each = candidates[at]
        kind = *each[:3], each.outcome, each.status, each.moved
        taken[kind] += 1
        waits = each.outcome == "right" and not each.moved and taken[kind] > _FIRST_RIGHT
        turns[at] = taken[kind] + waits * len(candidates)
    return sorted(order, key=turns.__getitem__)


def _chosen(
    snapshot: Snapshot, sections: Sequence[Section], changes: Moves, most: int
) -> tuple[dict[str, Counter[str]], dict[str, list[AnswerKey]]]:
    """Return the totals and the chosen answers by experiment, or nothing if all of them fit."""
    queries = {each.experiment: each.answers for each in sections if each.answers}
    counts = (snapshot.query(f"select count(*) from ({each})") for each in queries.values())
    if sum(each.rows[0][0] for each in counts) <= most:
        return {}, {}
    totals = {name: Counter[str]() for name in queries}
    candidates = []
    for name, query in queries.items():
        for model, method, status, correct, repeats, item_ids in snapshot.query(f"""
            select model, method, status, correct, list(repeat), list(item_id)
            from ({query}) group by all
        """).rows:
            cell, result = (name, model, method), outcome(correct)
            totals[name][result] += len(item_ids)
            candidates += [
                Candidate(*cell, repeat, item_id, result, status, (*cell, item_id) in changes)
                for repeat, item_id in zip(repeats, item_ids, strict=True)
            ]
    chosen: dict[str, list[AnswerKey]] = {name: [] for name in queries}
    for at in in_turn(candidates)[:most]:
        chosen[candidates[at].experiment].append(candidates[at][1:5])
    return totals, chosen


def _candidate(experiment: str, item: ListedItem) -> Candidate:
    result, status = str(item.facets["outcome"]), str(item.facets.get("status"))
    return Candidate(experiment, *item.answer, result, status, "change" in item.facets)
