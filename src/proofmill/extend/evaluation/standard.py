"""The tables and queries of an evaluation that declares none of its own."""

from collections.abc import Sequence

from proofmill.extend.tables import CLUSTER, ITEM_COLUMNS, ITEM_ID
from proofmill.warehouse.schema import (
    BOOLEAN,
    CELL,
    CELL_KEY,
    EXPERIMENT,
    REPEAT,
    STATUS,
    TEXT,
    Column,
    Table,
)

VERIFICATION = Column(
    "verification",
    TEXT,
    "What verification did: kept, mended (wrong to right), broke (right to wrong), changed "
    "(wrong to another wrong), unreadable (the first answer stands) or skipped (there was "
    "no answer to review).",
)


def items_table(name: str) -> Table:
    columns = (EXPERIMENT, *ITEM_COLUMNS, CLUSTER)
    key = "experiment", "item_id"
    return Table(f"{name}_items", "One row per item.", columns, key, split_by="item_id")


def answers_table(name: str, more: Sequence[Column]) -> Table:
    return Table(
        f"{name}_answers",
        "One row per answer. Its prompts and replies are in llm_calls, under the same item_id.",
        (
            *CELL,
            REPEAT,
            ITEM_ID,
            STATUS,
            Column("answer", TEXT, "What was read from the reply; null unless the status is ok."),
            Column("correct", BOOLEAN, "Whether it is right; null if the request failed."),
            Column("first_answer", TEXT, "What was answered before verification."),
            VERIFICATION,
            Column("detail", TEXT, "Why it is unparsed or an error; the votes."),
            *more,
        ),
        key=(*CELL_KEY, "item_id"),
        split_by="item_id",
    )


def judged_query(name: str) -> str:
    return f"""
        select experiment, model, method, item_id, cluster, status, correct
        from {name}_answers inner join {name}_items using (experiment, item_id)
    """


def accuracy_mart(name: str) -> str:
    return f"""
        -- One row per cell: how often it is right.
        -- unique (experiment, model, method)
        with judged as ({judged_query(name)}) select * from accuracy_figures(judged) order by all
    """


def accuracy_query(name: str) -> str:
    return f"""
        select
            experiment, model, method, n, errors, overall_accuracy as accuracy, ci_low, ci_high,
            success_rate as success, conditional_accuracy as conditional
        from {name}_accuracy
    """


def replies_query(answers: str, id_column: str) -> str:
    """See `Study.replies`. Each answer stands with its first reply, and with its first review."""
    return f"""
        select
            experiment, model, method, if(draw = 0, 'replies', 'reviews') as kind, reply,
            case
                when draw = 0 then answers.status
                when verification = 'unreadable' and replies.status = 'ok' then 'unparsed'
                else replies.status
            end as status
        from {answers} as answers
        inner join (select * rename (item_id as {id_column}) from _replies) as replies
            using (experiment, model, method, repeat, {id_column})
        where draw = 0 or (draw = 1 and path[-1] = 'review')
    """
