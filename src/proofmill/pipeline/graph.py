"""Everything that the config asks for: the stages of each experiment, then marts and checks."""

from collections.abc import Sequence

from pydantic import JsonValue

from proofmill.config.loading import load_config
from proofmill.errors import UserError, suggest
from proofmill.llm.tables import MODELS
from proofmill.pipeline.sql_files import SqlFiles
from proofmill.pipeline.stage import Stage
from proofmill.pipeline.study import Blueprint, installed_studies, prompt_library
from proofmill.pipeline.tables import CORE_TABLES
from proofmill.pipeline.workspace import CONFIG_NAME, Workspace
from proofmill.warehouse.manifest import StageId


class Graph:
    def __init__(self, workspace: Workspace, only: Sequence[str] | None = ()) -> None:
        """`only` narrows the experiments. With None, just shared stages and marts are left."""
        installed = installed_studies()
        self.config = load_config(workspace.config_file, installed)
        self.studies = {name: installed[name] for name in self.config.study_of.values()}
        self.selected = [] if only is None else self._select(only)
        declared = [table for study in self.studies.values() for table in study.tables]
        self.tables = {table.name: table for table in (*CORE_TABLES, *declared)}
        self.stages = [self._model_list()]
        for each in self.studies.values():
            self.stages += each.shared_stages(workspace.store.folder) if each.shared_stages else ()
        self.faults: dict[str, str] = {}
        """Experiments whose stages could not be declared, and SQL files that cannot be run."""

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
        sql = SqlFiles(workspace.root, self.studies.values(), self.tables)
        self.selects = sql.selects
        self.faults |= sql.faults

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
