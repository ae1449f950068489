"""The stages that turn source files into the tables of declarations and steps.

A folder gives its `.lean`, `.json` and `.jsonl` files, apart from `lakefile.lean`,
`lake-manifest.json` and hidden folders such as `.lake`. `limit` counts the theorems that Lean
accepts. With it, only the definitions that those theorems need, directly or not, are translated.

Up to eight files are checked at a time, as far as cores and memory allow, counting 2 GB for each. A
file is extracted again when it changes, or when the Lean version, `timeout`, its project's
configuration or the build of an import does. Moving a theorem sends no request.
"""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby

from proofmill.errors import Problem, UserError
from proofmill.extend.job import Job, Tables
from proofmill.files import digest
from proofmill.studies.lean.extract.dependencies import Dependencies
from proofmill.studies.lean.extract.extraction import ExtractionError, extract_with_outline
from proofmill.studies.lean.extract.leandojo import read_leandojo
from proofmill.studies.lean.extract.outline import Outline
from proofmill.studies.lean.proofs import Premise, Theorem
from proofmill.studies.lean.tables import (
    DEFINITIONS,
    DEPENDENCIES,
    EXTRACTED,
    MODULE_DOCS,
    OUTLINES,
    STEPS,
    THEOREMS,
    TO_DEFINE,
    TO_TRANSLATE,
)
from proofmill.studies.lean.translate.goals import gist

_POSITIONS = {"line": None, "column": None}
_SHARED = ("line", "status", "source", "doc", "rests_on_sorry", "axioms")


def extract_lean(job: Job, timeout: float) -> Tables:
    [file] = job.files
    try:
        theorems, outline = extract_with_outline(file, timeout, job.report)
    except UserError as error:
        return _unreadable(job, error)
    return {
        EXTRACTED: [_packed(theorem) for theorem in theorems],
        OUTLINES: [{"file": file.name, "json": outline.model_dump_json()}],
    }


def extract_trace(job: Job) -> Tables:
    [file] = job.files
    try:
        theorems, problems = read_leandojo(file)
    except UserError as error:
        return _unreadable(job, error)
    job.report(problems)
    return {EXTRACTED: [_packed(theorem) for theorem in theorems]}


def select_theorems(job: Job, limit: int | None, seed: int = 0) -> Tables:
    stored = job.columns(OUTLINES, "file", "json") if OUTLINES in job.inputs else ()
    outlines = {file: Outline.model_validate_json(text) for file, text in stored}
    dependencies = Dependencies(outlines)
    theorems = [dependencies.linked(theorem) for theorem in _distinct(job)]
    definitions = [
        dependencies.linked(each) for outline in outlines.values() for each in outline.definitions
    ]
    if not theorems and not definitions:
        job.report([Problem("", "", f"[lean.{job.id.experiment}]: its source gave no theorem.")])
    sound = [theorem for theorem in theorems if theorem.status == "ok"]
    unsound = [theorem for theorem in theorems if theorem.status != "ok"]
    job.report(map(_not_translated, unsound))
    # Seed 0 keeps the order that users' cached replies were bought in.
    chosen = sorted(sound, key=lambda each: digest([seed, each.id] if seed else each.id))[:limit]
    needed = dependencies.beneath(definitions if limit is None else chosen)
    to_define = [
        each for each in definitions if each.status == "ok" and (each.file, each.name) in needed
    ]
    return {
        DEFINITIONS: [_definition_row(each) for each in definitions],
        TO_DEFINE: [_packed(_without_positions(each), "name") for each in to_define],
        DEPENDENCIES: list(dependencies.rows()),
        MODULE_DOCS: [
            {"file": file, "line": line, "text": text}
            for file, outline in outlines.items()
            for line, text in _by_line(outline.docs).items()
        ],
        THEOREMS: [_theorem_row(theorem) for theorem in (*chosen, *unsound)],
        STEPS: [row for theorem in chosen for row in _step_rows(theorem)],
        TO_TRANSLATE: [_packed(_without_positions(theorem)) for theorem in chosen],
    }


def _unreadable(job: Job, error: UserError) -> Tables:
    job.report([Problem.of_file(job.files[0].name, error)])
    if isinstance(error, ExtractionError) and error.retry:
        job.missing += 1
    return dict.fromkeys(job.outputs, ())


def _distinct(job: Job) -> Iterator[Theorem]:
    """Traces name their own files, so two of them can hold the same theorem."""
    seen: dict[str, Theorem] = {}
    for text in job.read(EXTRACTED)["json"]:
        theorem = Theorem.model_validate_json(text)
        if (first := seen.setdefault(theorem.id, theorem)) is theorem:
            yield theorem
        else:
            same = first == theorem
            how = "It is used once." if same else "The two differ, and the first is used; keep one."
            job.report([Problem(theorem.file, theorem.name, f"is given twice. {how}", same)])


def _not_translated(theorem: Theorem) -> Problem:
    reason = gist(theorem.message or theorem.status)
    place = f"line {theorem.line}" if theorem.line else ""
    return Problem(theorem.file, place, f"{theorem.name} is not translated: {reason}", warning=True)


def _without_positions(theorem: Theorem) -> Theorem:
    steps = tuple(step.model_copy(update=_POSITIONS) for step in theorem.steps)
    return theorem.model_copy(update={"line": None, "steps": steps})


def _key(theorem: Theorem) -> dict[str, object]:
    return {"file": theorem.file, "theorem": theorem.name}


def _packed(theorem: Theorem, name: str = "theorem") -> dict[str, object]:
    return {"file": theorem.file, name: theorem.name, "json": theorem.model_dump_json()}


def _by_line(docs: Iterable[tuple[int, str]]) -> dict[int, str]:
    """Comments that begin on the same line become one."""
    lines = groupby(docs, key=lambda doc: doc[0])
    return {line: "\n\n".join(text for _, text in same) for line, same in lines}


def _definition_row(definition: Theorem) -> dict[str, object]:
    return definition.model_dump(include={"file", "name", "kind", *_SHARED}, mode="json")


def _theorem_row(theorem: Theorem) -> dict[str, object]:
    return {
        **_key(theorem),
        **theorem.model_dump(include={"message", *_SHARED}, mode="json"),
        "formal_statement": theorem.statement,
        "definitions": _as_json(theorem.definitions),
    }


def _step_rows(theorem: Theorem) -> Iterator[dict[str, object]]:
    for step in theorem.steps:
        yield _key(theorem) | step.model_dump() | {"premises": _as_json(step.premises)}


def _as_json(premises: Iterable[Premise]) -> str:
    return json.dumps([premise.model_dump() for premise in premises], ensure_ascii=False)
