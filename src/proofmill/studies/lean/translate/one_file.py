"""Translates one file outside the pipeline: it shares the cache, and records no run."""

import asyncio
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from proofmill.config.loading import load_config
from proofmill.errors import Problem, UserError, suggest
from proofmill.extend.registry import installed_studies, prompt_library
from proofmill.llm.asking import Asker
from proofmill.llm.gateway import Gateway
from proofmill.llm.identity import ResolvedModel, current_period, resolve
from proofmill.llm.prompts import Prompts
from proofmill.progress import Reporter
from proofmill.reading.sources import SourceFile, find_sources
from proofmill.reading.text import encoding_warnings
from proofmill.studies.lean.extract.extraction import extract_file
from proofmill.studies.lean.extract.toolchain import prepare
from proofmill.studies.lean.proofs import Theorem
from proofmill.studies.lean.settings import TIMEOUT, LeanExperiment
from proofmill.studies.lean.translate.examples import Library
from proofmill.studies.lean.translate.stages import METHODS, PROMPTS, library_files
from proofmill.studies.lean.translate.translator import Translation, Translator, in_language
from proofmill.toolchain.interrupts import run_interruptibly


class FileTranslator:
    """Translates the theorems of one Lean file, for the `informalize` command.

    The config's first Lean experiment gives the default model and the other settings.
    """

    def __init__(self, config_file: Path, root: Path, cache_dir: Path, reporter: Reporter) -> None:
        config = load_config(config_file, installed_studies())
        experiments = config.experiments.values()
        self._experiment = next((e for e in experiments if isinstance(e, LeanExperiment)), None)
        self._models = config.models
        self._own_prompts = [each.prompt for each in config.methods.values() if each.prompt]
        self._root = root
        self._cache_dir = cache_dir
        self._reporter = reporter
        self._encoding = self._experiment.encoding if self._experiment else None
        for warning in encoding_warnings(root, config_file.name, "prompts/*.txt"):
            reporter.warn(str(warning))

    def informalize(
        self, path: str, model: str | None, method: str, theorem: str | None
    ) -> list[tuple[Theorem, Translation | None]]:
        """Returns the theorems in the file's order. Those that Lean rejects have no translation."""
        name = self._model_name(model)
        translator = self._translator(method)
        theorems = _chosen(self._extract(_lean_file(path, self._encoding)), theorem)
        sound = {each.id: each for each in theorems if each.status == "ok"}
        translations: dict[str, Translation] = {}

        async def translate() -> None:
            async with Gateway(
                self._root, self._cache_dir, self._models, self._reporter
            ) as gateway:
                with self._reporter.metering(f"{name} {method}", "translating") as meter:
                    asker = Asker(gateway, [self._resolved(name)], meter)
                    for outcome in await asker.each(sound, translator.translate):
                        translations[outcome.item_id] = outcome.value or Translation()
            if asker.errors and not gateway.stopped:
                self._reporter.warn(asker.failure_summary())

        if sound:
            run_interruptibly(translate())
        return [(each, translations.get(each.id)) for each in theorems]

    def _model_name(self, name: str | None) -> str:
        if not self._models:
            raise UserError("proofmill.toml: there is no model. Add one, as [models.NAME].")
        if name is None:
            return self._experiment.models[0] if self._experiment else next(iter(self._models))
        if name not in self._models:
            raise UserError(f"--model: unknown model '{name}'. {suggest(name, self._models)}")
        return name

    def _resolved(self, name: str) -> ResolvedModel:
        settings = self._models[name]
        period = current_period(settings.refresh, datetime.now(UTC))
        return resolve(name, settings, self._root, self._cache_dir, period)

    def _translator(self, method: str) -> Translator:
        if method not in METHODS:
            raise UserError(f"--method: unknown method '{method}'. {suggest(method, METHODS)}")
        library = prompt_library(self._root)
        for message in library.strays(self._own_prompts):
            self._reporter.warn(message)
        language = self._experiment.language if self._experiment else "en"
        names = [in_language(name, language) for name in PROMPTS[method]]
        prompts = Prompts({name: library.text(name) for name in names})
        examples = self._experiment.examples if self._experiment else None
        shots = Library(library_files(method, examples, self._root, self._encoding, language))
        for warning in shots.warnings:
            self._reporter.warn(str(warning))
        return Translator(method, prompts, shots, language)

    def _extract(self, file: SourceFile) -> list[Theorem]:
        asyncio.run(prepare([file], self._reporter))
        timeout = self._experiment.timeout if self._experiment else TIMEOUT
        problems: list[Problem] = []
        with self._reporter.metering(file.name, "checking"):
            theorems = extract_file(file, timeout, problems.extend)
        for problem in problems:
            self._reporter.warn(str(problem))
        if not theorems:
            raise UserError(f"{file.name}: it holds no theorem. Name a file that has one.")
        return theorems


def _lean_file(path: str, encoding: str | None) -> SourceFile:
    first, *others = find_sources([path], Path.cwd(), [".lean"], encoding)
    if others or first.path.suffix.lower() != ".lean":
        raise UserError(
            f"{path}: name one .lean file. For anything else, make it the source of a "
            "[lean.NAME] experiment and use `proofmill run`."
        )
    return first


def _chosen(theorems: Sequence[Theorem], name: str | None) -> Sequence[Theorem]:
    """The theorem of that full name, or else those that have it within a namespace."""
    if name is None:
        return theorems
    exact = [each for each in theorems if each.name == name]
    if found := exact or [each for each in theorems if each.name.endswith(f".{name}")]:
        return found
    names = [each.name for each in theorems]
    raise UserError(f"{theorems[0].file}: there is no theorem '{name}'. {suggest(name, names)}")
