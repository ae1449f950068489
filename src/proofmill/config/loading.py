"""Loads `proofmill.toml`, and checks that the names in its tables refer to each other."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from proofmill.config.document import ConfigDocument
from proofmill.config.finetune import Finetune
from proofmill.config.methods import CustomMethod
from proofmill.config.settings import Experiment, Model, Nightly
from proofmill.errors import suggest

OWN_SECTIONS = ("models", "methods", "finetune")


class StudySection(Protocol):
    """What the config needs to know of a study."""

    @property
    def settings(self) -> type[Experiment]: ...

    def method_faults(
        self, names: Sequence[str], custom: Mapping[str, CustomMethod]
    ) -> Iterator[str]: ...

    @property
    def training_formats(self) -> Sequence[str]: ...

    @property
    def fault(self) -> str | None: ...


@dataclass(frozen=True)
class Config:
    """The validated contents of `proofmill.toml`."""

    nightly: Nightly
    models: dict[str, Model]
    """Tuned models too, each with its base's settings."""
    finetunes: dict[str, Finetune]
    methods: dict[str, CustomMethod]
    experiments: dict[str, Experiment]
    study_of: dict[str, str]
    """The name of each experiment's study."""


def load_config(path: Path, studies: Mapping[str, StudySection]) -> Config:
    """Read the file at `path`, in which each of `studies` may have a section."""
    document = ConfigDocument(path)
    sections = [*OWN_SECTIONS, *studies]
    top = {key: value for key, value in document.data.items() if key not in sections}
    for key, value in top.items():
        if key not in Nightly.model_fields:
            kind = "section" if isinstance(value, dict) else "key"
            mend = suggest(key, [*sections, *Nightly.model_fields])
            document.fail([key], f"unknown {kind}. {mend}")

    models = dict(document.entries("models", Model))
    _check_routes(document, models)
    finetunes = dict(document.entries("finetune", Finetune))
    models |= {name: _tuned(document, name, each, models) for name, each in finetunes.items()}
    methods = dict(document.entries("methods", CustomMethod))
    for name in methods:
        if "+" in name:
            document.fail(["methods", name], "a + begins a modifier, so leave it out of the name.")
    config = Config(document.validate([], top, Nightly), models, finetunes, methods, {}, {})
    for study in filter(document.data.__contains__, studies):
        section = studies[study]
        for name, experiment in document.entries(study, section.settings):
            if other := config.study_of.get(name):
                document.fail([study, name], f"[{other}.{name}] has the same name; rename one.")
            for key, model in experiment.model_references():
                if model not in models:
                    mend = suggest(model, models) if models else f"Add [models.{model}]."
                    document.fail([study, name, key], f"unknown model '{model}'. {mend}")
            for fault in section.method_faults(experiment.methods, methods):
                document.fail([study, name, "methods"], fault)
            config.experiments[name] = experiment
            config.study_of[name] = study
    _check_training_data(document, config, studies)
    return config


def _check_training_data(
    document: ConfigDocument, config: Config, studies: Mapping[str, StudySection]
) -> None:
    """Each `[finetune.NAME]` must name an experiment that has training data in its format."""
    for name, finetune in config.finetunes.items():
        if finetune.experiment not in config.study_of:
            mend = suggest(finetune.experiment, config.study_of)
            message = f"unknown experiment '{finetune.experiment}'. {mend}"
            document.fail(["finetune", name, "experiment"], message)
        study = config.study_of[finetune.experiment]
        if not (formats := studies[study].training_formats):
            message = f"the {study} study has no training data. Name another experiment."
            document.fail(["finetune", name, "experiment"], studies[study].fault or message)
        if finetune.format not in formats:
            message = f"unknown format '{finetune.format}'. {suggest(finetune.format, formats)}"
            document.fail(["finetune", name, "format"], message)


def _check_routes(document: ConfigDocument, models: Mapping[str, Model]) -> None:
    """Refuse two models that differ only in their headers or query.

    These are no part of a cache key, yet a gateway may pick the model by them.
    """
    first: dict[tuple[str, str | None], str] = {}
    for name, model in models.items():
        if model.base_url and not model.cache_as:
            other = first.setdefault((model.base_url, model.model), name)
            if (model.headers, model.query) != (models[other].headers, models[other].query):
                message = (
                    f"only its headers or query differ from those of [models.{other}], so the two "
                    "would share replies. Give it a `cache_as` of its own."
                )
                document.fail(["models", name], message)


def _tuned(
    document: ConfigDocument, name: str, finetune: Finetune, models: dict[str, Model]
) -> Model:
    """The settings of a tuned model: those of its base, with its own `params`."""
    key = ["finetune", name]
    if name in models:
        document.fail(key, f"[models.{name}] has the same name; rename one.")
    local = [each for each, model in models.items() if model.local]
    if finetune.base not in local:
        mend = suggest(finetune.base, local) if local else "Add one with the key `local`."
        document.fail([*key, "base"], f"'{finetune.base}' is not a local model. {mend}")
    keys = models[finetune.base].model_dump(exclude_unset=True)
    own = finetune.model_dump(include={"params"}, exclude_none=True)
    return document.validate(key, keys | own, Model)
