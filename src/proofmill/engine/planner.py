"""Works out a plan. It sends nothing and takes no lock.

Stages that come before any model are really run, and stored for the run to reuse. Stages that ask
models get a dry run, into a scratch folder. Everything else is only listed.
"""

import asyncio
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import JsonValue

from proofmill.engine.engine import Engine, directly, failure_message
from proofmill.engine.fingerprints.staleness import Step, Work, id_of
from proofmill.engine.graph import Graph, Stage
from proofmill.engine.ledger import Ledger
from proofmill.engine.plan import Plan, PlannedStage
from proofmill.engine.publishing.input_gaps import problems_in
from proofmill.engine.run import Options, budget_of
from proofmill.errors import UserError
from proofmill.extend.job import Job, compute
from proofmill.extend.stage import AskStage, ComputeStage
from proofmill.llm.batch.journal import Journal
from proofmill.llm.dry_run import DryRunAsker, UsualLength, UsualLengths
from proofmill.llm.gateway import Gateway
from proofmill.llm.prompts import Prompts
from proofmill.llm.tables import LLM_CALLS
from proofmill.training.tuning import TrainStage
from proofmill.warehouse.manifest import StageId
from proofmill.warehouse.query import Snapshot
from proofmill.warehouse.sql.marts import Mart
from proofmill.warehouse.store import Store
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
    graph = Graph(workspace, only)
    workspace.store.prepare()

    async def plan(scratch: Store) -> Plan:
        async with Gateway(
            workspace.root, workspace.cache_dir, graph.config.models, workspace.reporter
        ) as gateway:
            return await _Planner(workspace, graph, gateway, scratch).plan()

    with TemporaryDirectory(prefix="proofmill-plan-") as folder:
        return asyncio.run(plan(Store(Path(folder))))


class _Planner:
    def __init__(self, workspace: Workspace, graph: Graph, gateway: Gateway, scratch: Store):
        self._workspace = workspace
        self._graph = graph
        self._gateway = gateway
        self._scratch = scratch
        self._ledger = Ledger(workspace, graph, planning=True)
        self._plan = Plan(errors=[*graph.faults.values()], budget_usd=graph.config.nightly.budget)
        # A running batch is paid for already, and the next run only collects it.
        orders = Journal(workspace.cache_dir).orders()
        self._counted = {key for order in orders for key in order.requests}
        self._unsettled_tables: set[str] = set()

    async def plan(self) -> Plan:
        stages, ledger = self._graph.stages, self._ledger
        try:
            budget_of(self._graph, Options())
        except UserError as error:
            self._plan.errors.append(str(error))
        engine = Engine(self._workspace, self._graph, ledger, self._gateway)
        await engine.run_stages(_before_any_model(stages), directly)
        leading_to_models = _leading_to_models(stages)
        for stage in stages:
            planned = await self._assess(stage, dry_run=stage.id in leading_to_models)
            if not planned.reused and stage.id not in ledger.runs:
                self._unsettled_tables.update(table.name for table in stage.outputs)
                self._unsettled_tables.update(
                    [LLM_CALLS.name] if isinstance(stage, AskStage) else []
                )
            self._plan.stages.append(planned)
        for select in self._graph.selects:
            if waiting_for := [name for name in select.reads if name in self._unsettled_tables]:
                planned = PlannedStage(id_of(select), False, f"input {waiting_for[0]} may change")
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
        inputs = {
            table: [self._path(table.name, content) for content in contents]
            for table, contents in work.inputs.items()
        }
        folder, prompts = self._scratch.folder, Prompts(stage.prompts)
        job = Job(stage.id, folder, inputs, stage.outputs, stage.files, prompts)
        if isinstance(stage, ComputeStage):
            self._ledger.assume(work, compute(stage.function, job).files)
            return
        self._plan.errors += (model.fault for model in work.models if model.fault)
        usual_lengths = self._usual_lengths.get(stage.id.method, {})
        asker = DryRunAsker(self._gateway, work.models, usual_lengths, self._stored_identities)
        tables = await stage.function(job, asker)
        self._ledger.assume(work, job.store(tables).files)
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
        planned.cost_usd = sum(each.cost_usd for each in unsent)
        planned.cache_hits = asker.cached
        models = self._graph.config.models
        asked = {each.model for each in unsent}
        unpriced = {name for name in asked if not (models[name].price or models[name].local)}
        self._plan.unpriced = sorted({*self._plan.unpriced, *unpriced})
        guessed = {each.model for each in unsent if each.guessed and each.cost_usd}
        self._plan.guessed = sorted({*self._plan.guessed, *guessed})
        for each in unsent:
            if each.stored_under:
                counts = self._plan.same_as.setdefault(each.model, {})
                counts[each.stored_under] = counts.get(each.stored_under, 0) + 1

    def _path(self, table: str, content: str) -> Path:
        scratch = self._scratch.path(table, content)
        return scratch if scratch.exists() else self._workspace.store.path(table, content)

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


def _before_any_model(stages: Sequence[Stage]) -> list[Stage]:
    found: dict[StageId, Stage] = {}
    for stage in stages:
        if isinstance(stage, ComputeStage) and all(each.stage in found for each in stage.inputs):
            found[stage.id] = stage
    return list(found.values())


def _leading_to_models(stages: Sequence[Stage]) -> set[StageId]:
    found = {stage.id for stage in stages if isinstance(stage, AskStage)}
    for stage in reversed(stages):
        if stage.id in found:
            found.update(output.stage for output in stage.inputs)
    return found
