"""Each answer of the exam study, as the report opens it."""

from collections.abc import Iterator, Sequence
from functools import partial
from operator import itemgetter

from proofmill.report.parts import (
    AnswerKey,
    Block,
    Chosen,
    Exchanges,
    ListedItem,
    block,
    facts,
    given,
    outcome,
    verdict_kind,
)
from proofmill.report.results import Results, Row, cell_name, grouped, of_answers, of_items
from proofmill.studies.exam.report import statutes

_ANSWERS = """
    select answers.*, text, form, questions.answer as key, questions.points as worth
    from exam_answers as answers
    join exam_questions as questions using (experiment, year, subject, question)
"""
_BRIEFLY = """
    select experiment, model, method, repeat, item_id, status, answer, points, correct
    from exam_answers
"""


def items(results: Results, chosen: Chosen) -> Iterator[ListedItem]:
    briefly = results.rows(_BRIEFLY, "model, method, repeat", of_items(chosen))
    by_item = grouped(briefly, itemgetter("item_id"))
    everyone = {item_id: _every_answer(answers) for item_id, answers in by_item.items()}
    articles = statutes.retrieved_articles(results, chosen)
    citations = statutes.citations(results, chosen)
    order = "year, subject, question, model, method, repeat"
    for row in results.rows(_ANSWERS, order, of_answers(chosen)):
        item_id = row["item_id"]
        key = row["model"], row["method"], row["repeat"], item_id
        cited = citations.get(key, [])
        facets = {
            "outcome": outcome(row["correct"]),
            **{name: row[name] for name in ("status", "subject", "form", "verification")},
            "citations": statutes.citation_kinds(cited),
            "year": str(row["year"]),
            "repeat": str(row["repeat"]),
        }
        opened = partial(_details, key, row, everyone[item_id], articles.get(item_id), cited)
        yield ListedItem(key, f"{item_id}  {row['text'][:120]}", facets, opened, [item_id])


def _details(
    key: AnswerKey,
    row: Row,
    everyone: Block,
    articles: Block | None,
    cited: Sequence[Row],
    exchanges: Exchanges,
) -> Block:
    question = block("text", "Question", row["text"])
    return block(
        "group",
        "",
        facts(
            key=row["key"] or "voided",
            answer=row["answer"],
            points=None if row["points"] is None else f"{row['points']} of {row['worth']}",
            unverified=row["first_answer"],
            verification=row["verification"],
            status=row["status"],
            repeat=row["repeat"],
        ),
        block("columns", "", given(question), given(articles), given(everyone)),
        statutes.cited_articles(cited),
        block("text", "Note", row["detail"]),
        *exchanges(key),
    )


def _every_answer(answers: Sequence[Row]) -> Block:
    cells = grouped(answers, cell_name).items()
    rows = (block("row", "", cell, *map(_answer, repeats)) for cell, repeats in cells)
    return block("table", "Every answer (and its points), by repeat", *rows)


def _answer(row: Row) -> Block:
    text = (row["answer"] or row["status"]) + (f" ({row['points']})" if row["points"] else "")
    return block(verdict_kind(row["correct"]), "", text)
