"""Which stages are stale, why, and which results a run would publish."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from proofmill.files import digest
from proofmill.llm.identity import ResolvedModel, resolve
from proofmill.pipeline.fingerprint import Fingerprinter, Ingredients, Inputs, what_changed
from proofmill.pipeline.graph import Graph
from proofmill.pipeline.periods import Periods
from proofmill.pipeline.stage import Stage
from proofmill.pipeline.tuning import REPORT_FILE, folder_of, starting_point, tuned_model
from proofmill.pipeline.withholding import withheld_by
from proofmill.pipeline.workspace import Workspace
from proofmill.warehouse.checks import FAILURES, Check, Failure
from proofmill.warehouse.manifest import Result, StageId, StageRecord, StageRun
from proofmill.warehouse.marts import Mart
from proofmill.warehouse.schema import Table
from proofmill.warehouse.selects import Select

Step = Stage | Select

INPUT_FAILED = "an input failed"


def id_of(step: Step) -> StageId:
    if isinstance(step, Stage):
        return step.id
    return StageId(stage=f"{'mart' if isinstance(step, Mart) else 'check'}.{step.name}")


@dataclass(frozen=True)
class Work:
    """A stale step whose inputs are all there."""

    step: Step
    id: StageId
    inputs: Inputs
    models: list[ResolvedModel]
    ingredients: Ingredients
    fingerprint: str
    reason: str


class Ledger:
    def __init__(
        self, workspace: Workspace, graph: Graph, *, force: bool = False, planning: bool = False
    ) -> None:
        self._force = force
        self._workspace = workspace
        self._store = workspace.store
        self._graph = graph
        self._fingerprinter = Fingerprinter()
        self._identities: dict[str, ResolvedModel] = {}
        self._tuned: dict[str, ResolvedModel] = {}
        self.periods = Periods(self._store.folder / "periods.json", read_only=planning)
        last_run = self._store.newest_published()
        self.previous = {each.id: each for each in last_run.results} if last_run else {}
        self._results: dict[StageId, Result] = {}
        self._failed_experiments = set(graph.faults)
        self._failed_checks: list[tuple[Check, Failure]] = []
        self._marts = {each.name: each for each in graph.selects if isinstance(each, Mart)}
        self._last_catalog = self._store.catalog(last_run)
        self._made: dict[str, StageRun] = {}
        self._described: dict[StageId, Table] = {}
        self.runs = {
            id_of(each): StageRun(id=id_of(each), reused=False, reason=each.fault)
            for each in graph.selects
            if each.fault
        }

    @property
    def tables(self) -> dict[str, Table]:
        """Every table there has been, since `history` outlives an experiment or a mart."""
        earlier = {
            name: replace(table, retired=True) if table.own and name not in self._marts else table
            for name, table in self._last_catalog.items()
        }
        built = {each.name: each for key, each in self._described.items() if key in self._results}
        return earlier | self._graph.tables | built

    def is_ready(self, step: Step) -> bool:
        """Whether everything that `step` reads has a result."""
        if isinstance(step, Stage):
            return all(each.id in self._results for each in self._graph.needs(step))
        marts = (mart for name, mart in self._marts.items() if name in step.reads)
        return all(id_of(mart) in self._results for mart in marts)

    def assess(self, step: Step) -> Work | None:
        """Reuse the step's stored result if there is one; otherwise say what must be done."""
        stage_id, inputs = id_of(step), self._inputs(step)
        models, ingredients = self._ingredients(step, inputs)
        fingerprint = digest([stage_id.model_dump(), ingredients])[:32]

        previous = self.previous.get(stage_id)
        record = self._store.stage_record(fingerprint)
        if record is None:
            before = previous and self._store.stage_record(previous.fingerprint)
            reason = (
                what_changed(before.ingredients, ingredients) if before else "no earlier result"
            )
        elif made := self._made.get(fingerprint):  # In this run, before a check failed.
            self._accept(step, record.result, made)
            return None
        elif record.result.missing:
            reason = f"partial last time: {record.result.missing:,} missing"
        elif not self._is_sound(record.result) or self._lacks_weights(step):
            reason = "its stored output is missing or damaged"
        elif self._force:
            reason = "forced"
        elif self.periods.release(stage_id):
            return self.assess(step)  # It is complete for a period that may since have passed.
        else:
            same = previous is not None and previous.fingerprint == fingerprint
            reason = "nothing changed" if same else "an earlier run stored this result"
            self._accept(step, record.result, StageRun(id=stage_id, reused=True, reason=reason))
            return None
        return Work(step, stage_id, inputs, models, ingredients, fingerprint, reason)

    def reuse_stored(self) -> bool:
        """Reuse all that can be, and say whether that was everything."""
        for stage in self._graph.stages:
            if stage.id not in self.runs and self.is_ready(stage):
                self.assess(stage)
        return all(stage.id in self.runs for stage in self._graph.stages) and all(
            self.assess(select) is None for select in self.unsettled_selects()
        )

    def unsettled_selects(self) -> Iterator[Select]:
        """Marts and checks, for the caller to settle one by one.

        What failed checks withhold changes the inputs of the others, so they then come again.
        """
        while True:
            for select in self._graph.selects:
                if (stage_id := id_of(select)) in self.runs:
                    continue
                if self.is_ready(select):
                    yield select
                else:
                    self.record_failure(StageRun(id=stage_id, reused=False, reason=INPUT_FAILED))
            if not self._failed_checks:
                return
            self._withhold()

    def record(self, work: Work, files: dict[str, str], missing: int, seconds: float) -> None:
        if isinstance(work.step, Stage):
            self._fingerprinter.check_unchanged(work.step.files)
        result = Result(id=work.id, fingerprint=work.fingerprint, files=files, missing=missing)
        self._store.save_stage_record(StageRecord(result=result, ingredients=work.ingredients))
        if not missing:
            self.periods.release(work.id)
        self._made[work.fingerprint] = run = StageRun(
            id=work.id, reused=False, reason=work.reason, seconds=seconds, missing=missing
        )
        self._accept(work.step, result, run)

    def assume(self, work: Work, files: dict[str, str]) -> None:
        """Go on as if `work` had given these files, and store nothing."""
        self._results[work.id] = Result(id=work.id, fingerprint=work.fingerprint, files=files)

    def record_failure(self, run: StageRun) -> None:
        self.runs[run.id] = run
        if run.id.experiment:
            self._failed_experiments.add(run.id.experiment)

    @property
    def renewed(self) -> set[str]:
        """The experiments whose tables come from this run."""
        return set(self._graph.selected) - self._failed_experiments

    @property
    def outdated_marts(self) -> set[str]:
        """Those that failed or are withheld, and so keep an earlier run's version."""
        return {name for name, mart in self._marts.items() if id_of(mart) not in self._results}

    def published(self) -> list[Result]:
        """This run's results, and the last run's for what failed or was not selected.

        An experiment is published whole or not at all, so its tables always agree.
        """
        renewed = self.renewed
        shared = {each for each in self.runs if each.experiment is None}
        fresh = [
            result
            for result in self._results.values()
            if result.id.experiment in renewed or result.id in shared
        ]
        kept = [
            result
            for result in self.previous.values()
            if (result.id in shared and result.id not in self._results)
            or (result.id.experiment not in renewed and self._graph.still_wants(result.id))
        ]
        return sorted(fresh + kept, key=lambda result: str(result.id))

    def _accept(self, step: Step, result: Result, run: StageRun) -> None:
        self.runs[result.id] = run
        if FAILURES in result.files:
            failure = Failure.load(self._store, result.files[FAILURES])
            run.error = failure.message
            if isinstance(step, Check):
                self._failed_checks.append((step, failure))
            return
        self._results[result.id] = result
        if isinstance(step, Mart):
            inputs = [table for name, table in sorted(self.tables.items()) if name in step.reads]
            self._described[result.id] = step.describe(self._store, result.files[step.name], inputs)

    def _withhold(self) -> None:
        results = self.published()
        for check, failure in self._failed_checks:
            withheld = withheld_by(check, failure, results)
            self.runs[id_of(check)].error = f"{failure.message}\n{withheld}"
            self._failed_experiments |= withheld.experiments
            for stage_id in withheld.shared:
                self._results.pop(stage_id, None)
        self._failed_checks.clear()
        for select in self._graph.selects:
            if self._results.pop(id_of(select), None):
                del self.runs[id_of(select)]

    def _inputs(self, step: Step) -> Inputs:
        inputs: dict[Table, list[str]] = {}
        if isinstance(step, Stage):
            for stage, table in step.inputs:
                inputs.setdefault(table, []).append(self._results[stage.id].files[table.name])
            return inputs
        results, tables = self.published(), self.tables
        return {
            tables[name]: [each.files[name] for each in results if name in each.files]
            for name in step.reads
        }

    def _ingredients(self, step: Step, inputs: Inputs) -> tuple[list[ResolvedModel], Ingredients]:
        if not isinstance(step, Stage):
            return [], self._fingerprinter.of_select(step, inputs)
        if not step.trains:
            models = [self._model(name, step.id) for name in dict.fromkeys(step.models)]
            return models, self._fingerprinter.of_stage(step, inputs, models)
        base = self._model(step.trains, step.id)
        ingredients = self._fingerprinter.of_training(step, inputs, starting_point(base))
        self._tuned[step.trains] = tuned_model(base, ingredients, self._workspace.cache_dir)
        return [self._tuned[step.trains]], ingredients

    def _lacks_weights(self, step: Step) -> bool:
        if not (isinstance(step, Stage) and step.trains):
            return False
        return not (folder_of(self._tuned[step.trains]) / REPORT_FILE).exists()

    def _model(self, name: str, stage: StageId) -> ResolvedModel:
        settings = self._graph.config.models[name]
        if name not in self._identities:
            workspace = self._workspace
            self._identities[name] = resolve(
                name, settings, workspace.root, workspace.cache_dir, None
            )
        trained = name in self._tuned and stage != self._graph.trainings[name].id
        model = self._tuned[name] if trained else self._identities[name]
        return replace(model, period=self.periods.of(stage, settings.refresh))

    def _is_sound(self, result: Result) -> bool:
        return all(self._store.is_sound(table, content) for table, content in result.files.items())
