"""Works out a plan. It sends nothing and takes no lock.

A plan reads the sources, and stores the result for the next run to reuse. It may therefore install
and run Lean. It reports bad rows as a run does, and then exits with 2.

Equal requests count once, and those in a running batch are not counted. A request that depends on a
reply that is not cached yet, such as a verification or a judge's verdict, counts as *estimated*.

The cost is always an estimate. The input is estimated from its size. The output is taken to be the
mean of the model's earlier replies to that step, or else a fixed guess, within any token cap. The
plan says when it uses the guess.
"""

# Stages that come before any model are really run, and stored for the run to reuse. Stages that ask
# models get a dry run, into a scratch folder. Everything else is only listed.

from collections.abc import Sequence
from functools import cached_property

from pydantic import JsonValue

from proofmill.engine.engine import failure_message
from proofmill.engine.fingerprints.staleness import Step, Work, id_of
from proofmill.engine.graph import Graph
from proofmill.engine.plan import Plan, PlannedStage
from proofmill.engine.publishing.input_gaps import problems_in
from proofmill.engine.run import Options, budget_of
from proofmill.engine.scratch import ScratchRun, in_scratch
from proofmill.errors import UserError
from proofmill.extend.stage import AskStage, ComputeStage
from proofmill.llm.dry_run import DryRunAsker, UsualLength, UsualLengths
from proofmill.llm.tables import LLM_CALLS
from proofmill.training.tuning import TrainStage
from proofmill.warehouse.query import Snapshot
from proofmill.warehouse.sql.marts import Mart
from proofmill.workspace import Workspace

_USUAL_LENGTHS = """
    select
        method, asked_model, served_name, purpose, ceil(avg(output_tokens))::bigint,
        bool_or(
            output_tokens > 2 * try_cast(
                coalesce(params ->> 'max_completion_tokens', params ->> 'max_tokens') as bigint
            )
        )
    from llm_calls inner join models on asked_model = models.model
    where output_tokens is not null group by all
"""


def make_plan(workspace: Workspace, only: Sequence[str] = ()) -> Plan:
    return plan_of(workspace, Graph(workspace, only))


def plan_of(workspace: Workspace, graph: Graph) -> Plan:
    return in_scratch(workspace, graph, lambda run: _Planner(run).plan())


class _Planner:
    def __init__(self, run: ScratchRun) -> None:
        self._run = run
        self._workspace = run.workspace
        self._graph = graph = run.graph
        self._gateway = run.gateway
        self._ledger = run.ledger
        self._plan = Plan(errors=[*graph.faults.values()], budget_usd=graph.config.nightly.budget)
        self._counted = set(run.in_batches)
        self._unsettled_tables: set[str] = set()

    async def plan(self) -> Plan:
        stages, ledger = self._graph.stages, self._ledger
        try:
            budget_of(self._graph, Options())
        except UserError as error:
            self._plan.errors.append(str(error))
        await self._run.read_sources(stages)
        for stage in stages:
            planned = await self._assess(stage, dry_run=stage.id in self._run.leading_to_models)
            if not planned.reused and stage.id not in ledger.runs:
                self._unsettled_tables.update(table.name for table in stage.outputs)
                self._unsettled_tables.update(
                    [LLM_CALLS.name] if isinstance(stage, AskStage) else []
                )
            self._plan.stages.append(planned)
        internal = {table.name for stage in stages for table in stage.outputs if table.internal}
        for select in self._graph.selects:
            if waiting_for := [name for name in select.reads if name in self._unsettled_tables]:
                named = (f"input {name}" for name in waiting_for if name not in internal)
                planned = PlannedStage(
                    id_of(select), False, f"{next(named, 'an input')} may change"
                )
            else:
                planned = await self._assess(select, dry_run=False)
            if not planned.reused and isinstance(select, Mart):
                self._unsettled_tables.add(select.name)
            self._plan.stages.append(planned)
        failures = (run.error for run in ledger.runs.values() if run.error)
        self._plan.errors = list(dict.fromkeys([*self._plan.errors, *failures]))
        self._plan.problems = problems_in(self._workspace.store, ledger.fresh())
        return self._plan

    async def _assess(self, step: Step, *, dry_run: bool) -> PlannedStage:
        ledger, stage_id = self._ledger, id_of(step)
        if stage_id not in ledger.runs:
            if not ledger.is_ready(step):
                return PlannedStage(stage_id, False, "an input may change")
            if work := ledger.assess(step):
                planned = PlannedStage(stage_id, False, work.reason)
                if isinstance(step, TrainStage):
                    ledger.assume(work, {})
                elif dry_run and isinstance(step, AskStage | ComputeStage):
                    try:
                        await self._dry_run(step, work, planned)
                    except Exception as error:
                        self._plan.errors.append(failure_message(stage_id, error))
                return planned
        run = ledger.runs[stage_id]
        return PlannedStage(stage_id, run.reused, run.reason)

    async def _dry_run(
        self, stage: AskStage | ComputeStage, work: Work, planned: PlannedStage
    ) -> None:
        if isinstance(stage, ComputeStage):
            self._run.compute(stage, work)
            return
        self._plan.errors += (model.fault for model in work.models if model.fault)
        usual_lengths = self._usual_lengths.get(stage.id.method, {})
        asker = DryRunAsker(self._gateway, work.models, usual_lengths, self._stored_identities)
        await self._run.ask(stage, work, asker)
        self._count(asker, planned)
        if asker.errors:
            self._workspace.reporter.warn(
                f"{stage.id}: its count may be too low, since {asker.errors[0]}"
            )

    def _count(self, asker: DryRunAsker, planned: PlannedStage) -> None:
        unsent = [each for key, each in asker.unsent.items() if key not in self._counted]
        self._counted.update(asker.unsent)
        planned.requests = len(unsent)
        planned.estimated_requests = sum(each.estimated for each in unsent)
        planned.cache_hits = asker.cached
        models = self._graph.config.models
        to_send = [each for each in unsent if not models[each.model].is_offline]
        planned.cost_usd = sum(each.cost_usd for each in to_send)
        asked = {each.model for each in to_send}
        offline = {each.model for each in unsent} - asked
        self._plan.offline = sorted({*self._plan.offline, *offline})
        unpriced = {name for name in asked if not (models[name].price or models[name].local)}
        self._plan.unpriced = sorted({*self._plan.unpriced, *unpriced})
        guessed = {each.model for each in to_send if each.guessed and each.cost_usd}
        self._plan.guessed = sorted({*self._plan.guessed, *guessed})
        for each in unsent:
            if each.stored_under:
                counts = self._plan.same_as.setdefault(each.model, {})
                counts[each.stored_under] = counts.get(each.stored_under, 0) + 1

    @cached_property
    def _stored_identities(self) -> list[JsonValue]:
        try:
            return self._gateway.cache.identities()
        except UserError:
            return []  # They only serve a hint. Looking up a reply reports any real damage.

    @cached_property
    def _usual_lengths(self) -> dict[str | None, UsualLengths]:
        snapshot = Snapshot(self._workspace.store)
        try:
            rows = snapshot.query(_USUAL_LENGTHS).rows
        except UserError:
            return {}  # There is no run yet, or a file is damaged: the guesses are only coarser.
        by_method: dict[str | None, dict[tuple[str, str], UsualLength]] = {}
        for method, name, served_name, purpose, tokens, over_cap in rows:
            model = self._graph.config.models.get(name)
            if model and served_name == (model.model or model.local):
                usual = UsualLength(tokens, bool(over_cap))
                by_method.setdefault(method, {})[name, purpose] = usual
        return dict(by_method)
