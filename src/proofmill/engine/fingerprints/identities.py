"""Which model a name stands for in each stage of one run."""

from dataclasses import replace

from proofmill.engine.fingerprints.fingerprint import Ingredients
from proofmill.engine.fingerprints.periods import Periods
from proofmill.engine.graph import Graph
from proofmill.llm.identity import ResolvedModel, resolve
from proofmill.training.tuning import REPORT_FILE, folder_of, tuned_model
from proofmill.warehouse.manifest import StageId
from proofmill.workspace import Workspace


class Identities:
    def __init__(self, workspace: Workspace, graph: Graph, periods: Periods) -> None:
        self._workspace = workspace
        self._graph = graph
        self._periods = periods
        self._resolved: dict[str, ResolvedModel] = {}
        self._tuned: dict[str, ResolvedModel] = {}

    def of(self, name: str, stage: StageId) -> ResolvedModel:
        """A tuned model's name stands for its base in the stage that trains it."""
        settings, workspace = self._graph.config.models[name], self._workspace
        if name not in self._resolved:
            self._resolved[name] = resolve(
                name, settings, workspace.root, workspace.cache_dir, None
            )
        trained = name in self._tuned and stage != self._graph.trainings[name].id
        model = self._tuned[name] if trained else self._resolved[name]
        return replace(model, period=self._periods.of(stage, settings.refresh))

    def add_tuned(self, base: ResolvedModel, training: Ingredients) -> ResolvedModel:
        """From now on, the name stands for what this training makes of `base`."""
        self._tuned[base.name] = tuned_model(base, training, self._workspace.cache_dir)
        return self._tuned[base.name]

    def has_weights(self, tuned: str) -> bool:
        return (folder_of(self._tuned[tuned]) / REPORT_FILE).exists()
