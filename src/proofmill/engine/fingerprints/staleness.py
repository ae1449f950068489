"""Whether a step's stored result still holds, and if not, why."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from proofmill.engine.fingerprints.fingerprint import Ingredients, Inputs, what_changed
from proofmill.engine.fingerprints.identities import Identities
from proofmill.engine.fingerprints.periods import Periods
from proofmill.engine.graph import Graph, Stage
from proofmill.extend.job import Produced
from proofmill.extend.stage import AskStage, ComputeStage, models_of
from proofmill.files import digest
from proofmill.llm.identity import ResolvedModel
from proofmill.training.tuning import TrainStage, starting_point
from proofmill.warehouse.manifest import Result, StageId, StageRecord, StageRun
from proofmill.warehouse.sql.marts import Mart
from proofmill.warehouse.sql.selects import Select
from proofmill.workspace import Workspace

Step = Stage | Select


def id_of(step: Step) -> StageId:
    if isinstance(step, Stage):
        return step.id
    return StageId(stage=f"{'mart' if isinstance(step, Mart) else 'check'}.{step.name}")


def _internal_inputs(step: Step, inputs: Inputs, before: Ingredients) -> dict[str, str]:
    """Labels for the inputs that users cannot query, and whose names would tell them nothing."""
    # Of an input that is gone, only the name is left to go by.
    names = [name for name in before if name.startswith("input _")]
    names += (f"input {table.name}" for table in inputs if table.internal)
    labels = dict.fromkeys(names, "input from an earlier stage")
    for source, table in step.inputs if isinstance(step, Stage) else ():
        if table.internal:
            labels[f"input {table.name}"] = f"input from {source.stage}"
    return labels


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


class Settled(NamedTuple):
    """A step's result, and how this run came by it."""

    result: Result
    run: StageRun


class Staleness:
    """Finds a step's stored result by its fingerprint, and stores new ones."""

    def __init__(
        self,
        workspace: Workspace,
        graph: Graph,
        periods: Periods,
        previous: Mapping[StageId, Result],
        *,
        force: bool,
    ) -> None:
        self._store = workspace.store
        self._periods = periods
        self._previous = previous
        self._force = force
        self._identities = Identities(workspace, graph, periods)
        self._fingerprinter = graph.fingerprinter
        self._made: dict[str, Settled] = {}

    def assess(self, step: Step, inputs: Inputs) -> Work | Settled:
        stage_id = id_of(step)
        models, ingredients = self._ingredients(step, inputs)
        fingerprint = digest([stage_id.model_dump(), ingredients])[:32]
        if made := self._made.get(fingerprint):  # In this run, before a check failed.
            return made

        previous = self._previous.get(stage_id)
        record = self._store.stage_record(fingerprint)
        if record is None:
            before = previous and self._store.stage_record(previous.fingerprint)
            reason = "no earlier result"
            if before:
                labels = _internal_inputs(step, inputs, before.ingredients)
                reason = what_changed(before.ingredients, ingredients, labels)
        elif record.result.missing:
            reason = f"partial last time: {record.result.missing:,} missing"
        elif not self._is_sound(step, record.result):
            reason = "its stored output is missing or damaged"
        elif self._force:
            reason = "forced"
        elif self._periods.release(stage_id):
            return self.assess(step, inputs)  # It is complete for a period that may have passed.
        else:
            same = previous is not None and previous.fingerprint == fingerprint
            reason = "nothing changed" if same else "an earlier run stored this result"
            return Settled(record.result, StageRun(id=stage_id, reused=True, reason=reason))
        return Work(step, stage_id, inputs, models, ingredients, fingerprint, reason)

    def record(self, work: Work, produced: Produced, seconds: float) -> Settled:
        """Store what `work` gave under its fingerprint."""
        if isinstance(work.step, AskStage | ComputeStage) and not produced.pieces:
            self._fingerprinter.check_unchanged(work.step)  # Each piece has been checked.
        last_try = self._store.stage_record(work.fingerprint)
        files, missing, pieces, pieces_reused = produced
        result = Result(id=work.id, fingerprint=work.fingerprint, files=files, missing=missing)
        self._store.save_stage_record(
            StageRecord(result=result, ingredients=work.ingredients, pieces=[*pieces])
        )
        if not missing:
            self._periods.release(work.id)
        elif last_try and missing >= last_try.result.missing:
            self._periods.give_up(work.id)
        run = StageRun(
            id=work.id, reused=False, reason=work.reason, seconds=seconds, missing=missing
        )
        if pieces:
            run.pieces, run.pieces_reused = len(pieces), pieces_reused
        self._made[work.fingerprint] = Settled(result, run)
        return self._made[work.fingerprint]

    def _ingredients(self, step: Step, inputs: Inputs) -> tuple[list[ResolvedModel], Ingredients]:
        if not isinstance(step, Stage):
            return [], self._fingerprinter.of_select(step, inputs)
        if not isinstance(step, TrainStage):
            models = [self._identities.of(name, step.id) for name in dict.fromkeys(models_of(step))]
            return models, self._fingerprinter.of_stage(step, inputs, models)
        base = self._identities.of(step.model, step.id)
        ingredients = self._fingerprinter.of_training(step, inputs, starting_point(base))
        return [self._identities.add_tuned(base, ingredients)], ingredients

    def _is_sound(self, step: Step, result: Result) -> bool:
        return self._store.is_sound(result.files) and (
            not isinstance(step, TrainStage) or self._identities.has_weights(step.model)
        )
