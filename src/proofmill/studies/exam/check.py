"""The check stage: reads each reply's digits, and scores them."""

from collections.abc import Mapping
from itertools import compress
from typing import Any

from proofmill.errors import plural
from proofmill.extend.job import Job, Tables
from proofmill.studies.exam.answers.reader import is_strict, read_answer
from proofmill.studies.exam.question import Rule
from proofmill.studies.exam.scoring import paper_rule, score
from proofmill.studies.exam.tables import ANSWERS, QUESTIONS, REPLIES, item_id

Row = Mapping[str, Any]


def check(job: Job, *, scoring: str, verified: bool) -> Tables:
    questions = {item_id(q["year"], q["subject"], q["question"]): q for q in job.rows(QUESTIONS)}
    rows = []
    for reply in job.rows(REPLIES):
        question = questions[reply["item_id"]]
        row = reply | {name: question[name] for name in ("year", "subject", "question")}
        if reply["status"] == "error":
            row["detail"] = reply["reply"]
        else:
            rule = _rule(question, scoring)
            row |= _judge(reply["status"], reply["reply"], question, rule)
            if verified:
                row |= _after_review(row, question, rule)
        rows.append(row)
    return {ANSWERS: rows}


def _rule(question: Row, scoring: str) -> Rule:
    partial = question["partial_slots"], question["partial_points"]
    rule = Rule(
        any_order=question["form"] == "any_order",
        partial=partial if partial[0] else None,
        voided=question["voided"],
    )
    slots = len(question["slots"])
    return paper_rule(slots, question["points"], rule) if scoring == "paper" else rule


def _judge(status: str, reply: str, question: Row, rule: Rule) -> dict[str, Any]:
    slots = question["slots"]
    answer = read_answer(reply, len(slots)) if status == "ok" else None
    strict = status == "ok" and is_strict(reply)
    detail = None
    if status == "ok" and answer is None:
        status = "unparsed"
        fault = f"gives no single answer of {plural(len(slots), 'digit')}"
        detail = f"the reply {fault if reply.strip() else 'is empty'}"
    earned = score(answer, question["answer"], question["points"], rule)
    return {
        "status": status,
        "answer": answer,
        "correct": earned.correct,
        "points": earned.points,
        "right_slots": slots if rule.voided else list(compress(slots, earned.hits)),
        "strict": strict,
        "detail": detail,
    }


def _after_review(first: Row, question: Row, rule: Rule) -> dict[str, Any]:
    """The review's answer replaces the first only if it can be read."""
    before = {"first_answer": first["answer"], "first_points": first["points"]}
    if first["review_status"] is None:
        return before | {"verification": "skipped"}
    second = _judge(first["review_status"], first["review"], question, rule)
    if second["answer"] is None:
        return before | {"verification": "unreadable"}
    if first["correct"] != second["correct"]:
        effect = "mended" if second["correct"] else "broke"
    else:
        same = sorted if rule.any_order else list
        effect = "kept" if same(first["answer"] or "") == same(second["answer"]) else "changed"
    return before | second | {"verification": effect}
