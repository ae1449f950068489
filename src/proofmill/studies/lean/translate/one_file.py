"""Translates a file or a folder outside the pipeline: it shares the cache, and records no run.

`informalize` takes its default model, `examples`, `language` and `timeout` from the first Lean
experiment. Outside a workspace, its cache is in the per-user folder. A folder's files come in the
order of their names, and a declaration with an error or a `sorry` gets Lean's message instead of
prose.

The exit status is 1 if a request failed. It is 2 if Lean could not load a file, though the other
files are still translated. Text that Markdown would take for HTML or a link gets spaces, so `a<b`
is printed as `a < b`.
"""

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
from proofmill.llm.reply import Ask
from proofmill.progress import Reporter
from proofmill.reading.sources import SourceFile, find_sources
from proofmill.reading.text import encoding_warnings
from proofmill.studies.lean.extract.extraction import extract_with_outline
from proofmill.studies.lean.extract.toolchain import prepare
from proofmill.studies.lean.proofs import Theorem
from proofmill.studies.lean.settings import TIMEOUT, LeanExperiment
from proofmill.studies.lean.translate.examples import Library
from proofmill.studies.lean.translate.prose import FAILED, Prose
from proofmill.studies.lean.translate.stages import METHODS, PROMPTS, library_files
from proofmill.studies.lean.translate.translator import Translation, Translator, in_language
from proofmill.toolchain.interrupts import run_interruptibly


class FileTranslator:
    """Translates the declarations of Lean files, for the `informalize` command.

    The config's first Lean experiment gives the default model and the other settings.
    """

    def __init__(self, config_file: Path, root: Path, cache_dir: Path, reporter: Reporter) -> None:
        config = load_config(config_file, installed_studies())
        experiments = config.experiments.values()
        self._experiment = next((e for e in experiments if isinstance(e, LeanExperiment)), None)
        self._models = config.models
        self._own_prompts = [each.prompt for each in config.methods.values() if each.prompt]
        self.language = self._experiment.language if self._experiment else "en"
        self.bad_files = 0
        """How many of a folder's files Lean could not read."""
        self._root = root
        self._cache_dir = cache_dir
        self._reporter = reporter
        self._encoding = self._experiment.encoding if self._experiment else None
        for warning in encoding_warnings(root, config_file.name, "prompts/*.txt"):
            reporter.warn(str(warning))

    def informalize(
        self, path: str, model: str | None, method: str, theorem: str | None
    ) -> list[tuple[Theorem, Translation | Prose | None]]:
        """Returns the declarations in the order of the files' names, and then of their lines.

        A definition comes with its description. What Lean rejects has no translation.
        """
        name = self._model_name(model)
        translator = self._translator(method)
        declared = self._extract_all(_lean_files(path, self._encoding))
        if not declared:
            raise UserError(f"{path}: it holds no theorem. Name a file that has one.")
        chosen = _chosen(declared, theorem, path)
        sound = {each.id: each for each in chosen if each.status == "ok"}
        translations: dict[str, Translation | Prose] = {}

        async def told(declaration: Theorem, ask: Ask) -> Translation | Prose:
            tell = translator.translate if declaration.kind == "theorem" else translator.define
            return await tell(declaration, ask)

        async def translate() -> None:
            async with Gateway(
                self._root, self._cache_dir, self._models, self._reporter
            ) as gateway:
                with self._reporter.metering(f"{name} {method}", "translating") as meter:
                    asker = Asker(gateway, [self._resolved(name)], meter)
                    for outcome in await asker.each(sound, told):
                        failed = Translation() if outcome.item.kind == "theorem" else FAILED
                        translations[outcome.item_id] = outcome.value or failed
            if asker.errors and not gateway.stopped:
                self._reporter.warn(asker.failure_summary())

        if sound:
            run_interruptibly(translate())
        return [(each, translations.get(each.id)) for each in chosen]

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
        if method.endswith("+glossary"):
            raise UserError("--method: +glossary needs an experiment. Use `run`, and then `book`.")
        if method not in METHODS:
            raise UserError(f"--method: unknown method '{method}'. {suggest(method, METHODS)}")
        library = prompt_library(self._root)
        for message in library.strays(self._own_prompts):
            self._reporter.warn(message)
        language = self.language
        names = [in_language(name, language) for name in (*PROMPTS[method], "lean_definition")]
        prompts = Prompts({name: library.text(name) for name in names})
        examples = self._experiment.examples if self._experiment else None
        shots = Library(library_files(method, examples, self._root, self._encoding, language))
        for warning in shots.warnings:
            self._reporter.warn(str(warning))
        return Translator(method, prompts, shots, language)

    def _extract_all(self, files: Sequence[SourceFile]) -> list[Theorem]:
        asyncio.run(prepare(files, self._reporter))
        declared = []
        for file in files:
            try:
                declared += self._extract(file)
            except UserError as error:
                if len(files) == 1:
                    raise
                self._reporter.warn(str(Problem.of_file(file.name, error)))
                self.bad_files += 1
        return declared

    def _extract(self, file: SourceFile) -> list[Theorem]:
        timeout = self._experiment.timeout if self._experiment else TIMEOUT
        problems: list[Problem] = []
        with self._reporter.metering(file.name, "checking"):
            theorems, outline = extract_with_outline(file, timeout, problems.extend)
        for problem in problems:
            self._reporter.warn(str(problem))
        return sorted([*outline.definitions, *theorems], key=lambda each: each.line or 0)


def _lean_files(path: str, encoding: str | None) -> list[SourceFile]:
    found = find_sources([path], Path.cwd(), [".lean"], encoding)
    files = [file for file in found if file.path.name != "lakefile.lean"]
    if not files or any(file.path.suffix.lower() != ".lean" for file in files):
        raise UserError(
            f"{path}: name one .lean file, or a folder of them. For anything else, make it the "
            "source of a [lean.NAME] experiment and use `proofmill run`."
        )
    return files


def _chosen(declared: Sequence[Theorem], name: str | None, path: str) -> Sequence[Theorem]:
    """The declaration of that full name, or else those that have it within a namespace."""
    if name is None:
        return declared
    exact = [each for each in declared if each.name == name]
    if found := exact or [each for each in declared if each.name.endswith(f".{name}")]:
        return found
    names = [each.name for each in declared]
    raise UserError(f"{path}: there is no theorem '{name}'. {suggest(name, names)}")
