"""The Lean study: formal proofs told in plain English, step by step, and then judged."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from proofmill.errors import UserError
from proofmill.extend.stage import BaseStage, ComputeStage
from proofmill.extend.study import SQL, Blueprint, Study
from proofmill.reading.json_items import looks_like_json
from proofmill.reading.sources import SourceFile
from proofmill.stats.scores import Measure
from proofmill.studies.lean.evaluate.label_ids import STEP_PREFIX
from proofmill.studies.lean.evaluate.stages import (
    evaluation_stages,
    key_point_stages,
    shared_stages,
)
from proofmill.studies.lean.evaluate.tables import FAULTS, JUDGE, LABEL_TABLES, MECHANICAL
from proofmill.studies.lean.extract.checkup import check_lean
from proofmill.studies.lean.extract.ingest import extract_lean, extract_trace, select_theorems
from proofmill.studies.lean.extract.lake import SAMPLES, LakeProject, project_of
from proofmill.studies.lean.extract.toolchain import prepare, tools_for
from proofmill.studies.lean.report.headlines import HEADLINES
from proofmill.studies.lean.settings import LeanExperiment
from proofmill.studies.lean.tables import (
    DEFINITIONS,
    DEPENDENCIES,
    EXPLANATIONS,
    EXTRACTED,
    INFORMAL_DEFINITIONS,
    MODULE_DOCS,
    OUTLINES,
    PROOFS,
    STEPS,
    THEOREMS,
    TO_DEFINE,
    TO_TRANSLATE,
)
from proofmill.studies.lean.translate.stages import GLOSSARY, METHODS, translation_stages
from proofmill.warehouse.query import Snapshot

_REPLIES = f"""
    select experiment, model, method, 'explanations' as kind, status, explanation as reply
    from step_explanations
    union all
    select
        experiment, model, method,
        if(starts_with(label_id, '{STEP_PREFIX}'), 'verdicts on steps', 'verdicts on key points'),
        labels.status, reply
    from lean_machine_labels as labels
    inner join lean_judge_replies using (experiment, model, method, repeat, file, label_id)
    where labeller = '{JUDGE}'
"""

_STEP = """
    experiment, model, method, file || ' ' || theorem as cluster, cluster || ' ' || step as item_id
"""

# Only readable explanations are labelled, so a model that stops giving any shows here alone.
_EXPLAINED = f"select {_STEP}, nullif(status, 'error') = 'ok' as score from step_explanations"

_STEP_CORRECT = f"""
    select {_STEP}, labeller, list_contains(categories, 'correct') as score
    from step_labels where labeller != '{MECHANICAL}'
"""

# Mechanical checks cannot tell that a step is correct, but a rise in what they find is news.
_STEP_UNFLAGGED = f"""
    select {_STEP}, not list_has_any(categories, {list(FAULTS)}) as score
    from step_labels where labeller = '{MECHANICAL}'
"""

_KEY_POINTS = """
    select
        experiment, model, method, file || ' ' || theorem as item_id, item_id as cluster,
        labeller, score
    from key_point_scores
"""

_INGESTED = (THEOREMS, STEPS, TO_TRANSLATE, DEFINITIONS, TO_DEFINE, DEPENDENCIES, MODULE_DOCS)
_LAKES_OWN = ("lakefile.lean", "lake-manifest.json")
_MEMORY_FOR_LEAN = 2_000_000_000
_MEMORY_PER_TRACE_BYTE = 10


def stages(blueprint: Blueprint[LeanExperiment]) -> Iterator[BaseStage]:
    extracts = list(_extract_stages(blueprint))
    yield from extracts
    ingest = ComputeStage(
        blueprint.id("ingest"),
        partial(select_theorems, limit=blueprint.settings.limit, seed=blueprint.settings.seed),
        outputs=_INGESTED,
        inputs=[stage[table] for stage in extracts for table in stage.outputs],
    )
    yield ingest
    key_points = key_point_stages(blueprint, ingest)
    yield from key_points
    for model, method in blueprint.cells():
        definitions, translation = translation_stages(blueprint, ingest, model, method)
        yield from (definitions, translation)
        yield from evaluation_stages(blueprint, ingest, translation, key_points)


def _extract_stages(blueprint: Blueprint[LeanExperiment]) -> Iterator[BaseStage]:
    projects: dict[Path, LakeProject] = {}
    for file in _sources(blueprint):
        stage_id = blueprint.id("extract", shard=file.name)
        if _is_lean(file):
            if project := project_of(file.path):
                project = projects.setdefault(project.root, project)  # It remembers what it read.
            yield ComputeStage(
                stage_id,
                partial(extract_lean, timeout=float(blueprint.settings.timeout)),
                outputs=[EXTRACTED, OUTLINES],
                files=[file],
                tools=tools_for(file, project),
                prepare=prepare,
                memory=_MEMORY_FOR_LEAN,
                remote=True,
            )
        else:
            yield ComputeStage(
                stage_id,
                extract_trace,
                outputs=[EXTRACTED],
                files=[file],
                memory=_MEMORY_PER_TRACE_BYTE * file.path.stat().st_size,
                remote=True,
            )


def _sources(blueprint: Blueprint[LeanExperiment]) -> list[SourceFile]:
    if not blueprint.settings.source:
        return [SourceFile(path, f"samples/{path.name}") for path in sorted(SAMPLES.glob("*.lean"))]
    found = blueprint.sources(".lean", ".json", ".jsonl")
    if files := [file for file in found if file.path.name not in _LAKES_OWN]:
        return files
    raise UserError("The source holds only Lake's own files. Name .lean files with theorems.")


def _is_lean(file: SourceFile) -> bool:
    if file.path.suffix.lower() != ".lean":
        return False
    try:
        with file.path.open("rb") as stream:
            head = stream.read(4096)
    except OSError as error:
        raise UserError(f"{file.name}: cannot be read: {error.strerror}.") from error
    return not looks_like_json(head.removeprefix(b"\xef\xbb\xbf").decode(errors="replace"))


def _report(snapshot: Snapshot) -> Iterable[object]:
    from proofmill.studies.lean.report.figures import sections  # Altair is slow to import.

    return sections(snapshot)


STUDY = Study(
    settings=LeanExperiment,
    methods=tuple(METHODS),
    modifiers=dict.fromkeys(METHODS, (GLOSSARY,)),
    stages=stages,
    tables=[
        EXTRACTED,
        OUTLINES,
        *_INGESTED,
        EXPLANATIONS,
        PROOFS,
        INFORMAL_DEFINITIONS,
        *LABEL_TABLES,
    ],
    prompts=Path(__file__).with_name("prompts"),
    marts=SQL / "lean",
    headlines=HEADLINES,
    replies=_REPLIES,
    measures=[
        Measure("step_explained", _EXPLAINED),
        Measure("step_correct", _STEP_CORRECT, per="labeller"),
        Measure("step_unflagged", _STEP_UNFLAGGED),
        Measure("key_points", _KEY_POINTS, per="labeller"),
    ],
    shared_stages=shared_stages,
    report=_report,
    starter=Path(__file__).with_name("starter.toml").read_text("utf-8"),
    checkup=check_lean,
)
