"""Finds the requests that lack a reply, and that wait for no other."""

from dataclasses import dataclass, field

from proofmill.engine.engine import failure_message
from proofmill.engine.graph import Graph
from proofmill.engine.scratch import ScratchRun, in_scratch
from proofmill.extend.stage import AskStage, ComputeStage
from proofmill.llm.missing import CollectingAsker
from proofmill.llm.request import Request
from proofmill.workspace import Workspace


@dataclass
class Missing:
    """What a workspace could ask now."""

    requests: dict[str, Request] = field(default_factory=dict)
    """By cache key. Those to local models, and those in running batches, are left to the run."""
    errors: list[str] = field(default_factory=list)
    """Why the requests of some stages are not known."""
    keys: dict[str | None, set[str]] = field(default_factory=dict)
    """The keys that each experiment lacks."""


def find_missing(workspace: Workspace, graph: Graph) -> Missing:
    """Run the stale stages on the cache alone, as if every request that it lacks had failed."""
    return in_scratch(workspace, graph, _collect)


async def _collect(run: ScratchRun) -> Missing:
    ledger, errors = run.ledger, []
    found: dict[str, Request] = {}
    keys: dict[str | None, set[str]] = {}
    stages = [stage for stage in run.graph.stages if stage.id in run.leading_to_models]
    await run.read_sources(stages)
    for stage in stages:
        unsettled = stage.id not in ledger.runs and ledger.is_ready(stage)
        if not (unsettled and (work := ledger.assess(stage))):
            continue
        try:
            if isinstance(stage, ComputeStage):
                run.compute(stage, work)
            elif isinstance(stage, AskStage):
                asker = CollectingAsker(run.gateway, work.models)
                await run.ask(stage, work, asker)
                found |= asker.missing
                keys.setdefault(stage.id.experiment, set()).update(asker.missing)
        except Exception as error:
            errors.append(failure_message(stage.id, error))
    requests = {
        key: request
        for key, request in found.items()
        if not (request.model.settings.local or key in run.in_batches)
    }
    failures = (each.error for each in ledger.runs.values() if each.error)
    return Missing(requests, list(dict.fromkeys([*failures, *errors])), keys)
