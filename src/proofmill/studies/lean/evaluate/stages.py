"""Declares the stages that evaluate translations."""

from collections.abc import Iterator
from pathlib import Path

from proofmill.extend.stage import Stage
from proofmill.extend.study import RECORD_SUFFIXES, Blueprint
from proofmill.reading.sources import SourceFile, find_sources
from proofmill.studies.lean.evaluate.tables import (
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
from proofmill.studies.lean.settings import LeanExperiment
from proofmill.studies.lean.tables import EXPLANATIONS, EXTRACTED, PROOFS, THEOREMS, TO_TRANSLATE
from proofmill.warehouse.manifest import StageId

_BUILT_IN_POINTS = SourceFile(
    Path(__file__).parents[1] / "samples" / "key_points.jsonl", "the built-in key points"
)


def key_point_stages(blueprint: Blueprint[LeanExperiment], ingest: Stage) -> list[Stage]:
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
    given = Stage(
        blueprint.id("key_points"),
        "proofmill.studies.lean.evaluate.key_points:read_given",
        outputs=[KEY_POINTS, REFERENCES],
        inputs=[ingest[TO_TRANSLATE], ingest[THEOREMS], *extracted],
        files=files,
        settings={"has_judge": settings.judge is not None},
    )
    if settings.judge is None or not settings.key_points:
        return [given]
    draw = Stage(
        blueprint.id("draw_points"),
        "proofmill.studies.lean.evaluate.judge:draw_points",
        outputs=[DRAWN],
        inputs=[given[REFERENCES]],
        prompts=blueprint.prompts("lean_judge_draw"),
        models=[settings.judge],
    )
    drawn = Stage(
        blueprint.id("read_points"),
        "proofmill.studies.lean.evaluate.verdicts:read_drawn_points",
        outputs=[KEY_POINTS],
        inputs=[draw[DRAWN]],
    )
    return [given, draw, drawn]


def evaluation_stages(
    blueprint: Blueprint[LeanExperiment], ingest: Stage, translation: Stage, key_points: list[Stage]
) -> Iterator[Stage]:
    """The stages that label one cell's translations."""
    cell = translation.id.model, translation.id.method
    points = [stage[KEY_POINTS] for stage in key_points if KEY_POINTS in stage.outputs]
    check = Stage(
        blueprint.id("check", *cell),
        "proofmill.studies.lean.evaluate.check:check",
        outputs=[STEP_ITEMS, POINT_ITEMS, MACHINE_LABELS],
        inputs=[ingest[TO_TRANSLATE], translation[EXPLANATIONS], translation[PROOFS], *points],
    )
    yield check
    if blueprint.settings.judge is None:
        return
    judge = Stage(
        blueprint.id("judge", *cell),
        "proofmill.studies.lean.evaluate.judge:judge",
        outputs=[JUDGE_REPLIES],
        inputs=[check[STEP_ITEMS], check[POINT_ITEMS]],
        prompts=blueprint.prompts("lean_judge_step", "lean_judge_point"),
        models=[blueprint.settings.judge],
    )
    yield judge
    yield Stage(
        blueprint.id("verdicts", *cell),
        "proofmill.studies.lean.evaluate.verdicts:read_verdicts",
        outputs=[MACHINE_LABELS],
        inputs=[judge[JUDGE_REPLIES]],
    )


def shared_stages(warehouse: Path) -> Iterator[Stage]:
    imports = sorted((warehouse / LABELS_FOLDER).glob("[0-9]*.json"))
    yield Stage(
        StageId(stage="lean.human_labels"),
        "proofmill.studies.lean.evaluate.labels:publish",
        outputs=[HUMAN_LABELS],
        files=[SourceFile(path, f"warehouse/{LABELS_FOLDER}/{path.name}") for path in imports],
    )
