"""The tables that the exam study's stages fill."""

from proofmill.extend.evaluation.standard import VERIFICATION
from proofmill.warehouse.schema import (
    BOOLEAN,
    CELL,
    CELL_KEY,
    EXPERIMENT,
    INTEGER,
    INTEGERS,
    REPEAT,
    STATUS,
    TEXT,
    Column,
    Table,
)

_YEAR = Column("year", INTEGER, "The year of the exam.")
QUESTION = (
    _YEAR,
    Column("subject", TEXT, "constitution, civil or criminal."),
    Column("question", INTEGER, "The question's number within its year and subject."),
)
_QUESTION_KEY = ("year", "subject", "question")

QUESTIONS = Table(
    "exam_questions",
    "One row per whole question, of the training and the test years.",
    (
        EXPERIMENT,
        *QUESTION,
        Column("split", TEXT, "train or test."),
        Column("text", TEXT, "The whole question, as the model sees it."),
        Column("points", INTEGER, "What a right answer earns."),
        Column("answer", TEXT, "The right answer, a digit for each slot; empty if voided."),
        Column("slots", INTEGERS, "The numbers of its boxes on the answer sheet."),
        Column("form", TEXT, "single (one slot), sequence (several, in order) or any_order."),
        Column("partial_slots", INTEGER, "The right slots that earn partial credit, if any do."),
        Column("partial_points", INTEGER, "The points that they earn."),
        Column("voided", BOOLEAN, "Whether it was withdrawn, with full points for everyone."),
        Column("note", TEXT, "The answer key's remark on it, if any."),
        Column("file", TEXT, "The file that it was read from."),
        Column("mock", BOOLEAN, "Whether it is from a mock exam, and not a real one."),
    ),
    key=("experiment", *_QUESTION_KEY),
)

YEARS = Table(
    "exam_years",
    "One row per test year.",
    (
        EXPERIMENT,
        _YEAR,
        Column("pass_mark", INTEGER, "The points needed to pass; null if none applies."),
        Column("why_no_mark", TEXT, "Why no pass mark applies."),
    ),
    key=("experiment", "year"),
)

ANSWERS = Table(
    "exam_answers",
    "One row per answer. Its prompts and replies are in llm_calls, under the same item_id.",
    (
        *CELL,
        REPEAT,
        *QUESTION,
        Column("item_id", TEXT, "The question's name in llm_calls, such as 2024-civil-3."),
        STATUS,
        Column("answer", TEXT, "The digits that were answered; null unless the status is ok."),
        Column("correct", BOOLEAN, "Whether it is wholly right; null if the request failed."),
        Column("points", INTEGER, "The points that it earns; null if the request failed."),
        Column("right_slots", INTEGERS, "The slots that it gets right."),
        Column("strict", BOOLEAN, "Whether the reply was digits alone."),
        Column("first_answer", TEXT, "The digits that were answered before verification."),
        Column("first_points", INTEGER, "The points that those would have earned."),
        VERIFICATION,
        Column("detail", TEXT, "Why it is unparsed or an error; the votes."),
        Column("scoring", TEXT, "official or paper: the rule that gave the points, if any."),
    ),
    key=(*CELL_KEY, *_QUESTION_KEY),
)


def item_id(year: int, subject: str, question: int) -> str:
    return f"{year}-{subject}-{question}"
