"""Everything that the config asks for: the stages of each experiment, then marts and checks."""

from collections.abc import Iterable, Sequence
from typing import Any

from proofmill.config.loading import load_config
from proofmill.engine.fingerprints.fingerprint import Fingerprinter
from proofmill.engine.fingerprints.item_periods import ItemPeriods
from proofmill.engine.model_list import model_list
from proofmill.engine.sql_files import SqlFiles
from proofmill.errors import UserError, suggest
from proofmill.extend.registry import installed_studies, prompt_library
from proofmill.extend.stage import AskStage, BaseStage, ComputeStage, models_of
from proofmill.extend.study import Blueprint
from proofmill.extend.tables import CORE_TABLES
from proofmill.extend.training_set import TRAINING_LOSS, TRAINING_OUTPUTS
from proofmill.reading.text import encoding_warnings
from proofmill.training.tuning import TrainStage, Tuning, declare
from proofmill.warehouse.manifest import StageId
from proofmill.workspace import CONFIG_NAME, Workspace

Stage = AskStage | ComputeStage | TrainStage


class Graph:
    """The stages, marts and checks that a workspace's config asks for, each after its inputs."""

    def __init__(
        self,
        workspace: Workspace,
        only: Sequence[str] | None = (),
        train: Sequence[str] = (),
        *,
        keep_going: bool = False,
        offline: bool = False,
    ) -> None:
        """`only` narrows the experiments. With None, just shared stages and marts are left.

        A tuned model's stages are included if a stage asks it, or if `train` names it.
        If every experiment is at fault, that is an error, unless `keep_going` is set.
        With `offline`, no source is downloaded, and fresh items are the last that were asked.
        """
        self._root, self._offline = workspace.root, offline
        installed = installed_studies()
        self.config = load_config(workspace.config_file, installed)
        self.studies = {name: installed[name] for name in self.config.study_of.values()}
        self.selected = [] if only is None else self._select(only)
        fresh = {
            name: how_often(self.config.experiments[name])
            for name in self.selected
            if (how_often := self.studies[self.config.study_of[name]].fresh)
        }
        self.item_periods = ItemPeriods(workspace.cache_dir, fresh, offline=offline)
        declared = [table for study in self.studies.values() for table in study.tables]
        declared += (*TRAINING_OUTPUTS, TRAINING_LOSS) if self.config.finetunes else ()
        models = model_list(self.config)
        self.tables = {table.name: table for table in (*CORE_TABLES, *models.outputs, *declared)}
        self.fingerprinter = Fingerprinter()
        self.stages: list[Stage] = [self._checked(models)]
        for each in self.studies.values():
            if each.shared_stages:
                self.stages += map(self._checked, each.shared_stages(workspace.store.folder))
        self.faults: dict[str, str] = {}
        """Experiments whose stages could not be declared, and SQL files that cannot be run."""
        self.trainings: dict[str, TrainStage] = {}

        self._library = prompt_library(workspace.root, installed.data.values())
        used = [each.prompt for each in self.config.methods.values() if each.prompt]
        if self._library.strays(used):  # Only then is it worth loading the other studies.
            for message in prompt_library(workspace.root).strays(used):
                workspace.reporter.warn(message)
        shared = (CONFIG_NAME, "prompts/*.txt", "sql/*.sql", "sql/checks/*.sql")
        for warning in encoding_warnings(workspace.root, *shared):
            workspace.reporter.warn(str(warning))
        self._add_trainings(train)
        for name in self.selected:
            study = self.config.study_of[name]
            try:
                stages = self._declare(name)
                asked = (model for stage in stages for model in models_of(stage))
                self._add_trainings(model for model in asked if model in self.config.finetunes)
                self.stages += stages
            except UserError as error:
                self.faults[name] = f"[{study}.{name}]: {error}"
        if self.faults and len(self.faults) == len(self.selected) and not keep_going:
            raise UserError("\n".join(self.faults.values()))
        sql = SqlFiles(workspace.root, self.studies, self.tables)
        self.selects = sql.selects
        self.faults |= sql.faults

    def needs(self, stage: Stage) -> list[StageId]:
        """The stages whose results `stage` cannot do without."""
        tuned = (self.trainings[name].id for name in models_of(stage) if name in self.trainings)
        return [*(output.stage for output in stage.inputs), *tuned]

    def tuning(self, name: str) -> Tuning:
        finetunes = self.config.finetunes
        if name not in finetunes:
            raise UserError(f"{CONFIG_NAME} has no [finetune.{name}]. {suggest(name, finetunes)}")
        blueprint = self._blueprint(finetunes[name].experiment)
        return declare(name, finetunes[name], self.studies[blueprint.study], blueprint)

    def still_wants(self, stage: StageId) -> bool:
        """Whether a stage of an earlier run belongs to a cell that the config still has."""
        if stage.family == "finetune":
            return stage.model in self.config.finetunes
        experiment = self.config.experiments.get(stage.experiment or "")
        study = self.config.study_of.get(stage.experiment or "", "")
        if experiment is None or stage.family != study:
            return False
        if self.studies[study].fault:
            return True  # Its default methods are unknown.
        models, methods = (None, *experiment.models), (None, *experiment.methods)
        return stage.model in models and stage.method in methods

    def _declare(self, experiment: str) -> list[Stage]:
        """A study may be another package's, whose mistakes must not stop the other experiments."""
        blueprint = self._blueprint(experiment)
        study = self.studies[blueprint.study]
        try:
            return [self._checked(stage) for stage in study.stages(blueprint)]
        except (UserError, OSError):
            raise
        except Exception as error:
            raise UserError(f"the study could not declare its stages: {error!r}") from error

    def _checked(self, stage: BaseStage) -> Stage:
        if not isinstance(stage, AskStage | ComputeStage):
            raise UserError(f"a study's stages are AskStage or ComputeStage, not {stage!r}.")
        if unknown := [table.name for table in stage.outputs if table.name not in self.tables]:
            raise UserError(f"{stage.id}: {unknown[0]} is not among the study's tables.")
        for name in models_of(stage):
            if self.config.models[name].replies:
                raise UserError(f"{stage.id}: '{name}' is a file of replies, and cannot be asked.")
        self.fingerprinter.declare(stage)
        return stage

    def _add_trainings(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.trainings:
                tuning = self.tuning(name)
                self.stages += self._checked(tuning.examples), tuning.train
                self.trainings[name] = tuning.train

    def _blueprint(self, name: str) -> Blueprint[Any]:
        config, study = self.config, self.config.study_of[name]
        tuned = [
            model
            for model, finetune in config.finetunes.items()
            if config.study_of[finetune.experiment] == study
        ]
        settings, library = config.experiments[name], self._library
        return Blueprint(
            study,
            name,
            settings,
            self._root,
            library,
            tuned,
            config.models,
            config.methods,
            offline=self._offline,
            period=self.item_periods.periods.get(name),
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
