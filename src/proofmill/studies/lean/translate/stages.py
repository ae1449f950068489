"""Declares the stages that translate an experiment, with one model and one method."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from proofmill.config.methods import CustomMethod
from proofmill.errors import UserError
from proofmill.extend.stage import AskStage, BaseStage
from proofmill.extend.study import Blueprint
from proofmill.reading.sources import SourceFile, find_sources
from proofmill.studies.lean.settings import LeanExperiment
from proofmill.studies.lean.tables import (
    DEPENDENCIES,
    EXPLANATIONS,
    INFORMAL_DEFINITIONS,
    PROOFS,
    TO_DEFINE,
    TO_TRANSLATE,
)
from proofmill.studies.lean.translate.examples import BUILT_IN, JAPANESE
from proofmill.studies.lean.translate.methods import define, generate
from proofmill.studies.lean.translate.translator import in_language

PROMPTS = {
    "stepwise": ("lean_step", "lean_statement", "lean_part", "lean_proof"),
    "templated": ("lean_template", "lean_statement", "lean_part", "lean_proof"),
    "flat": ("lean_step", "lean_statement", "lean_proof"),
    "direct": ("lean_direct",),
}
METHODS = tuple(PROMPTS)
GLOSSARY = "glossary"


def translation_stages(
    blueprint: Blueprint[LeanExperiment], ingest: BaseStage, model: str, name: str
) -> tuple[BaseStage, BaseStage]:
    """The stage for a cell's definitions, and the one for its theorems."""
    settings = blueprint.settings
    plain, *modifiers = name.split("+")
    section = blueprint.custom_methods.get(plain) or CustomMethod(like=plain)
    if section.shots or section.answer_pattern:
        raise UserError(f"[methods.{plain}]: a Lean method takes only prompt, system and params.")
    method, language, with_glossary = section.like, settings.language, GLOSSARY in modifiers
    how: dict[str, Any] = {
        "method": method,
        "language": language,
        "with_glossary": with_glossary,
        "system": section.system,
        "params": section.params,
    }

    def texts(*names: str) -> dict[str, str]:
        every = [*names, "lean_glossary"] if with_glossary else names
        return blueprint.prompts(*(in_language(each, language) for each in every))

    uses = [ingest[DEPENDENCIES]] if with_glossary else []
    # It is not piecewise, since a definition may use one of another file.
    definitions = AskStage(
        blueprint.id("define", model, name),
        partial(define, **how),
        outputs=[INFORMAL_DEFINITIONS],
        inputs=[ingest[TO_DEFINE], *uses],
        prompts=texts("lean_definition"),
        models=[model],
    )
    glossary = [*uses, definitions[INFORMAL_DEFINITIONS]] if with_glossary else []
    prompts = texts(*PROMPTS[method])
    if section.prompt:  # It stands for the first: a step's, or for `direct` the whole proof's.
        first = next(iter(prompts))
        prompts[first] = blueprint.library.replacement(first, blueprint.root, section.prompt)
    return definitions, AskStage(
        blueprint.id("generate", model, name),
        partial(generate, **how),
        outputs=[EXPLANATIONS, PROOFS],
        inputs=[ingest[TO_TRANSLATE], *glossary],
        files=library_files(method, settings.examples, blueprint.root, settings.encoding, language),
        prompts=prompts,
        models=[model],
        piecewise=True,
        repeats=settings.repeats,
    )


def library_files(
    method: str,
    examples: Sequence[str] | None,
    root: Path,
    encoding: str | None = None,
    language: str = "en",
) -> list[SourceFile]:
    """The example files that `method` reads: the user's, then the built-in ones."""
    if method == "direct":
        return []
    built_in = [*sorted(BUILT_IN.glob("*.toml")), *([JAPANESE] if language == "ja" else [])]
    return [
        *find_sources(examples or [], root, [".toml"], encoding),
        *(SourceFile(path, f"built-in {path.name}") for path in built_in),
    ]
