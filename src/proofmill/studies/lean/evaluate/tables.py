"""The labels that the Lean study's evaluation gives, and the tables that hold them."""

from proofmill.studies.lean.tables import BY_FILE, FILE, STEP, THEOREM
from proofmill.warehouse.schema import (
    CELL,
    CELL_KEY,
    EXPERIMENT,
    INTEGER,
    REPEAT,
    STATUS,
    TEXT,
    TEXTS,
    TIME,
    Column,
    Table,
)

CORRECT = "correct"
FAULTS = ("misinformation", "insufficient", "unnecessary", "irrelevant", "untranslated")
CATEGORIES = (CORRECT, *FAULTS)
MARKS = ("met", "partly", "missed")
JUDGE = "judge"
MECHANICAL = "mechanical"
UNTOUCHED = "untouched"
LABELS_FOLDER = "labels"

_LABEL_ID = Column("label_id", TEXT, "A hash of the exact text that is judged.")
_LABELLER = Column("labeller", TEXT, "judge, mechanical, or the name given to `label import`.")
_LABELS = Column("labels", TEXTS, "A step's categories, or a key point's one mark.")
_POSITION = Column("position", INTEGER, "The key point's number within its theorem, from 1.")
_POINT = Column("point", TEXT, "Something that a good proof in words must say.")
_REPLY = Column("reply", TEXT, "The judge's reply.")
_SHOWN_OF_A_STEP = (
    Column("tactic", TEXT, "As written."),
    Column("goals_before", TEXT, "The goals before it."),
    Column("goals_after", TEXT, "The goals after it."),
    Column("premises", TEXT, "What it uses, with statements."),
    Column("explanation", TEXT, "The step in plain words."),
)

KEY_POINTS = Table(
    "key_points",
    "One row per key point of a theorem that is translated.",
    (
        EXPERIMENT,
        FILE,
        THEOREM,
        _POSITION,
        _POINT,
        Column("written_by", TEXT, "judge if drawn from a reference, or else what its file says."),
    ),
    key=("experiment", "file", "theorem", "position"),
    **BY_FILE,
)

REFERENCES = Table(
    "lean_references",
    "One row per theorem that has a reference proof and no key points.",
    (EXPERIMENT, FILE, THEOREM, Column("reference", TEXT, "A proof in words.")),
    key=("experiment", "file", "theorem"),
    internal=True,
)

DRAWN = Table(
    "lean_drawn_points",
    "One row per reference proof that the judge was asked to draw key points from.",
    (EXPERIMENT, FILE, THEOREM, STATUS, _REPLY),
    key=("experiment", "file", "theorem"),
    internal=True,
)

STEP_ITEMS = Table(
    "lean_steps_to_label",
    "One row per explanation whose status is ok, with all that a labeller is shown.",
    (
        *CELL,
        REPEAT,
        FILE,
        THEOREM,
        STEP,
        _LABEL_ID,
        *_SHOWN_OF_A_STEP,
    ),
    key=(*CELL_KEY, "file", "theorem", "step"),
    **BY_FILE,
    internal=True,
)

POINT_ITEMS = Table(
    "lean_points_to_label",
    "One row per key point of a translation whose status is ok.",
    (
        *CELL,
        REPEAT,
        FILE,
        THEOREM,
        _POSITION,
        _LABEL_ID,
        _POINT,
        Column("statement", TEXT, "The statement in plain words."),
        Column("proof", TEXT, "The proof in plain words."),
    ),
    key=(*CELL_KEY, "file", "theorem", "position"),
    **BY_FILE,
    internal=True,
)

JUDGE_REPLIES = Table(
    "lean_judge_replies",
    "One row per text that the judge was asked about.",
    (*CELL, REPEAT, FILE, _LABEL_ID, STATUS, _REPLY),
    key=(*CELL_KEY, "file", "label_id"),
    **BY_FILE,
    internal=True,
)

MACHINE_LABELS = Table(
    "lean_machine_labels",
    "One row per text and labeller, for the judge and the mechanical checks.",
    (*CELL, REPEAT, FILE, _LABEL_ID, _LABELLER, STATUS, _LABELS),
    key=(*CELL_KEY, "file", "label_id", "labeller"),
    internal=True,
)

_AUDITED = (
    *CELL,
    REPEAT,
    FILE,
    THEOREM,
    STEP,
    Column(
        "kind", TEXT, "The fault that was planted, or untouched for a text that is asked again."
    ),
)
_AUDIT_KEY = (*CELL_KEY, "file", "theorem", "step", "kind")

AUDIT_ITEMS = Table(
    "lean_audit_items",
    "One row per text of the judge's audit, with all that the judge is shown.",
    (
        *_AUDITED,
        Column("audit_id", TEXT, "Its item_id in llm_calls."),
        Column("expected", TEXTS, "The categories that describe the planted fault."),
        *_SHOWN_OF_A_STEP,
    ),
    key=_AUDIT_KEY,
    **BY_FILE,
    internal=True,
)

AUDIT_REPLIES = Table(
    "lean_audit_replies",
    "One row per text of the judge's audit, with the reply.",
    (*_AUDITED, STATUS, _REPLY),
    key=_AUDIT_KEY,
    **BY_FILE,
    internal=True,
)

AUDIT_LABELS = Table(
    "lean_audit_labels",
    "One row per text of the judge's audit, with the verdict.",
    (*_AUDITED, STATUS, _LABELS),
    key=_AUDIT_KEY,
    internal=True,
)

HUMAN_LABELS = Table(
    "human_labels",
    "One row per person and text: the label imported last, even if the text has since changed.",
    (
        _LABELLER,
        _LABEL_ID,
        _LABELS,
        Column("sheet", TEXT, "The name of the file that it was imported from."),
        Column("imported_at", TIME, "When, in UTC."),
    ),
    key=("labeller", "label_id"),
)

LABEL_TABLES = (
    KEY_POINTS,
    REFERENCES,
    DRAWN,
    STEP_ITEMS,
    POINT_ITEMS,
    JUDGE_REPLIES,
    MACHINE_LABELS,
    AUDIT_ITEMS,
    AUDIT_REPLIES,
    AUDIT_LABELS,
    HUMAN_LABELS,
)
