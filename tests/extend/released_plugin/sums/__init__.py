"""A toy study: can the model add two numbers?"""

from pathlib import Path

from proofmill.extend import CELL, EXPERIMENT, REPEAT, Column, Experiment, Stage, Study, Table

ID = Column("item_id", "VARCHAR", "The sum, as it is asked.")
QUESTIONS = Table(
    "sum_questions",
    "One row per sum.",
    (EXPERIMENT, ID, Column("total", "BIGINT", "The right answer.")),
    key=("experiment", "item_id"),
)
ANSWERS = Table(
    "sum_answers",
    "One row per answer.",
    (*CELL, REPEAT, ID, Column("correct", "BOOLEAN", "Null if the request failed.")),
    key=("experiment", "model", "method", "repeat", "item_id"),
)


class Sums(Experiment):
    digits: int = 3


def stages(blueprint):
    settings = blueprint.settings
    ingest = Stage(
        blueprint.id("ingest"),
        "sums:write_sums",
        outputs=[QUESTIONS],
        settings={"digits": settings.digits, "count": settings.limit or 20},
    )
    yield ingest
    for model, method in blueprint.cells():
        yield Stage(
            blueprint.id("generate", model, method),
            "sums:ask_sums",
            inputs=[ingest[QUESTIONS]],
            outputs=[ANSWERS],
            models=[model],
            settings={"repeats": settings.repeats},
        )


def write_sums(job, *, digits, count):
    pairs = [(7 ** (n + 20) % 10**digits, n) for n in range(count)]
    return {QUESTIONS: [{"item_id": f"{a} + {b}", "total": a + b} for a, b in pairs]}


async def ask_sums(job, asker, *, repeats):
    async def is_right(question, ask):
        reply = await ask(f"What is {question['item_id']}? Reply with the number alone.")
        return reply.text.strip() == str(question["total"])

    questions = {row["item_id"]: row for row in job.rows(QUESTIONS)}
    outcomes = await asker.each(questions, is_right, range(1, repeats + 1))
    rows = [{"repeat": o.repeat, "item_id": o.item_id, "correct": o.value} for o in outcomes]
    return {ANSWERS: rows}


STUDY = Study(
    settings=Sums,
    methods=["direct"],
    stages=stages,
    tables=[QUESTIONS, ANSWERS],
    marts=Path(__file__).with_name("sql"),
)
