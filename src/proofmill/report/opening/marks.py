"""Marks the listed items that the opening links to: those that moved, and those that failed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from proofmill.report.opening.failures import Failure
from proofmill.report.parts import Block, Exchanges, ListedItem, block
from proofmill.stats.differences import Difference, Flip


class Move(NamedTuple):
    """How one score of one item changed."""

    measure: str
    flip: Flip

    @property
    def way(self) -> str:
        return "better" if self.flip.score_b > self.flip.score_a else "worse"

    @property
    def tag(self) -> Block:
        scores = f"from {self.flip.score_a:.0%} to {self.flip.score_b:.0%}"
        words = f"{measure_name(self.measure)}: {self.way}, {scores}"
        return block("good" if self.way == "better" else "bad", "", words)


Moves = Mapping[tuple[str | None, ...], Sequence[Move]]
"""By experiment, model, method and the item's id in the study's measures."""


def measure_name(measure: str) -> str:
    name, _, labeller = measure.partition(":")
    return name.replace("_", " ") + (f" ({labeller})" if labeller else "")


def moves_of(differences: Iterable[Difference]) -> Moves:
    moves: dict[tuple[str | None, ...], list[Move]] = {}
    for each in differences:
        for flip in each.flips:
            key = each.experiment, each.model, each.method, flip.item_id
            moves.setdefault(key, []).append(Move(each.measure, flip))
    return moves


def with_moves(experiment: str, items: Iterable[ListedItem], moves: Moves) -> list[ListedItem]:
    """Give every repeat of an item that moved the facet `change`, and one of them `moved`.

    A score is the mean over repeats, so filtering by `moved` lists each item just once.
    """
    marked = list(items)
    repeats: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
    for place, item in enumerate(marked if moves else ()):
        if any(_own_moves(experiment, item, moves)):
            repeats[*item.key[:2], item.item_id].append(place)
    for places in repeats.values():
        own = list(_own_moves(experiment, marked[places[0]], moves))
        ways = sorted({each.way for each in own})
        measures = tuple(dict.fromkeys(measure_name(each.measure) for each in own))
        telling = min(places, key=lambda at: _misfit(marked[at], ways))
        for place in places:
            item = marked[place]
            facets = {"change": ("moved", *ways), "moved": measures if place == telling else None}
            opened = partial(_with_tags, item, own)
            marked[place] = item._replace(facets={**item.facets, **facets}, opened=opened)
    return marked


def with_failures(
    experiment: str, items: Iterable[ListedItem], failures: Iterable[Failure]
) -> Iterator[ListedItem]:
    """Give the facet `failure` to each item that has a failed request behind it."""
    own = [each for each in failures if each.experiment == experiment]
    for item in items:
        cells = (item.key[:3], (None, None, 1)) if own else ()
        places = {(*cell, asked) for cell in cells for asked in (item.item_id, *item.asked_as)}
        if names := tuple(each.name for each in own if not places.isdisjoint(each.places)):
            opened = partial(_with_notice, item, names)
            yield item._replace(facets={**item.facets, "failure": names}, opened=opened)
        else:
            yield item


def _own_moves(experiment: str, item: ListedItem, moves: Moves) -> Iterator[Move]:
    for scored_as in item.scored_as:
        yield from moves.get((experiment, *item.key[:2], scored_as), ())


def _misfit(item: ListedItem, ways: Sequence[str]) -> tuple[bool, bool]:
    """The repeat that best shows a drop is a wrong one, and a gain a right one."""
    outcome = item.facets["outcome"]
    return outcome == "failed", (outcome == "right") == ("worse" in ways)


def _with_tags(item: ListedItem, moves: Sequence[Move], exchanges: Exchanges) -> Block:
    tags: dict[str, list[Block]] = {}
    for each in moves:
        tags.setdefault(each.flip.item_id, []).append(each.tag)
    rows = (block("row", "", name, block("text", "", *own)) for name, own in tags.items())
    body = item.opened_with_tags(tags, exchanges) if item.opened_with_tags else None
    return _under(block("table", "What moved", *rows), body or item.opened(exchanges))


def _with_notice(item: ListedItem, names: Sequence[str], exchanges: Exchanges) -> Block:
    return _under(block("text", "Failed requests", "\n".join(names)), item.opened(exchanges))


def _under(first: Block, body: Block) -> Block:
    return block("group", "", first, body)
