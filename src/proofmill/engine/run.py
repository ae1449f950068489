"""One run of a workspace, from its first manifest to its last.

- After Ctrl-C or SIGTERM, the run stops the programs that it started, keeps every reply that it has
  received, is marked `interrupted`, and exits with 130.
- After `kill -9`, the next command marks the run `interrupted`, and records what it may have spent.
  Only the requests that were in flight are sent again.
- A second run in the same workspace is told which run and process hold it, and exits with 2.
- On a full disk, sending stops and the last tables are kept.
- If a Parquet file is damaged, `sql` names it and refuses that table, and `history` warns and goes
  on without its rows. The next run makes it again from the cache.
- A damaged file of an older run would break its table's views, so `cache verify` moves it to
  `warehouse/damaged/`. Its rows are then missing from `history`.
- Moving a workspace makes nothing stale. The next `sql` or `run` points `proofmill.duckdb` at the
  new place.
- A cache or a warehouse in a newer format is refused and left untouched. Upgrade Proofmill to open
  it.

The tests cause each of these faults. They use a limit on file size in place of a full disk, and a
scripted server in place of an endpoint.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import TYPE_CHECKING

from proofmill.config.sweeps import section_of
from proofmill.engine.graph import Graph
from proofmill.engine.ledger import Ledger
from proofmill.engine.publishing.fresh_items import say_passed_periods, settle_periods
from proofmill.engine.publishing.input_gaps import lacks_a_file, problems_in
from proofmill.engine.publishing.stale_tables import stale_if_unpublished, stale_when_published
from proofmill.engine.publishing.unreadable import unreadable_cells
from proofmill.engine.tasks import Tasks
from proofmill.errors import Problem, UserError
from proofmill.extend.stage import models_of
from proofmill.extend.study import BREAKDOWN
from proofmill.stats.differences import Difference, regressions
from proofmill.stats.history import History
from proofmill.warehouse.manifest import Manifest, RunStatus, now
from proofmill.warehouse.notices import notices
from proofmill.warehouse.order import CellOrder
from proofmill.warehouse.query import Answer, Snapshot, current_names
from proofmill.warehouse.schema import literal
from proofmill.warehouse.tab import open_tab
from proofmill.workspace import CONFIG_NAME, Workspace, this_process

if TYPE_CHECKING:
    from proofmill.llm.costs.budget import Spending


@dataclass(frozen=True)
class Options:
    """What the caller asks of one run. None leaves it to the config."""

    only: Sequence[str] | None = ()
    """The experiments or studies to run. Empty: all of them. None: none."""
    train: Sequence[str] = ()
    force: bool = False
    offline: bool = False
    budget: float | None = None
    gate: bool | None = None


@dataclass
class Summary:
    """What a run has to tell its user."""

    manifest: Manifest
    headlines: dict[str, Answer] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    local_models: set[str] = field(default_factory=set)
    """The `local` of each model behind the headlines."""
    unpriced: list[str] = field(default_factory=list)
    estimated_usd: float = 0
    """The part of the cost that no server's count stands behind."""
    regressions: list[Difference] = field(default_factory=list)
    bad_input: bool = False

    @property
    def exit_status(self) -> int:
        if self.bad_input:
            return 2
        return 0 if self.manifest.status == "complete" and not self.regressions else 1


class Run:
    """One run: it reuses or computes every step, publishes the tables and sums them up."""

    def __init__(self, workspace: Workspace, graph: Graph, options: Options) -> None:
        self.workspace = workspace
        self.graph = graph
        self.options = options
        self.budget = budget_of(graph, options)
        self.ledger = Ledger(workspace, graph, force=options.force)
        self.manifest = workspace.store.new_manifest()
        self.manifest.holder = this_process()
        self.manifest.proofmill_version = version("proofmill")
        self.manifest.stale = stale_if_unpublished(workspace.store, self.manifest.run_id)
        self.summary = Summary(self.manifest, bad_input=bool(graph.faults))

    @contextmanager
    def recorded(self) -> Iterator[None]:
        """Show the run as running, and mark it if it ends without being published."""
        self.workspace.store.save_manifest(self.manifest)
        try:
            yield
        except BaseException as error:
            if self.manifest.finished_at is None:
                # If even this cannot be written, the next command marks the run.
                with suppress(OSError):
                    self._finish("failed" if isinstance(error, Exception) else "interrupted")
            raise

    async def bring_up_to_date(self, tasks: Tasks) -> None:
        # Imported here, so that a run with nothing to do loads neither Polars nor the cache.
        from proofmill.engine.engine import Engine
        from proofmill.llm.gateway import Gateway

        workspace, manifest = self.workspace, self.manifest
        with open_tab(workspace.store, manifest.run_id) as tab:

            def record(so_far: "Spending") -> None:
                at_most = so_far.cost_usd + so_far.on_the_wire_usd
                tab(so_far.requests_sent, so_far.cache_hits, at_most)

            gateway = Gateway(
                workspace.root,
                workspace.cache_dir,
                self.graph.config.models,
                workspace.reporter,
                budget=self.budget,
                offline=self.options.offline,
                record=record,
            )
            engine = Engine(workspace, self.graph, self.ledger, gateway, tasks)
            spending = gateway.spending
            try:
                async with gateway:
                    await engine.bring_up_to_date()
            finally:
                manifest.requests_sent = spending.requests_sent
                manifest.requests_missing = len(engine.unanswered)
                manifest.cache_hits = spending.cache_hits
                manifest.cost_usd = spending.cost_usd
        self.summary.unpriced = sorted(spending.unpriced)
        self.summary.estimated_usd = spending.estimated_usd
        self.summary.bad_input |= engine.bad_input

    def publish(self) -> None:
        summary, runs = self.summary, self.ledger.runs.values()
        errors = [*self.graph.faults.values(), *(run.error for run in runs if run.error)]
        summary.errors = list(dict.fromkeys(errors))  # One cause may fail many stages.
        tables = [table for table in self.ledger.tables.values() if not table.internal]
        catalog = self.workspace.store.save_catalog(tables)
        fresh = (each for each in self.ledger.fresh() if each.id.experiment)
        partial = any(run.missing for run in runs) or lacks_a_file(self.workspace.store, fresh)
        whole: RunStatus = "partial" if partial else "complete"
        store = self.workspace.store
        say_passed_periods(store, self.graph, self.ledger, offline=self.options.offline)
        self._finish("failed" if summary.errors else whole, catalog)
        settle_periods(store, self.graph, self.ledger)
        self._summarize()
        if self.graph.config.nightly.gate if self.options.gate is None else self.options.gate:
            self._look_for_regressions()

    def _finish(self, status: RunStatus, catalog: str | None = None) -> None:
        ending = {"status": status, "finished_at": now(), "stages": [*self.ledger.runs.values()]}
        finished = self.manifest.model_copy(update=ending)
        if catalog:
            finished.catalog, finished.results = catalog, self.ledger.published()
            finished.stale = list(
                stale_when_published(self.workspace.store, self.graph, self.ledger, finished.run_id)
            )
        self.workspace.store.save_manifest(finished)
        self.manifest = self.summary.manifest = finished

    def _summarize(self) -> None:
        snapshot, summary = self.workspace.snapshot(), self.summary
        # What failed or is withheld is an earlier run's, and must not pass for this one's.
        renewed = ", ".join(["null", *map(literal, sorted(self.ledger.renewed))])
        where = f"where experiment in ({renewed})"
        summary.problems = problems_in(self.workspace.store, self.ledger.fresh())
        summary.bad_input |= any(not problem.warning for problem in summary.problems)
        order = CellOrder(self.workspace.store, self.manifest)
        own = (each for study in self.graph.studies.values() for each in study.headlines)
        for title, sql in (*own, BREAKDOWN):
            if current_names(sql) & self.ledger.outdated_marts:
                continue
            try:
                answer = snapshot.query(f"select * from ({sql}) {where}")
            except UserError as error:
                self.workspace.reporter.warn(f"{title} cannot be shown: {error}")
            else:
                if answer.rows:
                    summary.headlines[title] = order.arranged(answer)
        self._look_for_unreadable_replies(snapshot, where)
        # What is stale from an earlier run was left out on purpose, or has an error of its own.
        stale = self.manifest.stale
        summary.warnings += notices(each for each in stale if each.run_id == self.manifest.run_id)
        stages = (each for each in self.graph.stages if each.id.experiment in self.ledger.renewed)
        models = (self.graph.config.models[name] for stage in stages for name in models_of(stage))
        summary.local_models = {model.local for model in models if model.local}

    def _look_for_unreadable_replies(self, snapshot: Snapshot, where: str) -> None:
        snapshot.tables |= self.graph.tables  # Replies as they were read are in internal tables.
        for study in self.graph.studies.values():
            if study.replies:
                try:
                    cells = unreadable_cells(snapshot, f"from ({study.replies}) {where}")
                    self.summary.warnings += cells
                except UserError as error:
                    self.workspace.reporter.warn(f"Unreadable replies cannot be counted: {error}")

    def _look_for_regressions(self) -> None:
        measures = {name: study.measures for name, study in self.graph.studies.items()}
        history = History(self.workspace.store, measures, self.ledger.renewed)
        try:
            if history.is_news(self.manifest):
                self.summary.regressions = regressions(history.changes(self.manifest))
        except UserError as error:
            # A gate that could not look must not pass for one that found nothing.
            self.summary.errors.append(f"The gate could not compare. {error}")
            self.summary.bad_input = True


def budget_of(graph: Graph, options: Options) -> float | None:
    budget = graph.config.nightly.budget if options.budget is None else options.budget
    if budget is None or options.offline:
        return None
    if not 0 <= budget < math.inf:
        raise UserError("--budget: give an amount in USD, such as 2.50.")
    for name in dict.fromkeys(name for stage in graph.stages for name in models_of(stage)):
        model = graph.config.models[name]
        if not (model.price or model.local or model.is_offline):
            raise UserError(
                f"{CONFIG_NAME}: models.{section_of(name, model)} has no price, so no budget can "
                "be kept. Add price = { input = …, output = … } in USD per million tokens; 0 if it "
                "is free."
            )
    return budget
