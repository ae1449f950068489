"""Declares the stage that translates an experiment's theorems, with one model and one method."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from proofmill.config.methods import CustomMethod
from proofmill.errors import UserError
from proofmill.extend.stage import AskStage, BaseStage
from proofmill.extend.study import Blueprint
from proofmill.reading.sources import SourceFile, find_sources
from proofmill.studies.lean.settings import LeanExperiment
from proofmill.studies.lean.tables import EXPLANATIONS, PROOFS, TO_TRANSLATE
from proofmill.studies.lean.translate.methods import generate

PROMPTS = {
    "stepwise": ("lean_step", "lean_statement", "lean_part", "lean_proof"),
    "templated": ("lean_template", "lean_statement", "lean_part", "lean_proof"),
    "flat": ("lean_step", "lean_statement", "lean_proof"),
    "direct": ("lean_direct",),
}
METHODS = tuple(PROMPTS)


def translation_stage(
    blueprint: Blueprint[LeanExperiment], ingest: BaseStage, model: str, name: str
) -> BaseStage:
    settings = blueprint.settings
    section = blueprint.custom_methods.get(name) or CustomMethod(like=name)
    if section.shots or section.answer_pattern:
        raise UserError(f"[methods.{name}]: a Lean method takes only prompt, system and params.")
    method = section.like
    prompts = blueprint.prompts(*PROMPTS[method])
    if section.prompt:  # It stands for the first: a step's, or for `direct` the whole proof's.
        prompts[PROMPTS[method][0]] = blueprint.library.replacement(
            PROMPTS[method][0], blueprint.root, section.prompt
        )
    return AskStage(
        blueprint.id("generate", model, name),
        partial(
            generate,
            method=method,
            system=section.system,
            params=section.params,
        ),
        outputs=[EXPLANATIONS, PROOFS],
        inputs=[ingest[TO_TRANSLATE]],
        files=library_files(method, settings.examples, blueprint.root, settings.encoding),
        prompts=prompts,
        models=[model],
        piecewise=True,
        repeats=settings.repeats,
    )


def library_files(
    method: str, examples: Sequence[str] | None, root: Path, encoding: str | None = None
) -> list[SourceFile]:
    """The example files that `method` reads: the user's, then the built-in ones."""
    if method == "direct":
        return []
    built_in = sorted(Path(__file__).with_name("library").glob("*.toml"))
    return [
        *find_sources(examples or [], root, [".toml"], encoding),
        *(SourceFile(path, f"built-in {path.name}") for path in built_in),
    ]
