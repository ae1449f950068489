"""The tables that the pipeline itself fills."""

from proofmill.llm.tables import LLM_CALLS, MODELS
from proofmill.warehouse.schema import (
    BOOLEAN,
    CELL,
    CELL_KEY,
    EXPERIMENT,
    INTEGER,
    REPEAT,
    STATUS,
    TEXT,
    TEXTS,
    Column,
    Table,
)

INPUT_PROBLEMS = Table(
    "input_problems",
    "One row per item of an input that was left out, or that deserves a look.",
    (
        EXPERIMENT,
        Column("file", TEXT, "The input file."),
        Column("place", TEXT, "Where in the file."),
        Column("message", TEXT, "What is wrong, and how to mend it."),
        Column("warning", BOOLEAN, "Whether it only informs. Otherwise the run exits with 2."),
    ),
)

ITEM_ID = Column("item_id", TEXT, "The item's id.")
_INPUT = Column("input", TEXT, "The text that is put to the model.")
_TARGET = Column("target", TEXT, "The right answer, as JSON.")
_FIELDS = Column("fields", TEXT, "Its other facts, as JSON.")
ITEM_COLUMNS = (ITEM_ID, _INPUT, _TARGET, _FIELDS)

# An evaluation's stages hand these to each other. No mart's name can begin with an underscore.
INPUTS = Table(
    "_inputs",
    "One row per item, with all that a method may see of it.",
    (ITEM_ID, _INPUT, _FIELDS),
    key=("item_id",),
    internal=True,
)

TARGETS = Table(
    "_targets", "One row per item.", (ITEM_ID, _TARGET), key=("item_id",), internal=True
)

EXAMPLES = Table(
    "_examples",
    "One row per solved item that a prompt may show.",
    ITEM_COLUMNS,
    key=("item_id",),
    internal=True,
)

REPLIES = Table(
    "_replies",
    "One row per reply that counts towards an answer, before it is read.",
    (
        *CELL,
        REPEAT,
        ITEM_ID,
        Column("draw", INTEGER, "Its number among the answer's replies, from 0."),
        Column("path", TEXTS, "The name that each modifier gave it, the outermost first."),
        STATUS,
        Column("reply", TEXT, "The reply, or the error."),
    ),
    key=(*CELL_KEY, "item_id", "draw"),
    internal=True,
)

CORE_TABLES = (LLM_CALLS, MODELS, INPUT_PROBLEMS, INPUTS, TARGETS, EXAMPLES, REPLIES)
