"""The generate stage: every theorem through the `Translator`, and the results as rows."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from pydantic import JsonValue

from proofmill.extend.job import Job, Tables
from proofmill.llm.reply import Ask, adjusted
from proofmill.studies.lean.proofs import Theorem
from proofmill.studies.lean.tables import EXPLANATIONS, PROOFS, TO_TRANSLATE
from proofmill.studies.lean.translate.examples import Library
from proofmill.studies.lean.translate.prose import FAILED
from proofmill.studies.lean.translate.translator import Translation, Translator

if TYPE_CHECKING:
    from proofmill.llm.asking import Asker


async def generate(
    job: Job,
    asker: "Asker",
    *,
    method: str,
    system: str | None,
    params: Mapping[str, JsonValue],
) -> Tables:
    library = Library(job.files)
    job.report(library.warnings)
    translator = Translator(method, job.prompts, library)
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


def _step_rows(theorem: Theorem, result: Translation) -> Iterable[dict[str, object]]:
    for step in theorem.steps:
        status, explanation = result.steps.get(step.step, FAILED)
        summary = result.summaries.get(step.step, FAILED).usable
        yield {"step": step.step, "status": status, "explanation": explanation, "summary": summary}
