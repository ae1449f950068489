"""The define and generate stages: every declaration through the `Translator`, and out as rows."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from pydantic import JsonValue

from proofmill.extend.job import Job, Tables
from proofmill.llm.reply import Ask, adjusted
from proofmill.studies.lean.proofs import Theorem
from proofmill.studies.lean.tables import (
    DEPENDENCIES,
    EXPLANATIONS,
    INFORMAL_DEFINITIONS,
    PROOFS,
    TO_DEFINE,
    TO_TRANSLATE,
)
from proofmill.studies.lean.translate.examples import Library
from proofmill.studies.lean.translate.glossary import Glossary
from proofmill.studies.lean.translate.prose import FAILED, Prose
from proofmill.studies.lean.translate.translator import Translation, Translator
from proofmill.warehouse.schema import Table

if TYPE_CHECKING:
    from proofmill.llm.asking import Asker


async def define(
    job: Job,
    asker: "Asker",
    *,
    method: str,
    language: str,
    with_glossary: bool,
    system: str | None,
    params: Mapping[str, JsonValue],
) -> Tables:
    definitions = [Theorem.model_validate_json(text) for text in job.read(TO_DEFINE)["json"]]
    # An empty glossary knows of no use, so all definitions are then asked in one round.
    glossary = _glossary(job, TO_DEFINE) if with_glossary else Glossary()
    translator = Translator(method, job.prompts, Library([]), language, glossary)

    async def describe(definition: Theorem, ask: Ask) -> Prose:
        return await translator.define(definition, adjusted(ask, system, params))

    for ready in glossary.in_order(definitions):
        for outcome in await asker.each({each.id: each for each in ready}, describe):
            glossary.descriptions[outcome.item.file, outcome.item.name] = outcome.value or FAILED
    return {
        INFORMAL_DEFINITIONS: [
            {"file": file, "name": name, "status": status, "description": description}
            for (file, name), (status, description) in glossary.descriptions.items()
        ]
    }


async def generate(
    job: Job,
    asker: "Asker",
    *,
    method: str,
    language: str,
    with_glossary: bool,
    system: str | None,
    params: Mapping[str, JsonValue],
) -> Tables:
    library = Library(job.files)
    job.report(library.warnings)
    glossary = Glossary()
    if with_glossary:
        glossary = _glossary(job, INFORMAL_DEFINITIONS)
        for row in job.rows(INFORMAL_DEFINITIONS):
            description = Prose(row["status"], row["description"])
            glossary.descriptions[row["file"], row["name"]] = description
    translator = Translator(method, job.prompts, library, language, glossary)
    theorems = map(Theorem.model_validate_json, job.read(TO_TRANSLATE)["json"])

    async def translate(theorem: Theorem, ask: Ask) -> Translation:
        return await translator.translate(theorem, adjusted(ask, system, params))

    outcomes = await asker.each(
        {theorem.id: theorem for theorem in theorems}, translate, [job.repeat]
    )
    explanations: list[Mapping[str, object]] = []
    proofs: list[Mapping[str, object]] = []
    for outcome in outcomes:
        theorem, result = outcome.item, outcome.value or Translation()
        key = {"repeat": outcome.repeat, "file": theorem.file, "theorem": theorem.name}
        texts = {"statement": result.statement.text, "proof": result.proof.text}
        proofs.append({**key, "status": result.status, **texts})
        if method != "direct":
            explanations += ({**key, **row} for row in _step_rows(theorem, result))
    return {EXPLANATIONS: explanations, PROOFS: proofs}


def _glossary(job: Job, definitions: Table) -> Glossary:
    uses = job.columns(DEPENDENCIES, "file", "uses", "uses_file")
    return Glossary(job.columns(definitions, "file", "name"), uses)


def _step_rows(theorem: Theorem, result: Translation) -> Iterable[dict[str, object]]:
    for step in theorem.steps:
        status, explanation = result.steps.get(step.step, FAILED)
        summary = result.summaries.get(step.step, FAILED).usable
        yield {"step": step.step, "status": status, "explanation": explanation, "summary": summary}
