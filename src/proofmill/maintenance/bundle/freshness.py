"""Checks that the last run's tables come from the workspace as it is now."""

from collections.abc import Iterator

from proofmill.engine.fingerprints.fingerprint import Ingredients, what_changed
from proofmill.engine.fingerprints.staleness import Step, id_of
from proofmill.engine.graph import Graph, Stage
from proofmill.errors import UserError
from proofmill.extend.stage import models_of
from proofmill.llm.identity import resolve
from proofmill.training.tuning import TrainStage
from proofmill.warehouse.manifest import Manifest
from proofmill.workspace import Workspace


def check_unchanged(workspace: Workspace, graph: Graph, run: Manifest) -> None:
    """Refuse a workspace that changed since `run`. A new refresh period is no change."""
    if change := next(_changes(workspace, graph, run), None):
        raise UserError(
            f"The workspace has changed since run {run.run_id} ({change}), so a bundle would not "
            "give its tables. Run `proofmill run` first."
        )


def _changes(workspace: Workspace, graph: Graph, run: Manifest) -> Iterator[str]:
    results = {each.id: each for each in run.results}
    steps: list[Step] = [*graph.stages, *graph.selects]
    for step in steps:
        result = results.pop(id_of(step), None)
        if not (record := result and workspace.store.stage_record(result.fingerprint)):
            yield f"{id_of(step)} has no result"
            continue
        now = _ingredients(workspace, graph, step)
        before = {
            name: value
            for name, value in record.ingredients.items()
            if name in now or not name.startswith(("input ", "model "))
        }
        if change := what_changed(before, now, {}):
            yield f"{id_of(step)}: {change}"
    yield from (f"{stage} was removed" for stage in results)


def _ingredients(workspace: Workspace, graph: Graph, step: Step) -> Ingredients:
    """Input tables, tuned models and models with `refresh` are left to the bundle's trial."""
    if not isinstance(step, Stage):
        return graph.fingerprinter.of_select(step, {})
    if isinstance(step, TrainStage):
        found = graph.fingerprinter.of_training(step, {}, None)
        return {name: value for name, value in found.items() if not name.startswith("model ")}
    models = [
        resolve(name, settings, workspace.root, workspace.cache_dir, None)
        for name in models_of(step)
        if (settings := graph.config.models[name]).refresh == "never"
        and name not in graph.config.finetunes
    ]
    return graph.fingerprinter.of_stage(step, {}, models)
