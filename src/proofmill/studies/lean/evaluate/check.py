"""The check stage: lists the texts that labellers are shown, and labels steps mechanically."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from proofmill.extend.job import Job, Tables
from proofmill.studies.lean.evaluate.label_ids import point_id, step_id
from proofmill.studies.lean.evaluate.mechanical import faults_in, letters_of
from proofmill.studies.lean.evaluate.tables import (
    KEY_POINTS,
    MACHINE_LABELS,
    MECHANICAL,
    POINT_ITEMS,
    STEP_ITEMS,
)
from proofmill.studies.lean.proofs import Step, Theorem
from proofmill.studies.lean.tables import EXPLANATIONS, PROOFS, TO_TRANSLATE

Row = dict[str, Any]


def check(job: Job) -> Tables:
    explained = defaultdict(list)
    for row in job.rows(EXPLANATIONS):
        if row["status"] == "ok" and row["explanation"]:
            explained[row["file"], row["theorem"], row["step"]].append(row)

    items: list[Row] = []
    labels: dict[tuple[int, str, str], Row] = {}
    for theorem in map(Theorem.model_validate_json, job.read(TO_TRANSLATE)["json"]):
        letters = letters_of(theorem)
        for step, occurrence in _with_occurrences(theorem):
            shown = step.model_dump(include={"tactic", "goals_before", "goals_after"})
            shown["premises"] = "\n".join(
                " : ".join(filter(None, (each.name, each.statement))) for each in step.premises
            )
            for row in explained[theorem.file, theorem.name, step.step]:
                label_id = step_id(theorem.name, step, occurrence, row["explanation"])
                items.append({**row, **shown, "label_id": label_id})
                labels[row["repeat"], theorem.file, label_id] = {
                    "repeat": row["repeat"],
                    "file": theorem.file,
                    "label_id": label_id,
                    "labeller": MECHANICAL,
                    "status": "ok",
                    "labels": faults_in(row["explanation"], step, letters),
                }
    return {STEP_ITEMS: items, POINT_ITEMS: _points(job), MACHINE_LABELS: list(labels.values())}


def _with_occurrences(theorem: Theorem) -> Iterator[tuple[Step, int]]:
    seen: Counter[tuple[str, str, str]] = Counter()
    for step in theorem.steps:
        looks = step.tactic, step.goals_before, step.goals_after
        yield step, seen[looks]
        seen[looks] += 1


def _points(job: Job) -> list[Row]:
    if KEY_POINTS not in job.inputs:
        return []
    proofs = job.read(PROOFS).filter(status="ok").fill_null("")
    rows = proofs.join(job.read(KEY_POINTS), on=("file", "theorem")).to_dicts()
    return [
        {**row, "label_id": point_id(row["theorem"], row["point"], row["statement"], row["proof"])}
        for row in rows
    ]
