"""What a comparison says of items beside their scores: their text, and the groups of `by`."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from proofmill.stats.differences import Contest, Side, are_unpaired
from proofmill.warehouse.damage import CheckedSnapshot
from proofmill.warehouse.query import Snapshot

_MAX_CHARACTERS = 60

_OPENINGS = rf"""
    select experiment, item_id, left(text, {_MAX_CHARACTERS + 1})
    from (select *, trim(regexp_replace(input, '\s+', ' ', 'g')) as text from _inputs)
"""
_GROUPS = """
    select experiment, field, value, list(item_id order by item_id)
    from (select *, row_number() over () as position from _breakdowns)
    inner join _inputs using (experiment)
    left join item_fields using (experiment, item_id, field)
    group by experiment, field, value, position
    order by position, try_cast(value as double), value
"""
_IDS_BY_VALUE = """
    select value, list(item_id) from item_fields where experiment = ? and field = ? group by value
"""


class Group(NamedTuple):
    """The items that have one value in a column that `by` names. None: they lack the column."""

    field: str
    value: str | None
    item_ids: list[str]


class Items:
    """The items of one run. The snapshot must have the internal tables of evaluations."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._ids_by_value = cache(self._read_ids_by_value)

    def words(self, experiment: str, item_id: str) -> str | None:
        """Return the start of an item's text, on one line, if its study has stored any."""
        text = self._openings.get((experiment, item_id))
        return f"{text[: _MAX_CHARACTERS - 1]}…" if text and text[_MAX_CHARACTERS:] else text

    def split(self, contest: Contest) -> Iterator[tuple[Group, Contest]]:
        """Yield the contest once for each group, on that group's items alone.

        If the sides are experiments that break results down by the same column, the last decides.
        """
        by_field: dict[str, list[Group]] = {}
        for experiment in experiments_of(contest):
            by_field |= self._groups.get(experiment, {})
        for groups in by_field.values():
            for group in groups:
                sides = [side.on(self._ids(group, contest, side)) for side in contest.sides]
                yield group, Contest(contest.subject, sides)

    def _ids(self, group: Group, contest: Contest, side: Side) -> list[str]:
        """Unpaired sides are runs, and each alone knows the columns of its items."""
        if not are_unpaired(contest.sides):
            return group.item_ids
        found = self._ids_by_value(side.name, contest.subject.experiment, group.field)
        return found.get(group.value, [])

    def _read_ids_by_value(
        self, run_id: str, experiment: str | None, field: str
    ) -> dict[str | None, list[str]]:
        store = self._snapshot.store
        snapshot = CheckedSnapshot(store, next(store.manifests(run_id)))
        return dict(snapshot.query(_IDS_BY_VALUE, [experiment, field]).rows)

    @cached_property
    def _openings(self) -> dict[tuple[str, str], str]:
        return {(row[0], row[1]): row[2] for row in self._snapshot.query(_OPENINGS).rows}

    @cached_property
    def _groups(self) -> dict[str, dict[str, list[Group]]]:
        found: dict[str, dict[str, list[Group]]] = {}
        for experiment, field, value, item_ids in self._snapshot.query(_GROUPS).rows:
            group = Group(field, value, item_ids)
            found.setdefault(experiment, {}).setdefault(field, []).append(group)
        return found


def experiments_of(contest: Contest) -> Sequence[str]:
    """Return the contest's experiment, or its sides if they are experiments."""
    own = contest.subject.experiment
    return [own] if own else [side.name for side in contest.sides]
