"""What each step of one run came to, and so which results are published or withheld."""

from collections.abc import Iterator
from dataclasses import replace

from proofmill.engine.fingerprints.fingerprint import Inputs
from proofmill.engine.fingerprints.periods import Periods, recover_past_periods
from proofmill.engine.fingerprints.staleness import Settled, Staleness, Step, Work, id_of
from proofmill.engine.graph import Graph, Stage
from proofmill.engine.pieces import Pieces
from proofmill.engine.publishing.withholding import withheld_by
from proofmill.extend.job import Produced
from proofmill.warehouse.manifest import Files, Result, StageId, StageRun
from proofmill.warehouse.schema import Table
from proofmill.warehouse.sql.checks import FAILURES, Check, Failure
from proofmill.warehouse.sql.marts import Mart
from proofmill.warehouse.sql.selects import Select
from proofmill.workspace import Workspace

INPUT_FAILED = "an input failed"


def unit_of(stage: StageId) -> str:
    """What is published whole or not at all: the stage's experiment, or else the stage."""
    return stage.experiment or f"stage {stage}"


class Ledger:
    """The results and failures of one run so far, and what will therefore be published."""

    def __init__(
        self, workspace: Workspace, graph: Graph, *, force: bool = False, planning: bool = False
    ) -> None:
        self._store = workspace.store
        self._graph = graph
        self.periods = Periods(self._store.folder / "periods.json", read_only=planning)
        last_run = self._store.newest_published()
        self.previous = {each.id: each for each in last_run.results} if last_run else {}
        recover_past_periods(workspace, [*self.previous.values()])
        self.pieces = Pieces(self._store, graph.fingerprinter, force=force)
        self._staleness = Staleness(workspace, graph, self.periods, self.previous, force=force)
        self._results: dict[StageId, Result] = {}
        self.failures: dict[str, str] = {}
        """Why each unit that failed or is withheld keeps an earlier run's tables."""
        self.old_replies: dict[str, str] = {}
        """The units that went on with a refresh period which has passed, with the particulars."""
        self._failed_checks: list[tuple[Check, Failure]] = []
        self._marts = {each.name: each for each in graph.selects if isinstance(each, Mart)}
        self._last_catalog = self._store.catalog(last_run)
        self._described: dict[StageId, Table] = {}
        self.runs: dict[StageId, StageRun] = {}
        for name, study in graph.config.study_of.items():
            if fault := graph.faults.get(name):
                self._record_fault(StageId(stage=f"{study}.declare", experiment=name), fault)
        for select in graph.selects:
            if select.fault:
                self._record_fault(id_of(select), select.fault)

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
            return all(each in self._results for each in self._graph.needs(step))
        marts = (mart for name, mart in self._marts.items() if name in step.reads)
        return all(id_of(mart) in self._results for mart in marts)

    def assess(self, step: Step) -> Work | None:
        """Reuse the step's stored result if there is one; otherwise say what must be done."""
        found = self._staleness.assess(step, self._inputs(step))
        if isinstance(found, Work):
            return found
        self._accept(step, found)
        return None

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

    def record(self, work: Work, produced: Produced, seconds: float) -> None:
        self._accept(work.step, self._staleness.record(work, produced, seconds))
        for model in work.models:
            if model.period and self.periods.has_passed(model):
                self.old_replies[unit_of(work.id)] = (
                    f"{work.id} had requests left over from {model.period}, and this run went "
                    "on with those instead of starting the current refresh period"
                )

    def assume(self, work: Work, files: Files) -> None:
        """Go on as if `work` had given these files, and store nothing."""
        self._results[work.id] = Result(id=work.id, fingerprint=work.fingerprint, files=files)

    def record_failure(self, run: StageRun) -> None:
        self.runs[run.id] = run
        cause = run.error or "one of its inputs failed, or is withheld by a failed check"
        self.failures.setdefault(unit_of(run.id), cause)

    @property
    def renewed(self) -> set[str]:
        """The experiments whose tables come from this run."""
        return set(self._graph.selected) - self.failures.keys()

    @property
    def outdated_marts(self) -> set[str]:
        """Those that failed or are withheld, and so keep an earlier run's version."""
        return {name for name, mart in self._marts.items() if id_of(mart) not in self._results}

    def published(self) -> list[Result]:
        """This run's results, and the last run's for what failed or was not selected.

        An experiment is published whole or not at all, so its tables always agree.
        """
        return sorted(self.fresh() + self.kept(), key=lambda result: str(result.id))

    def fresh(self) -> list[Result]:
        """This run's results that are published."""
        renewed = self.renewed
        return [
            result
            for result in self._results.values()
            if result.id.experiment in renewed or self._is_shared(result.id)
        ]

    def kept(self) -> list[Result]:
        """The last run's results that are published again, for want of newer ones."""
        renewed = self.renewed
        return [
            result
            for stage_id, result in self.previous.items()
            if (self._is_shared(stage_id) and stage_id not in self._results)
            or (
                not self._is_shared(stage_id)
                and stage_id.experiment not in renewed
                and self._graph.still_wants(stage_id)
            )
        ]

    def _is_shared(self, stage_id: StageId) -> bool:
        return stage_id.experiment is None and stage_id in self.runs

    def _record_fault(self, stage_id: StageId, fault: str) -> None:
        self.record_failure(StageRun(id=stage_id, reused=False, reason=fault, error=fault))

    def _accept(self, step: Step, settled: Settled) -> None:
        result, run = settled
        self.runs[result.id] = run
        if FAILURES in result.files:
            failure = Failure.load(self._store, *result.files[FAILURES])
            run.error = self.failures[unit_of(result.id)] = failure.message
            if isinstance(step, Check):
                self._failed_checks.append((step, failure))
            return
        self._results[result.id] = result
        if isinstance(step, Mart):
            inputs = [table for name, table in sorted(self.tables.items()) if name in step.reads]
            [content] = result.files[step.name]
            self._described[result.id] = step.describe(self._store, content, inputs)

    def _withhold(self) -> None:
        results = self.published()
        for check, failure in self._failed_checks:
            withheld = withheld_by(check, failure, results)
            self.runs[id_of(check)].error = f"{failure.message}\n{withheld}"
            for unit in (*withheld.experiments, *map(unit_of, withheld.shared)):
                self.failures.setdefault(unit, f"it is withheld until {check.file} passes")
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
                inputs.setdefault(table, []).extend(self._results[stage].files[table.name])
            return inputs
        results, tables = self.published(), self.tables
        return {
            tables[name]: [content for each in results for content in each.files.get(name, ())]
            for name in step.reads
        }
