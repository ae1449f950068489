"""Loads `proofmill.toml`, and checks that the names in its tables refer to each other."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, product
from pathlib import Path
from typing import Protocol

from proofmill.config.display_names import DisplayNames, read_display_names
from proofmill.config.document import ConfigDocument
from proofmill.config.finetune import Finetune
from proofmill.config.methods import CustomMethod
from proofmill.config.settings import Experiment, Model, Nightly
from proofmill.config.sweeps import combinations, fields_replaced, section_of
from proofmill.config.unknown_keys import Sections
from proofmill.errors import suggest

OWN_SECTIONS = ("models", "methods", "finetune", "display_names")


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
    """A sweep's combinations stand in its place. Tuned models have their base's settings."""
    finetunes: dict[str, Finetune]
    methods: dict[str, CustomMethod]
    experiments: dict[str, Experiment]
    study_of: dict[str, str]
    """The name of each experiment's study."""
    display_names: DisplayNames


def load_config(path: Path, studies: Mapping[str, StudySection]) -> Config:
    """Read the file at `path`, in which each of `studies` may have a section."""

    def keys_by_section() -> Sections:
        own: Sections = {"models": Model, "methods": CustomMethod, "finetune": Finetune}
        return {**own, **{name: studies[name].settings for name in studies}}

    document = ConfigDocument(path, keys_by_section)
    sections = [*OWN_SECTIONS, *studies]
    top = {key: value for key, value in document.data.items() if key not in sections}
    for key, value in top.items():
        if isinstance(value, dict) and key not in Nightly.model_fields:
            mend = suggest(key, [*sections, *Nightly.model_fields])
            document.fail([key], f"unknown section. {mend}")
    nightly = document.validate([], top, Nightly)

    written = dict(document.entries("models", Model))
    _check_routes(document, written)
    models = _with_combinations(document, written)
    finetunes = dict(document.entries("finetune", Finetune))
    models |= {name: _tuned(document, name, each, models) for name, each in finetunes.items()}
    methods = dict(document.entries("methods", CustomMethod))
    for name in methods:
        if "+" in name:
            document.fail(
                ["methods", name], "a name cannot hold a +, which marks a modifier. Rename it."
            )
    config = Config(nightly, models, finetunes, methods, {}, {}, DisplayNames())
    for study in filter(document.data.__contains__, studies):
        section = studies[study]
        for name, experiment in document.entries(study, section.settings):
            if other := config.study_of.get(name):
                document.fail([study, name], f"[{other}.{name}] has the same name; rename one.")
            config.experiments[name] = _with_models(document, [study, name], experiment, models)
            for fault in section.method_faults(experiment.methods, methods):
                document.fail([study, name, "methods"], fault)
            _check_swept_fields(document, config, name)
            config.study_of[name] = study
    _check_training_data(document, config, studies)
    return replace(config, display_names=_display_names(document, config))


def _display_names(document: ConfigDocument, config: Config) -> DisplayNames:
    methods = list(dict.fromkeys(m for each in config.experiments.values() for m in each.methods))
    parts = [each.split("+") for each in methods]
    others = [
        *(section_of(*each) for each in config.models.items()),
        *config.methods,
        *(start for each in parts for start in accumulate(each, "{}+{}".format)),
        *(f"+{modifier}" for each in parts for modifier in each[1:]),
    ]
    return read_display_names(document, (config.models, methods, config.experiments), others)


def _with_combinations(document: ConfigDocument, written: Mapping[str, Model]) -> dict[str, Model]:
    """Return the models, with each swept one replaced by its combinations."""
    models: dict[str, Model] = {}
    for section, model in written.items():
        if not model.sweep:
            models[section] = model
            continue
        for name, combination in combinations(document, section, model):
            if name in written or name in models:
                message = f"the combination '{name}' has another model's name; rename one."
                document.fail(["models", section, "sweep"], message)
            models[name] = combination
    return models


def _named_by(name: str, models: Mapping[str, Model]) -> list[str]:
    """Return the models that a name stands for: itself, or a sweep's combinations."""
    return [each for each, model in models.items() if name in (each, section_of(each, model))]


def _refuse_sweep(
    document: ConfigDocument, key: list[str], name: str, models: Mapping[str, Model]
) -> None:
    if name not in models and (named := _named_by(name, models)):
        message = (
            f"'{name}' is swept, but this key takes a single model. Name one, such as '{named[0]}'."
        )
        document.fail(key, message)


def _with_models(
    document: ConfigDocument, key: list[str], experiment: Experiment, models: Mapping[str, Model]
) -> Experiment:
    """Check the experiment's names of models, and return it with its sweeps spelt out."""
    for field, name in experiment.model_references():
        if not _named_by(name, models):
            known = [*models, *(section_of(*each) for each in models.items())]
            mend = suggest(name, known) if models else f"Add [models.{name}]."
            document.fail([*key, field], f"unknown model '{name}'. {mend}")
        if field != "models":
            _refuse_sweep(document, [*key, field], name, models)
    listed = (each for name in experiment.models for each in _named_by(name, models))
    return experiment.model_copy(update={"models": list(dict.fromkeys(listed))})


def _check_swept_fields(document: ConfigDocument, config: Config, experiment: str) -> None:
    """Refuse a method that sets a swept field, since every combination would send the same."""
    settings = config.experiments[experiment]
    methods = (each.partition("+")[0] for each in settings.methods)
    used = [model for _, model in settings.model_references()]
    for method, name in product(filter(config.methods.__contains__, methods), used):
        model = config.models[name]
        for field in fields_replaced(model, config.methods[method].params):
            message = (
                f"this would override '{field}', which [models.{section_of(name, model)}] sweeps, "
                f"in the experiment '{experiment}'. Remove it from the method or from the sweep."
            )
            document.fail(["methods", method, "params"], message)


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
    if _named_by(name, models):
        document.fail(key, f"[models.{name}] has the same name; rename one.")
    _refuse_sweep(document, [*key, "base"], finetune.base, models)
    local = [each for each, model in models.items() if model.local]
    if finetune.base not in local:
        mend = suggest(finetune.base, local) if local else "Add one with the key `local`."
        document.fail([*key, "base"], f"'{finetune.base}' is not a local model. {mend}")
    keys = models[finetune.base].model_dump(exclude={"sweep"}, exclude_unset=True)
    own = finetune.model_dump(include={"params"}, exclude_none=True)
    return document.validate(key, keys | own, Model)
