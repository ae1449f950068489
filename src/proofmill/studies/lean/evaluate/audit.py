"""The stage that takes a sample of a cell's explanations, and plants faults in them.

The judge gets planted texts in the same form as real ones, and is asked about each untouched text a
second time. `seed` decides the sample, and raising `audit` only adds to it. `plan` counts too few
of these requests until the explanations exist. Planted texts are in no other table, sheet or score,
so the regression gate never sees them.

A kind that applied to no text has no rows in `judge_audit`. A judge that flags everything has a
`flagged` share of 1, which is why the figures that end in `_if_passed` are the ones to read. An
untouched text may itself be wrong, so its flags are not all false alarms. At temperature 0,
`changed` shows only the server's own noise.
"""

from typing import Any

from proofmill.extend.job import Job, Tables
from proofmill.files import digest
from proofmill.studies.lean.evaluate.planting import Explained, Planted, plantings
from proofmill.studies.lean.evaluate.tables import AUDIT_ITEMS, STEP_ITEMS, UNTOUCHED

Row = dict[str, Any]

_MAX_OTHERS = 200  # Bounds the search for another step's text, where few or none would do.


def plant(job: Job, size: int, seed: int) -> Tables:
    rows = _shuffled(job.rows(STEP_ITEMS), seed)
    steps = [Explained(*(row[name] for name in Explained._fields)) for row in rows]
    texts: list[Row] = []
    for place, row in enumerate(rows[:size]):
        others = (steps[(place + n) % len(steps)] for n in range(1, min(len(steps), _MAX_OTHERS)))
        untouched = Planted(UNTOUCHED, [], row["explanation"])
        texts += (
            row | each._asdict() | {"audit_id": f"{each.kind}-{row['label_id']}"}
            for each in (untouched, *plantings(steps[place], others, seed))
        )
    return {AUDIT_ITEMS: texts}


def _shuffled(rows: list[Row], seed: int) -> list[Row]:
    """Each text once. The order ignores the wording, so cells are audited on the same steps."""

    def place(row: Row) -> tuple[str, str]:
        return digest([seed, row["theorem"], row["step"], row["repeat"]]), row["file"]

    once: dict[str, Row] = {}
    for row in sorted(rows, key=place):
        once.setdefault(row["label_id"], row)
    return list(once.values())
