"""The tables of the open-book exam."""

from proofmill.extend.tables import ITEM_ID
from proofmill.studies.exam.tables import QUESTION
from proofmill.warehouse.schema import (
    BOOLEAN,
    CELL,
    CELL_KEY,
    EXPERIMENT,
    INTEGER,
    REPEAT,
    TEXT,
    TEXTS,
    Column,
    Table,
)

LAW = Column("law", TEXT, "The law's title, such as 民法 or 日本国憲法.")
ARTICLE = Column("article", TEXT, "The article's number: 709, or 3-2 for 第三条の二.")
_QUESTION_ID = Column("item_id", TEXT, "The question's name in llm_calls, such as 2024-civil-3.")

STATUTES = Table(
    "exam_statutes",
    "One row per article of the experiment's statutes.",
    (
        EXPERIMENT,
        LAW,
        ARTICLE,
        Column("position", INTEGER, "Its place in its law, from 1."),
        Column("caption", TEXT, "Its caption without the brackets, if it has one."),
        Column("text", TEXT, "Its paragraphs and their items, a line each."),
    ),
    key=("experiment", "law", "position"),
)

RETRIEVALS = Table(
    "exam_retrievals",
    "One row per article that was retrieved for a statement of a test question.",
    (
        EXPERIMENT,
        *QUESTION,
        _QUESTION_ID,
        Column("statement", TEXT, "Its label, such as ア or 1; empty for the question as a whole."),
        Column("rank", INTEGER, "The article's place in the statement's list, from 1."),
        LAW,
        ARTICLE,
        Column("found_by", TEXT, "named (by the question), search, or reference (of an article)."),
        Column("shown", BOOLEAN, "Whether `+statutes` shows the article with this question."),
    ),
    key=("experiment", "item_id", "statement", "rank"),
    split_by="item_id",
)

PASSAGES = Table(
    "_exam_passages",
    "One row per test question.",
    (ITEM_ID, Column("statutes", TEXTS, "The articles that `+statutes` shows, as it shows them.")),
    key=("item_id",),
    split_by="item_id",
    internal=True,
)

CITATIONS = Table(
    "exam_citations",
    "One row per answer and article that its replies cite, if the experiment has statutes.",
    (
        *CELL,
        REPEAT,
        *QUESTION,
        _QUESTION_ID,
        Column("law", TEXT, "The law's title; null if the reply leaves it open."),
        ARTICLE,
        Column("article_exists", BOOLEAN, "False if invented; null if the statutes cannot tell."),
        Column("shown", BOOLEAN, "Whether `+statutes` showed it with the question."),
    ),
    key=(*CELL_KEY, "item_id", "law", "article"),
    split_by="item_id",
)

REFERENCES = Table(
    "exam_references",
    "One row per article that `references` gives for a statement of a question that is sat.",
    (
        EXPERIMENT,
        *QUESTION,
        _QUESTION_ID,
        Column("statement", TEXT, "Its label, such as ア or 1; empty for the question as a whole."),
        LAW,
        ARTICLE,
    ),
    key=("experiment", "item_id", "statement", "law", "article"),
)
