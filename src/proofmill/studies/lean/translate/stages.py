"""Declares the stage that translates an experiment's theorems, with one model and one method."""

from collections.abc import Sequence
from pathlib import Path

from proofmill.extend.stage import Stage
from proofmill.extend.study import Blueprint
from proofmill.reading.sources import SourceFile, find_sources
from proofmill.studies.lean.settings import LeanExperiment
from proofmill.studies.lean.tables import EXPLANATIONS, PROOFS, TO_TRANSLATE

PROMPTS = {
    "stepwise": ("lean_step", "lean_statement", "lean_part", "lean_proof"),
    "templated": ("lean_template", "lean_statement", "lean_part", "lean_proof"),
    "flat": ("lean_step", "lean_statement", "lean_proof"),
    "direct": ("lean_direct",),
}
METHODS = tuple(PROMPTS)


def translation_stage(
    blueprint: Blueprint[LeanExperiment], ingest: Stage, model: str, method: str
) -> Stage:
    settings = blueprint.settings
    return Stage(
        blueprint.id("generate", model, method),
        "proofmill.studies.lean.translate.methods:generate",
        outputs=[EXPLANATIONS, PROOFS],
        inputs=[ingest[TO_TRANSLATE]],
        settings={"method": method, "repeats": settings.repeats},
        files=library_files(method, settings.examples, blueprint.root, settings.encoding),
        prompts=blueprint.prompts(*PROMPTS[method]),
        models=[model],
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
