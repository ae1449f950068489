"""A comparison's result as rows, each of which holds its own breakdown.

If an experiment has `by`, a comparison or ranking is repeated for each value of those columns.
`table` and `markdown` show up to 200 such rows, and `json` gives them all, as each row's
`breakdown`. They are corrected for multiple tests among themselves. So they change no verdict on a
whole cell, and the gate ignores them.
"""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from proofmill.stats.differences import Contest, Difference, Pairing, compare
from proofmill.stats.items import Group, Items, experiments_of
from proofmill.stats.ranking import rank

Row = dict[str, Any]

_OF_THE_WHOLE_CELL = ("experiment", "model", "method", "measure", "a", "b", "flips")


def differences_of(contests: Sequence[Contest]) -> list[Difference]:
    """Compare the two sides of each contest."""
    return compare(Pairing(subject, *sides) for subject, sides in contests)


def difference_rows(
    contests: Sequence[Contest], differences: Sequence[Difference], items: Items
) -> list[Row]:
    """Return a row for each contest's difference, with a few words of each item that flipped."""
    rows: list[Row] = [asdict(each) | {"breakdown": []} for each in differences]
    for contest, row in zip(contests, rows, strict=True):
        for flip in row["flips"]:
            flip["item"] = items.words(experiments_of(contest)[-1], flip["item_id"])
    owners, parts = _split(contests, items)
    for (index, group), part in zip(owners, differences_of(parts), strict=True):
        own = {name: value for name, value in vars(part).items() if name not in _OF_THE_WHOLE_CELL}
        rows[index]["breakdown"].append(_of(group) | own)
    return rows


def ranking_rows(contests: Sequence[Contest], items: Items) -> list[Row]:
    """Return a row for each side of each contest, the best first."""
    rows: dict[tuple[int, str], Row] = {
        (index, each.name): contests[index].subject._asdict() | asdict(each) | {"breakdown": []}
        for index, standings in enumerate(rank(contests))
        for each in standings
    }
    owners, parts = _split(contests, items)
    for (index, group), standings in zip(owners, rank(parts), strict=True):
        for each in standings:
            own = {name: value for name, value in vars(each).items() if name != "name"}
            rows[index, each.name]["breakdown"].append(_of(group) | own)
    return list(rows.values())


def _of(group: Group) -> Row:
    return {"field": group.field, "value": group.value}


def _split(
    contests: Sequence[Contest], items: Items
) -> tuple[list[tuple[int, Group]], list[Contest]]:
    """Return the contests of all groups, and for each its group and the index of its whole."""
    found = [(index, *part) for index, each in enumerate(contests) for part in items.split(each)]
    return [(index, group) for index, group, _ in found], [part for _, _, part in found]
