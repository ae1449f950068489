"""Finds items by the start of their id, and reads one without reading all the others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from proofmill.errors import UserError, suggest
from proofmill.extend.registry import installed_studies
from proofmill.extend.tables import INPUTS, ITEM_FIELDS, SCORES, TARGETS
from proofmill.report.figures import declared_sections
from proofmill.report.parts import ListedItem
from proofmill.report.results import tables_of
from proofmill.warehouse.damage import CheckedSnapshot
from proofmill.warehouse.manifest import Manifest
from proofmill.warehouse.query import Snapshot
from proofmill.warehouse.schema import identifier
from proofmill.warehouse.store import Store

# The logic study's tables call an item's id sample_id.
_ID_COLUMNS = ("item_id", "sample_id")
_SHARED = {table.name: table for table in (INPUTS, TARGETS, SCORES, ITEM_FIELDS)}


class Match(NamedTuple):
    """An item of one experiment."""

    item_id: str
    experiment: str


@dataclass(frozen=True)
class Experiment:
    """One experiment of a published run."""

    name: str
    study: str
    store: Store
    run: Manifest
    """The run, without the results of the other experiments."""

    def starting_with(self, start: str) -> list[Match]:
        """Return the items whose id, or the last part of whose id, begins so."""
        if self.is_evaluation:
            query = "select item_id, experiment from _inputs where starts_with(item_id, ?)"
            return [Match(*row) for row in self._snapshot().query(query, [start]).rows]
        found = (
            Match(item.item_id, self.name)
            for item in self._listed(self._snapshot())
            if item.item_id.startswith(start) or str(item.key[-1]).startswith(start)
        )
        return list(dict.fromkeys(found))

    def texts(self, item_ids: Sequence[str]) -> dict[str, str]:
        """Return the text by which a person can tell each of these items."""
        if self.is_evaluation:
            query = "select item_id, input from _inputs where item_id in (select unnest(?::text[]))"
            return dict(self._snapshot().query(query, [item_ids]).rows)
        listed = self._listed(self._snapshot())
        return {each.item_id: each.title for each in listed if each.item_id in item_ids}

    def narrowed_to(self, item_id: str) -> tuple[Snapshot, list[ListedItem]]:
        """Return a snapshot of one item's rows, and its answers as the report lists them."""
        snapshot = self._snapshot()
        snapshot.query("set variable item = ?", [item_id])
        names = {*tables_of(self.study), *_SHARED}
        # Other studies ask about the parts of an item too, under ids of their own.
        for name in names & snapshot.tables.keys() if self.is_evaluation else ():
            columns = [each.name for each in snapshot.tables[name].columns]
            if column := next((each for each in _ID_COLUMNS if each in columns), None):
                # A temporary view hides the table of the same name from the study's queries.
                snapshot.query(
                    f"create temp view {identifier(name)} as from memory.main.{identifier(name)} "
                    f"where {column}::text = getvariable('item')"
                )
        return snapshot, [each for each in self._listed(snapshot) if each.item_id == item_id]

    @property
    def is_evaluation(self) -> bool:
        """Whether it has the tables that all evaluations share. The first release had none."""
        return any(INPUTS.name in each.files for each in self.run.results)

    def _snapshot(self) -> Snapshot:
        snapshot = CheckedSnapshot(self.store, self.run)
        snapshot.tables |= _SHARED
        return snapshot

    def _listed(self, snapshot: Snapshot) -> Iterator[ListedItem]:
        for section in declared_sections(snapshot, self.study):
            yield from section.items(None)


def published_experiments(snapshot: Snapshot, only: Sequence[str]) -> list[Experiment]:
    """Return the experiments that have results. `only` names experiments or studies."""
    run = snapshot.manifest
    if run is None:
        raise UserError("There are no results to show yet. Start with `proofmill run`.")
    study_of = {
        each.id.experiment: each.id.family
        for each in run.results
        if each.id.experiment and each.id.family in installed_studies()
    }
    names = [*study_of, *study_of.values()]
    for name in only:
        if name not in names:
            raise UserError(f"--only: no experiment or study is '{name}'. {suggest(name, names)}")
    return [
        Experiment(name, study, snapshot.store, _without_others(run, name))
        for name, study in sorted(study_of.items())
        if not only or name in only or (study in only and study not in study_of)
    ]


def _without_others(run: Manifest, experiment: str) -> Manifest:
    kept = [each for each in run.results if each.id.experiment in (experiment, None)]
    return run.model_copy(update={"results": kept})
