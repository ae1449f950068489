"""Declares the stages that evaluate translations."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from proofmill.extend.stage import AskStage, BaseStage, ComputeStage
from proofmill.extend.study import RECORD_SUFFIXES, Blueprint
from proofmill.reading.sources import SourceFile, find_sources
from proofmill.studies.lean.evaluate.audit import plant
from proofmill.studies.lean.evaluate.check import check
from proofmill.studies.lean.evaluate.judge import draw_points, judge, judge_audited
from proofmill.studies.lean.evaluate.key_points import read_given
from proofmill.studies.lean.evaluate.labels import publish
from proofmill.studies.lean.evaluate.tables import (
    AUDIT_ITEMS,
    AUDIT_LABELS,
    AUDIT_REPLIES,
    DRAWN,
    HUMAN_LABELS,
    JUDGE_REPLIES,
    KEY_POINTS,
    LABELS_FOLDER,
    MACHINE_LABELS,
    POINT_ITEMS,
    REFERENCES,
    STEP_ITEMS,
)
from proofmill.studies.lean.evaluate.verdicts import (
    read_audit_verdicts,
    read_drawn_points,
    read_verdicts,
)
from proofmill.studies.lean.settings import LeanExperiment
from proofmill.studies.lean.tables import EXPLANATIONS, EXTRACTED, PROOFS, THEOREMS, TO_TRANSLATE
from proofmill.warehouse.manifest import StageId

_BUILT_IN_POINTS = SourceFile(
    Path(__file__).parents[1] / "samples" / "key_points.jsonl", "the built-in key points"
)


def key_point_stages(blueprint: Blueprint[LeanExperiment], ingest: BaseStage) -> list[BaseStage]:
    """The stages that give an experiment's key points, which all its cells share."""
    settings = blueprint.settings
    if settings.key_points:
        files = find_sources(
            settings.key_points, blueprint.root, RECORD_SUFFIXES, settings.encoding
        )
    elif not settings.source:
        files = [_BUILT_IN_POINTS]
    else:
        return []
    # A theorem that `limit` leaves out is no unknown theorem.
    extracted = [output for output in ingest.inputs if output.table == EXTRACTED]
    given = ComputeStage(
        blueprint.id("key_points"),
        partial(read_given, has_judge=settings.judge is not None),
        outputs=[KEY_POINTS, REFERENCES],
        inputs=[ingest[TO_TRANSLATE], ingest[THEOREMS], *extracted],
        files=files,
    )
    if settings.judge is None or not settings.key_points:
        return [given]
    draw = AskStage(
        blueprint.id("draw_points"),
        draw_points,
        outputs=[DRAWN],
        inputs=[given[REFERENCES]],
        prompts=blueprint.prompts("lean_judge_draw"),
        models=[settings.judge],
    )
    drawn = ComputeStage(
        blueprint.id("read_points"),
        read_drawn_points,
        outputs=[KEY_POINTS],
        inputs=[draw[DRAWN]],
    )
    return [given, draw, drawn]


def evaluation_stages(
    blueprint: Blueprint[LeanExperiment],
    ingest: BaseStage,
    translation: BaseStage,
    key_points: list[BaseStage],
) -> Iterator[BaseStage]:
    """The stages that label one cell's translations."""
    cell = translation.id.model, translation.id.method
    points = [stage[KEY_POINTS] for stage in key_points if KEY_POINTS in stage.outputs]
    checking = ComputeStage(
        blueprint.id("check", *cell),
        check,
        outputs=[STEP_ITEMS, POINT_ITEMS, MACHINE_LABELS],
        inputs=[ingest[TO_TRANSLATE], translation[EXPLANATIONS], translation[PROOFS], *points],
        piecewise=True,
    )
    yield checking
    if blueprint.settings.judge is None:
        return
    judging = AskStage(
        blueprint.id("judge", *cell),
        judge,
        outputs=[JUDGE_REPLIES],
        inputs=[checking[STEP_ITEMS], checking[POINT_ITEMS]],
        prompts=blueprint.prompts("lean_judge_step", "lean_judge_point"),
        models=[blueprint.settings.judge],
        piecewise=True,
    )
    yield judging
    yield ComputeStage(
        blueprint.id("verdicts", *cell),
        read_verdicts,
        outputs=[MACHINE_LABELS],
        inputs=[judging[JUDGE_REPLIES]],
        piecewise=True,
    )
    if size := blueprint.settings.audit:
        yield from _audit_stages(blueprint, checking, judging, size)


def _audit_stages(
    blueprint: Blueprint[LeanExperiment], checking: BaseStage, judging: AskStage, size: int
) -> Iterator[BaseStage]:
    """These have tables of their own, so that no planted text can reach a real figure."""
    cell = checking.id.model, checking.id.method
    planting = ComputeStage(
        blueprint.id("plant", *cell),
        partial(plant, size=size, seed=blueprint.settings.seed),
        outputs=[AUDIT_ITEMS],
        inputs=[checking[STEP_ITEMS]],
    )
    yield planting
    auditing = AskStage(
        blueprint.id("audit", *cell),
        judge_audited,
        outputs=[AUDIT_REPLIES],
        inputs=[planting[AUDIT_ITEMS]],
        prompts=blueprint.prompts("lean_judge_step"),
        models=judging.models,
        piecewise=True,
    )
    yield auditing
    yield ComputeStage(
        blueprint.id("audit_verdicts", *cell),
        read_audit_verdicts,
        outputs=[AUDIT_LABELS],
        inputs=[auditing[AUDIT_REPLIES]],
    )


def shared_stages(warehouse: Path) -> Iterator[BaseStage]:
    imports = sorted((warehouse / LABELS_FOLDER).glob("[0-9]*.json"))
    yield ComputeStage(
        StageId(stage="lean.human_labels"),
        publish,
        outputs=[HUMAN_LABELS],
        files=[SourceFile(path, f"warehouse/{LABELS_FOLDER}/{path.name}") for path in imports],
    )
