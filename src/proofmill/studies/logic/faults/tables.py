"""The tables of the stage that locates faults."""

from proofmill.warehouse.schema import BOOLEAN, CELL, CELL_KEY, INTEGER, REPEAT, TEXT, Column, Table

_ANSWER = (*CELL, REPEAT, Column("sample_id", TEXT, "A hash of the argument's text."))

FAULTS = Table(
    "logic_faults",
    "One row per fault of a translation, against the gold formulas.",
    (
        *_ANSWER,
        Column("place", TEXT, "premise or conclusion."),
        Column("premise", INTEGER, "Which of the answer's premises, from 1; null if it has none."),
        Column("path", TEXT, "Where in the translation's JSON, such as premises[0].formula.if."),
        Column(
            "kind",
            TEXT,
            "negation, connective, quantifier, direction, missing, extra, symbol or other.",
        ),
        Column("expected", TEXT, "What should stand there; null for an extra premise."),
        Column("found", TEXT, "What stands there, in the gold names; null for a missing premise."),
    ),
)

TRANSLATIONS = Table(
    "logic_translations",
    "One row per readable translation of an argument that has gold formulas.",
    (
        *_ANSWER,
        Column("faithful", BOOLEAN, "Whether it has no fault; null if it is too large to search."),
    ),
    key=(*CELL_KEY, "sample_id"),
)

TABLES = (FAULTS, TRANSLATIONS)
