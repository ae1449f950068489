"""Which stages are stale, why, and which results a run would publish."""

from dataclasses import dataclass, replace

from proofmill.files import digest
from proofmill.llm.identity import ResolvedModel, resolve
from proofmill.pipeline.fingerprint import Fingerprinter, Ingredients, Inputs, what_changed
from proofmill.pipeline.graph import Graph
from proofmill.pipeline.periods import Periods
from proofmill.pipeline.stage import Stage
from proofmill.pipeline.workspace import Workspace
from proofmill.warehouse.manifest import Result, StageId, StageRecord, StageRun
from proofmill.warehouse.marts import Mart
from proofmill.warehouse.schema import Table

Step = Stage | Mart


def id_of(step: Step) -> StageId:
    return step.id if isinstance(step, Stage) else StageId(stage=f"mart.{step.name}")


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
        self.periods = Periods(self._store.folder / "periods.json", read_only=planning)
        last_run = self._store.newest_published()
        self._previous = {each.id: each for each in last_run.results} if last_run else {}
        self._results: dict[StageId, Result] = {}
        self._failed_experiments = set(graph.faults)
        self.runs: dict[StageId, StageRun] = {}
        self.tables = self._store.catalog(last_run) | graph.tables
        """Every table there has been, since `history` outlives an experiment."""

    def is_ready(self, step: Step) -> bool:
        """Whether everything that `step` reads has a result."""
        if isinstance(step, Stage):
            return all(output.stage.id in self._results for output in step.inputs)
        marts = (mart for mart in self._graph.marts if mart.name in step.reads)
        return all(id_of(mart) in self._results for mart in marts)

    def assess(self, step: Step) -> Work | None:
        """Reuse the step's stored result if there is one; otherwise say what must be done."""
        stage_id, inputs = id_of(step), self._inputs(step)
        if isinstance(step, Stage):
            models = [self._model(name, stage_id) for name in dict.fromkeys(step.models)]
            ingredients = self._fingerprinter.of_stage(step, inputs, models)
        else:
            models, ingredients = [], self._fingerprinter.of_mart(step, inputs)
        fingerprint = digest([stage_id.model_dump(), ingredients])[:32]

        previous = self._previous.get(stage_id)
        record = self._store.stage_record(fingerprint)
        if record is None:
            before = previous and self._store.stage_record(previous.fingerprint)
            reason = (
                what_changed(before.ingredients, ingredients) if before else "no earlier result"
            )
        elif record.result.missing:
            reason = f"partial last time: {record.result.missing:,} missing"
        elif not self._is_sound(record.result):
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
        for steps in (self._graph.stages, self._graph.marts):
            for step in steps:
                if id_of(step) not in self.runs and self.is_ready(step):
                    self.assess(step)
            if any(id_of(step) not in self.runs for step in steps):
                return False
        return True

    def record(self, work: Work, files: dict[str, str], missing: int, seconds: float) -> None:
        if isinstance(work.step, Stage):
            self._fingerprinter.check_unchanged(work.step.files)
        result = Result(id=work.id, fingerprint=work.fingerprint, files=files, missing=missing)
        self._store.save_stage_record(StageRecord(result=result, ingredients=work.ingredients))
        if not missing:
            self.periods.release(work.id)
        run = StageRun(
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
            for result in self._previous.values()
            if (result.id in shared and result.id not in self._results)
            or (result.id.experiment not in renewed and self._graph.still_wants(result.id))
        ]
        return sorted(fresh + kept, key=lambda result: str(result.id))

    def _accept(self, step: Step, result: Result, run: StageRun) -> None:
        self._results[result.id] = result
        self.runs[result.id] = run
        if isinstance(step, Mart):
            inputs = [self.tables[name] for name in step.reads]
            self.tables[step.name] = step.describe(self._store, result.files[step.name], inputs)

    def _inputs(self, step: Step) -> Inputs:
        inputs: dict[Table, list[str]] = {}
        if isinstance(step, Stage):
            for stage, table in step.inputs:
                inputs.setdefault(table, []).append(self._results[stage.id].files[table.name])
            return inputs
        results = self.published()
        return {
            self.tables[name]: [each.files[name] for each in results if name in each.files]
            for name in step.reads
        }

    def _model(self, name: str, stage: StageId) -> ResolvedModel:
        settings = self._graph.config.models[name]
        if name not in self._identities:
            workspace = self._workspace
            self._identities[name] = resolve(
                name, settings, workspace.root, workspace.cache_dir, None
            )
        return replace(self._identities[name], period=self.periods.of(stage, settings.refresh))

    def _is_sound(self, result: Result) -> bool:
        return all(self._store.is_sound(table, content) for table, content in result.files.items())
