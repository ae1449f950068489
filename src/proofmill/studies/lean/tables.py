"""The tables that the Lean study's extraction and translation fill."""

from typing import Any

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

FILE = Column("file", TEXT, "The Lean file.")
THEOREM = Column("theorem", TEXT, "The theorem's full name.")
STEP = Column("step", INTEGER, "The step's number within its proof, from 1.")
BY_FILE: dict[str, Any] = {"split_by": "file", "piece_size": 1}
"""Each Lean file is a piece, since files are what users add and edit."""
_JSON = Column("json", TEXT, "The whole `Theorem`, as JSON.")

_FOUNDATIONS = (
    Column(
        "rests_on_sorry", BOOLEAN, "Whether it or anything beneath it has a sorry; null if unknown."
    ),
    Column("axioms", TEXTS, "The project's own axioms that it rests on."),
)

EXTRACTED = Table(
    "lean_extracted",
    "One row per theorem of a source file, before `limit`.",
    (EXPERIMENT, FILE, THEOREM, _JSON),
    key=("experiment", "file", "theorem"),
    internal=True,
)

OUTLINES = Table(
    "lean_outlines",
    "One row per Lean file, with all that was extracted from it besides theorems.",
    (EXPERIMENT, FILE, Column("json", TEXT, "The whole `Outline`, as JSON.")),
    key=("experiment", "file"),
    internal=True,
)

TO_TRANSLATE = Table(
    "lean_to_translate",
    "One row per theorem to translate. It holds no positions, so moving a theorem changes nothing.",
    (EXPERIMENT, FILE, THEOREM, _JSON),
    key=("experiment", "file", "theorem"),
    internal=True,
    **BY_FILE,
)

THEOREMS = Table(
    "lean_theorems",
    "One row per theorem, those that are not translated included.",
    (
        EXPERIMENT,
        FILE,
        THEOREM,
        Column("line", INTEGER, "Where it begins in the file, from 1."),
        Column("status", TEXT, "ok, error or sorry. Only ok theorems are translated."),
        Column("message", TEXT, "What Lean said, if the status is not ok."),
        Column("formal_statement", TEXT, "The statement in Lean."),
        Column("source", TEXT, "The whole declaration as written."),
        Column("doc", TEXT, "Its docstring."),
        Column("definitions", TEXT, "What the statement uses, in JSON, like lean_steps.premises."),
        *_FOUNDATIONS,
    ),
    key=("experiment", "file", "theorem"),
    **BY_FILE,
)

NAME = Column("name", TEXT, "The declaration's full name.")

DEFINITIONS = Table(
    "lean_definitions",
    "One row per definition, instance, structure, class, inductive type or axiom of the source.",
    (
        EXPERIMENT,
        FILE,
        NAME,
        Column("kind", TEXT, "definition or axiom."),
        Column("line", INTEGER, "Where it begins in the file, from 1."),
        Column("status", TEXT, "ok, error or sorry."),
        Column("source", TEXT, "The whole declaration as written."),
        Column("doc", TEXT, "Its docstring."),
        *_FOUNDATIONS,
    ),
    key=("experiment", "file", "name"),
    **BY_FILE,
)

TO_DEFINE = Table(
    "lean_to_define",
    "One row per definition to translate, without its position.",
    (EXPERIMENT, FILE, NAME, _JSON),
    key=("experiment", "file", "name"),
    internal=True,
)

DEPENDENCIES = Table(
    "lean_dependencies",
    "One row per use of one declaration of the source by another.",
    (
        EXPERIMENT,
        FILE,
        NAME,
        Column("uses", TEXT, "The full name of the declaration that it uses."),
        Column("uses_file", TEXT, "That declaration's file."),
        Column("in_statement", BOOLEAN, "Whether its statement, or a definition's body, has it."),
    ),
    key=("experiment", "file", "name", "uses", "uses_file"),
    **BY_FILE,
)

MODULE_DOCS = Table(
    "lean_module_docs",
    "One row per /-! … -/ comment of the source. These hold its section headings.",
    (
        EXPERIMENT,
        FILE,
        Column("line", INTEGER, "Where it begins in the file, from 1."),
        Column("text", TEXT, "Its Markdown."),
    ),
    key=("experiment", "file", "line"),
    **BY_FILE,
)

STEPS = Table(
    "lean_steps",
    "One row per written tactic. A proof term is one step.",
    (
        EXPERIMENT,
        FILE,
        THEOREM,
        STEP,
        Column("parent_step", INTEGER, "The step whose goal or branch this one helps to prove."),
        Column("tactic", TEXT, "As written, with … for the proofs that hang under it."),
        Column("kind", TEXT, "Its leading keyword, or term."),
        Column("goals_before", TEXT, "The goals before it, as Lean prints them."),
        Column("goals_after", TEXT, "The goals after it, or no goals."),
        Column(
            "premises",
            TEXT,
            "What it names, in JSON: each one's name, statement, doc, module, own.",
        ),
        Column("line", INTEGER, "Where it begins in the file, from 1."),
        Column("column", INTEGER, "Where it begins in that line, from 0."),
    ),
    key=("experiment", "file", "theorem", "step"),
    **BY_FILE,
)

EXPLANATIONS = Table(
    "step_explanations",
    "One row per explained step.",
    (
        *CELL,
        REPEAT,
        FILE,
        THEOREM,
        STEP,
        STATUS,
        Column("explanation", TEXT, "The step in plain words."),
        Column("summary", TEXT, "The step with all that hangs under it, if that was summarized."),
    ),
    key=(*CELL_KEY, "file", "theorem", "step"),
    **BY_FILE,
)

INFORMAL_DEFINITIONS = Table(
    "informal_definitions",
    "One row per translated definition or axiom.",
    (*CELL, FILE, NAME, STATUS, Column("description", TEXT, "What it means, in plain words.")),
    key=("experiment", "model", "method", "file", "name"),
)

PROOFS = Table(
    "informal_proofs",
    "One row per translated theorem.",
    (
        *CELL,
        REPEAT,
        FILE,
        THEOREM,
        STATUS,
        Column("statement", TEXT, "The statement in plain words."),
        Column("proof", TEXT, "The proof in plain words."),
    ),
    key=(*CELL_KEY, "file", "theorem"),
    **BY_FILE,
)
