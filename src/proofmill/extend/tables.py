"""The tables that the pipeline itself fills."""

from proofmill.llm.tables import LLM_CALLS, MODELS
from proofmill.warehouse.schema import BOOLEAN, EXPERIMENT, TEXT, Column, Table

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

CORE_TABLES = (LLM_CALLS, MODELS, INPUT_PROBLEMS)
