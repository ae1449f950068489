"""Ids that tie a label to the exact text that it judged.

Imported labels are stored under them, so what they hash must never change. They hold no file,
position or cell: a label follows a moved theorem, and serves every cell that wrote the same text.
"""

from proofmill.files import digest
from proofmill.studies.lean.proofs import Step

# A word in front keeps a spreadsheet from reading an id as a number or a date.
STEP_PREFIX = "step-"
POINT_PREFIX = "point-"
_LENGTH = 16


def step_id(theorem: str, step: Step, occurrence: int, explanation: str) -> str:
    """`occurrence` counts the proof's earlier steps that have the same tactic and goals."""
    judged = [theorem, step.tactic, step.goals_before, step.goals_after, occurrence, explanation]
    return STEP_PREFIX + digest(judged)[:_LENGTH]


def point_id(theorem: str, point: str, statement: str, proof: str) -> str:
    return POINT_PREFIX + digest([theorem, point, statement, proof])[:_LENGTH]
