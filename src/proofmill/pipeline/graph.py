"""Everything that the config asks for: the stages of each experiment, then the marts."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

from pydantic import JsonValue

from proofmill.config.loading import load_config
from proofmill.errors import UserError, suggest
from proofmill.llm.tables import MODELS
from proofmill.pipeline.stage import Stage
from proofmill.pipeline.study import SQL, Blueprint, installed_studies, prompt_library
from proofmill.pipeline.tables import CORE_TABLES
from proofmill.pipeline.workspace import CONFIG_NAME, Workspace
from proofmill.warehouse.manifest import StageId
from proofmill.warehouse.marts import Mart, load_marts


class Graph:
    def __init__(self, workspace: Workspace, only: Sequence[str] | None = ()) -> None:
        """`only` narrows the experiments. With None, just shared stages and marts are left."""
        installed = installed_studies()
        self.config = load_config(workspace.config_file, installed)
        self.studies = {name: installed[name] for name in self.config.study_of.values()}
        self.selected = [] if only is None else self._select(only)
        declared = [table for study in self.studies.values() for table in study.tables]
        self.tables = {table.name: table for table in (*CORE_TABLES, *declared)}
        self.marts = self._marts()
        self.stages = [self._model_list()]
        for each in self.studies.values():
            self.stages += each.shared_stages(workspace.store.folder) if each.shared_stages else ()
        self.faults: dict[str, str] = {}
        """Experiments whose stages could not be declared, such as for a missing source."""

        library = prompt_library(workspace.root)
        for message in library.strays():
            workspace.reporter.warn(message)
        for name in self.selected:
            study, settings = self.config.study_of[name], self.config.experiments[name]
            blueprint = Blueprint(study, name, settings, workspace.root, library)
            try:
                self.stages += list(self.studies[study].stages(blueprint))
            except UserError as error:
                self.faults[name] = f"[{study}.{name}]: {error}"
        if self.faults and len(self.faults) == len(self.selected):
            raise UserError("\n".join(self.faults.values()))

    def still_wants(self, stage: StageId) -> bool:
        """Whether a stage of an earlier run belongs to a cell that the config still has."""
        experiment = self.config.experiments.get(stage.experiment or "")
        return (
            experiment is not None
            and stage.stage.startswith(f"{self.config.study_of[stage.experiment or '']}.")
            and stage.model in (None, *experiment.models)
            and stage.method in (None, *experiment.methods)
        )

    def _select(self, only: Sequence[str]) -> list[str]:
        study_of = self.config.study_of
        if not study_of:
            raise UserError(f"{CONFIG_NAME}: there is no experiment. Add one, such as [logic.aac].")
        names = [*study_of, *study_of.values()]
        for name in only:
            if name not in names:
                raise UserError(
                    f"--only: no experiment or study is '{name}'. {suggest(name, names)}"
                )
        return [
            name
            for name, study in study_of.items()
            if not only or name in only or (study in only and study not in study_of)
        ]

    def _model_list(self) -> Stage:
        rows: list[JsonValue] = [
            {
                "model": name,
                "served_name": model.model or model.local,
                "base_url": model.base_url,
                "input_price": model.price.input if model.price else None,
                "output_price": model.price.output if model.price else None,
            }
            for name, model in self.config.models.items()
        ]
        function = "proofmill.pipeline.model_list:list_models"
        return Stage(StageId(stage="models"), function, [MODELS], settings={"models": rows})

    def _marts(self) -> list[Mart]:
        folders = [SQL / "core", *(each.marts for each in self.studies.values() if each.marts)]
        paths = [path for folder in folders for path in sorted(folder.glob("*.sql"))]
        shown = {path: f"sql/{path.parent.name}/{path.name}" for path in paths}
        marts = {mart.name: mart for mart in load_marts(shown, sorted(SQL.glob("macros/*.sql")))}
        known = [*self.tables, *marts]
        for mart in marts.values():
            for name in mart.reads:
                if name not in known:
                    raise UserError(
                        f"{mart.file}: there is no table '{name}'. {suggest(name, known)}"
                    )
        try:
            order = TopologicalSorter({name: mart.reads for name, mart in marts.items()})
            return [marts[name] for name in order.static_order() if name in marts]
        except CycleError as error:
            circle = " → ".join(marts[name].file for name in error.args[1])
            raise UserError(f"{circle}: these marts read each other; break the circle.") from None
