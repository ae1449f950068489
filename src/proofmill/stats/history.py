"""Chooses which scores of a workspace's published runs to compare.

A cell's baseline is the last earlier run that had all its answers, or else its last partial one. So
a drop cannot hide in two half-finished nights. The gate and `compare` with no names both use this
baseline. The name `previous` means the last earlier run whose results differ.

A run that changes no result compares nothing. A regression therefore fails `run --gate` once, and
is the baseline from then on. `compare --gate` goes on failing until the results change again.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, Literal

from proofmill.errors import UserError
from proofmill.stats.differences import Contest, Difference, Pairing, Side, compare
from proofmill.stats.scores import Measure, Scores, Subject, draw_of, read_scores
from proofmill.warehouse.damage import CheckedSnapshot
from proofmill.warehouse.manifest import Files, Manifest, Result, StageId
from proofmill.warehouse.order import CellOrder
from proofmill.warehouse.store import Store

Part = Literal["model", "method", "experiment"]


class History:
    """The published runs of a warehouse, with their scores read as they are needed."""

    def __init__(
        self,
        store: Store,
        measures: Mapping[str, Sequence[Measure]],
        experiments: set[str] | None = None,
    ) -> None:
        """`measures` are by study. With `experiments`, all others are ignored."""
        self._store = store
        self._measures = measures
        self._experiments = experiments
        self._scores: dict[str, dict[Subject, Scores]] = {}

    def runs(self, before: Manifest | None = None, starting: str = "") -> Iterator[Manifest]:
        """Yield the published runs whose ids begin with `starting`, the newest first."""
        for run in self._store.manifests(starting):
            if run.catalog and (before is None or run.run_id < before.run_id):
                yield run

    def cell_results(self, run: Manifest) -> list[Result]:
        return [each for each in run.results if each.id.model and self._wants(each.id.experiment)]

    def is_news(self, run: Manifest) -> bool:
        """Return whether the run's results differ from the previous run's. No table is read."""
        return any(self._differ(run, earlier) for earlier in islice(self.runs(run), 1))

    def previous(self, run: Manifest) -> Manifest | None:
        """Return the last earlier run whose results differ, or else the one just before."""
        differing = (earlier for earlier in self.runs(run) if self._differ(run, earlier))
        return next(chain(differing, self.runs(run)), None)

    def baseline(self, run: Manifest) -> Manifest | None:
        """Return the run to compare with: the last before the one that `run` retries, if any.

        A retry changes only the cells that were partial. Against the night that it completes, a
        drop in all the others would vanish.
        """
        return self._before_retries(run) or self.previous(run)

    def changes(self, run: Manifest) -> list[Difference]:
        """Compare `run` with the results before it. The list is empty for the first run."""
        return compare(Pairing(subject, *sides) for subject, sides in self.with_baselines(run))

    def with_baselines(self, run: Manifest) -> list[Contest]:
        """Set each cell of `run` against its own baseline."""
        previous = self.baseline(run)
        if previous is None:
            return []
        # Failed requests can leave a cell without a single row of a measure that it had.
        partial = [each.id for each in run.results if each.missing]
        cells = {(each.id.experiment, each.id.model, each.id.method) for each in run.results}
        lost = (
            subject
            for subject in (self._scores_of(previous) if partial else ())
            if subject[:3] in cells and any(_feeds(stage, subject) for stage in partial)
        )
        return [
            self._across(subject, self._baseline(subject, previous), run)
            for subject in self._in_order(run, {*self._scores_of(run), *lost})
        ]

    def between_runs(self, a: Manifest, b: Manifest) -> list[Contest]:
        subjects = self._in_order(b, {*self._scores_of(a), *self._scores_of(b)})
        return [self._across(subject, a, b) for subject in subjects]

    def within_run(self, run: Manifest, part: Part, names: Sequence[str]) -> list[Contest]:
        """Set the named against each other, wherever all else about two or more cells is equal."""
        by_name: dict[Subject, dict[str | None, Scores]] = {}
        blank: dict[str, Any] = {part: None}
        for subject, scores in self._scores_of(run).items():
            by_name.setdefault(subject._replace(**blank), {})[getattr(subject, part)] = scores
        contests = (
            Contest(rest, [Side(name, found[name]) for name in names if name in found])
            for rest, found in by_name.items()
        )
        return [each for each in contests if len(each.sides) > 1]

    def oldest_baseline(self) -> Manifest | None:
        """Return the earliest run that the gate would compare the next run's results with."""
        if (latest := next(self.runs(), None)) is None:
            return None
        may_be_retried = any(each.missing for each in latest.results)
        previous = (self._before_retries(latest) if may_be_retried else None) or latest
        baselines = (self._baseline(cell, previous) for cell in self._files_of_cells(latest))
        return min(baselines, key=lambda run: run.run_id, default=latest)

    def _before_retries(self, run: Manifest) -> Manifest | None:
        for earlier in self.runs(run):
            before, after = self._files_of_cells(earlier), self._files_of_cells(run)
            retried = _retried_stages(earlier, run)
            changed = (cell for cell in before | after if before.get(cell) != after.get(cell))
            if not all(any(_feeds(stage, cell) for stage in retried) for cell in changed):
                return earlier
            run = earlier
        return None

    def _files_of_cells(self, run: Manifest) -> dict[Subject, dict[StageId, Files]]:
        found: dict[Subject, dict[StageId, Files]] = {}
        for each in self.cell_results(run):
            cell = Subject(each.id.experiment, each.id.model, each.id.method, "")
            found.setdefault(cell, {})[each.id] = each.files
        return found

    def _baseline(self, subject: Subject, previous: Manifest) -> Manifest:
        """Return the last run that has every answer of the cell.

        Comparing with a partial run could hide a drop on the items that it lacks.
        """
        last_partial = None
        for run in chain([previous], self.runs(previous)):
            results = [each for each in run.results if _feeds(each.id, subject)]
            if any(each.id.model for each in results):
                if not any(each.missing for each in results):
                    return run
                last_partial = last_partial or run
        return last_partial or previous

    def _differ(self, one: Manifest, other: Manifest) -> bool:
        return self._files_of_cells(one) != self._files_of_cells(other)

    def _wants(self, experiment: str | None) -> bool:
        return self._experiments is None or experiment in self._experiments

    def _across(self, subject: Subject, *runs: Manifest) -> Contest:
        found = ((run.run_id, self._scores_of(run).get(subject, {})) for run in runs)
        return Contest(subject, [Side(name, scores, draw_of(scores)) for name, scores in found])

    def _in_order(self, run: Manifest, subjects: Iterable[Subject]) -> list[Subject]:
        order = CellOrder(self._store, run)
        return sorted(subjects, key=lambda each: (order.key(*each[:3]), each.measure))

    def _scores_of(self, run: Manifest) -> dict[Subject, Scores]:
        if run.run_id not in self._scores:
            studies = {each.id.family for each in self.cell_results(run)}
            measures = [each for study in studies for each in self._measures.get(study, ())]
            try:
                found = read_scores(CheckedSnapshot(self._store, run), measures)
            except UserError as error:
                raise UserError(f"The tables of run {run.run_id} cannot be read: {error}") from None
            self._scores[run.run_id] = {
                subject: found[subject]
                for subject in self._in_order(run, found)
                if self._wants(subject.experiment)
            }
        return self._scores[run.run_id]


def _retried_stages(earlier: Manifest, run: Manifest) -> list[StageId]:
    """Return the partial stages of `earlier` that `run` completed, or tried again unchanged."""
    partial = {each.id: each for each in earlier.results if each.missing}
    return [
        each.id
        for each in run.results
        if (before := partial.get(each.id))
        and each.files != before.files
        and (each.fingerprint == before.fingerprint or not each.missing)
    ]


def _feeds(stage: StageId, subject: Subject) -> bool:
    return (
        stage.experiment == subject.experiment
        and stage.model in (None, subject.model)
        and stage.method in (None, subject.method)
    )
