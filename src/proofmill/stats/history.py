"""Chooses which scores of a workspace's published runs to compare."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Literal

from proofmill.errors import UserError
from proofmill.stats.differences import Difference, Pairing, Side, compare
from proofmill.stats.scores import Measure, Scores, Subject, read_scores
from proofmill.warehouse.damage import CheckedSnapshot
from proofmill.warehouse.manifest import Manifest, Result, StageId
from proofmill.warehouse.store import Store

Part = Literal["model", "method"]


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

    def changes(self, run: Manifest) -> list[Difference]:
        """Compare `run` with the results before it. The list is empty for the first run."""
        previous = self.previous(run)
        if previous is None:
            return []
        return compare(
            Pairing(
                subject,
                self._side(self._baseline(subject, previous), subject),
                self._side(run, subject),
            )
            for subject in self._scores_of(run)
        )

    def between_runs(self, a: Manifest, b: Manifest) -> list[Difference]:
        return compare(
            Pairing(subject, self._side(a, subject), self._side(b, subject))
            for subject in sorted({*self._scores_of(a), *self._scores_of(b)})
        )

    def within_run(self, run: Manifest, part: Part, a: str, b: str) -> list[Difference]:
        """Compare two models or two methods, wherever all else about their cells is equal."""
        by_name: dict[Subject, dict[str | None, Scores]] = {}
        for subject, scores in self._scores_of(run).items():
            rest = (
                subject._replace(model=None) if part == "model" else subject._replace(method=None)
            )
            by_name.setdefault(rest, {})[getattr(subject, part)] = scores
        return compare(
            Pairing(rest, Side(a, sides[a]), Side(b, sides[b]))
            for rest, sides in by_name.items()
            if a in sides and b in sides
        )

    def oldest_baseline(self) -> Manifest | None:
        """Return the earliest run that the gate would compare the next run's results with."""
        if (latest := next(self.runs(), None)) is None:
            return None
        stages = (each.id for each in self.cell_results(latest))
        cells = {Subject(s.experiment, s.model, s.method, "") for s in stages if s.experiment}
        baselines = (self._baseline(cell, latest) for cell in cells)
        return min(baselines, key=lambda run: run.run_id, default=latest)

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
        files = [{each.id: each.files for each in self.cell_results(run)} for run in (one, other)]
        return files[0] != files[1]

    def _wants(self, experiment: str | None) -> bool:
        return self._experiments is None or experiment in self._experiments

    def _side(self, run: Manifest, subject: Subject) -> Side:
        return Side(run.run_id, self._scores_of(run).get(subject, {}))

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
                for subject in sorted(found)
                if self._wants(subject.experiment)
            }
        return self._scores[run.run_id]


def _feeds(stage: StageId, subject: Subject) -> bool:
    return (
        stage.experiment == subject.experiment
        and stage.model in (None, subject.model)
        and stage.method in (None, subject.method)
    )
