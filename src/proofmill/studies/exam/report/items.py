"""Each answer of the exam study, as the report opens it."""

from collections.abc import Iterator, Sequence
from functools import partial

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
)
from proofmill.report.results import Results, Row, of_answers
from proofmill.studies.exam.report import statutes

_ANSWERS = """
    select answers.*, text, form, questions.answer as key, questions.points as worth
    from exam_answers as answers
    join exam_questions as questions using (experiment, year, subject, question)
"""
WITH_POINTS = "answer || if(points > 0, ' (' || points || ')', '')"
"""An answer as it stands beside the others to its question."""


def items(results: Results, chosen: Chosen) -> Iterator[ListedItem]:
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
        opened = partial(_details, key, row, articles.get(item_id), cited)
        yield ListedItem(key, f"{item_id}  {row['text'][:120]}", facets, opened, [item_id])


def _details(
    key: AnswerKey,
    row: Row,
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
        block("columns", "", given(question), given(articles)),
        statutes.cited_articles(cited),
        block("text", "Note", row["detail"]),
        *exchanges(key),
    )
