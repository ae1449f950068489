"""The tables that the pipeline itself fills."""

from proofmill.llm.tables import LLM_CALLS, MODELS
from proofmill.warehouse.order import CELLS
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
_FIELD = Column("field", TEXT, "The column's name in the source.")
CLUSTER = Column("cluster", TEXT, "Shared by related items.")
ITEM_COLUMNS = (ITEM_ID, _INPUT, _TARGET, _FIELDS)

ITEM_FIELDS = Table(
    "item_fields",
    "One row per item and column of its source.",
    (
        EXPERIMENT,
        ITEM_ID,
        _FIELD,
        Column("value", TEXT, "Its value; JSON for a list or an object."),
        Column("is_target", BOOLEAN, "Whether it gives the answer, so that no prompt may use it."),
    ),
    key=("experiment", "item_id", "field"),
    split_by="item_id",
)

# An evaluation's stages hand these to each other. No mart's name can begin with an underscore.
INPUTS = Table(
    "_inputs",
    "One row per item, with all that a method may see of it.",
    (EXPERIMENT, ITEM_ID, _INPUT, _FIELDS),
    key=("item_id",),
    split_by="item_id",
    internal=True,
)

TARGETS = Table(
    "_targets",
    "One row per item.",
    (EXPERIMENT, ITEM_ID, _TARGET, CLUSTER),
    key=("item_id",),
    split_by="item_id",
    internal=True,
)

LEFT_OUT = Table(
    "_left_out",
    "One row per item that `limit` drops.",
    (ITEM_ID,),
    key=("item_id",),
    split_by="item_id",
    internal=True,
)

BREAKDOWNS = Table(
    "_breakdowns",
    "One row per column that `by` names, in its order.",
    (EXPERIMENT, _FIELD),
    internal=True,
)

EXAMPLES = Table(
    "_examples",
    "One row per solved item that a prompt may show.",
    (*ITEM_COLUMNS, Column("columns", TEXT, "Its source's columns, as JSON.")),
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
        Column("reply", TEXT, "The reply, or the error. With a digest, only its two ends."),
        Column("digest", TEXT, "Names a long reply, which is stored in llm_calls alone."),
    ),
    key=(*CELL_KEY, "item_id", "draw"),
    split_by="item_id",
    internal=True,
)

SCORES = Table(
    "_scores",
    "One row per answer of any evaluation, for what is the same in all of them.",
    (
        *CELL,
        REPEAT,
        ITEM_ID,
        STATUS,
        Column("answer", TEXT, "What was read from the reply, spelt alike for equal answers."),
        Column("correct", BOOLEAN, "Whether it is right; null if the request failed."),
    ),
    key=(*CELL_KEY, "item_id"),
    split_by="item_id",
    internal=True,
)

ITEM_TABLES = (INPUTS, TARGETS, EXAMPLES, LEFT_OUT, BREAKDOWNS, ITEM_FIELDS)
CORE_TABLES = (LLM_CALLS, MODELS, CELLS, INPUT_PROBLEMS, *ITEM_TABLES, REPLIES, SCORES)
