"""The tables that the exam study's stages fill."""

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
_QUESTION = (
    _YEAR,
    Column("subject", TEXT, "constitution, civil or criminal."),
    Column("question", INTEGER, "The question's number within its year and subject."),
)
_QUESTION_KEY = ("year", "subject", "question")
_ITEM_ID = Column("item_id", TEXT, "The question's name in llm_calls, such as 2024-civil-3.")
_TEXT = Column("text", TEXT, "The whole question, as the model sees it.")
_KEY = Column("answer", TEXT, "The right answer, a digit for each slot; empty if voided.")

QUESTIONS = Table(
    "exam_questions",
    "One row per whole question, of the training and the test years.",
    (
        EXPERIMENT,
        *_QUESTION,
        Column("split", TEXT, "train or test."),
        _TEXT,
        Column("points", INTEGER, "What a right answer earns."),
        _KEY,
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

# The next two are all that a method can read, so no prompt can hold a test question's key.
ASKED = Table(
    "exam_asked",
    "One row per test question, without its key.",
    (EXPERIMENT, _ITEM_ID, _TEXT),
    key=("experiment", "item_id"),
    internal=True,
)

EXAMPLES = Table(
    "exam_examples",
    "One row per training question that a prompt may show.",
    (EXPERIMENT, _ITEM_ID, _TEXT, _KEY),
    key=("experiment", "item_id"),
    internal=True,
)

REPLIES = Table(
    "exam_replies",
    "One row per answer, before it is read.",
    (
        *CELL,
        REPEAT,
        _ITEM_ID,
        STATUS,
        Column("reply", TEXT, "The reply, or the error."),
        Column("review_status", TEXT, "The status of the verification's reply, if one was asked."),
        Column("review", TEXT, "The verification's reply."),
    ),
    key=(*CELL_KEY, "item_id"),
    internal=True,
)

ANSWERS = Table(
    "exam_answers",
    "One row per answer. Its prompts and replies are in llm_calls, under the same item_id.",
    (
        *CELL,
        REPEAT,
        *_QUESTION,
        _ITEM_ID,
        STATUS,
        Column("answer", TEXT, "The digits that were answered; null unless the status is ok."),
        Column("correct", BOOLEAN, "Whether it is wholly right; null if the request failed."),
        Column("points", INTEGER, "The points that it earns; null if the request failed."),
        Column("right_slots", INTEGERS, "The slots that it gets right."),
        Column("strict", BOOLEAN, "Whether the reply was digits alone."),
        Column("first_answer", TEXT, "The digits that were answered before verification."),
        Column("first_points", INTEGER, "The points that those would have earned."),
        Column(
            "verification",
            TEXT,
            "What verification did: kept, mended (wrong to right), broke (right to wrong), changed "
            "(wrong to another wrong), unreadable (the first answer stands) or skipped (there was "
            "no answer to review).",
        ),
        Column("detail", TEXT, "Why it is unparsed or an error."),
    ),
    key=(*CELL_KEY, *_QUESTION_KEY),
)


def item_id(year: int, subject: str, question: int) -> str:
    return f"{year}-{subject}-{question}"


READINGS = Table(
    "exam_readings",
    "One row per PDF of a source that has many.",
    (
        Column("file", TEXT, "The PDF."),
        Column("json", TEXT, "Its booklet, its answer key or its fault."),
    ),
    key=("file",),
    internal=True,
)
