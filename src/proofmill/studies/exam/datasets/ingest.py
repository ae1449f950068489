"""The ingest stage: sources to `exam_questions`, split into training and test years."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from pydantic import TypeAdapter

from proofmill.errors import Problem
from proofmill.extend.job import Job, Tables
from proofmill.files import digest
from proofmill.reading.sources import SourceFile
from proofmill.reading.values import folded
from proofmill.studies.exam.datasets.passing import pass_mark
from proofmill.studies.exam.datasets.sources import load_questions, refusal
from proofmill.studies.exam.papers.pairing import Reading, ReadPdf, read_paper
from proofmill.studies.exam.question import Question
from proofmill.studies.exam.tables import ASKED, EXAMPLES, QUESTIONS, READINGS, YEARS, item_id

# What differs when one question is printed in two years, or in a booklet and in a table.
_INCIDENTAL = re.compile(r"\(解答欄[^()]{0,80}\)|no\.?[0-9]+|[\W〇]")
_READING = TypeAdapter(Reading)


def read(job: Job) -> Tables:
    """Each of many PDFs is read by a stage of its own, ahead of `ingest`."""
    [pdf] = job.files
    return {READINGS: [{"file": pdf.name, "json": _READING.dump_json(read_paper(pdf)).decode()}]}


def ingest(
    job: Job,
    *,
    test_years: Sequence[int] | None,
    limit: int | None,
    seed: int,
    pass_marks: Mapping[str, int],
    mock: bool,
    needs_examples: bool,
) -> Tables:
    questions, problems = load_questions(_with_readings(job))
    if mock:
        questions = [replace(each, mock=True) for each in questions]
    years = _test_years(questions, test_years, problems)
    tests = [each for each in questions if each.year in years]
    training = [each for each in questions if each.year < years[0]]
    examples = _examples(training, tests, problems)
    if needs_examples and not examples:
        raise refusal(
            f"[exam.{job.id.experiment}]: few_shot and multi_agent need questions from before "
            f"{years[0]}, and the source has none to use. Add an earlier year, or use zero_shot.",
            problems,
        )
    job.report(problems)

    asked = sorted(tests, key=lambda each: digest(["limit", seed, _id(each)]))[:limit]
    own_marks = {int(year): mark for year, mark in pass_marks.items()}
    marks = []
    for year in years:
        whole = [each for each in tests if each.year == year]
        limited = sum(each.year == year for each in asked) < len(whole)
        mark, reason = pass_mark(whole, own_marks, limited=limited)
        marks.append({"year": year, "pass_mark": mark, "why_no_mark": reason})
    return {
        QUESTIONS: [_row(q, "train") for q in training] + [_row(q, "test") for q in asked],
        YEARS: marks,
        ASKED: [{"item_id": _id(q), "text": q.text} for q in asked],
        EXAMPLES: [{"item_id": _id(q), "text": q.text, "answer": q.answer} for q in examples],
    }


def training_questions(
    files: Sequence[SourceFile], test_years: Sequence[int] | None
) -> tuple[list[Question], list[Problem]]:
    """The questions that `ingest` keeps as examples. The test years need not be in `files`."""
    questions, problems = load_questions(files)
    years = test_years or [max(each.year for each in questions)]
    tests = [each for each in questions if each.year in years]
    training = [each for each in questions if each.year < min(years)]
    if examples := _examples(training, tests, problems):
        return examples, problems
    raise refusal(
        f"Training needs questions from before {min(years)}, and the source has none to use. "
        "Add an earlier year, or change test_years.",
        problems,
    )


def _with_readings(job: Job) -> list[SourceFile]:
    readings = dict(job.columns(READINGS, "file", "json")) if READINGS in job.inputs else {}
    return [
        ReadPdf(file.path, file.name, _READING.validate_json(readings[file.name]))
        if file.name in readings
        else file
        for file in job.files
    ]


def _test_years(
    questions: Sequence[Question], wanted: Sequence[int] | None, problems: list[Problem]
) -> list[int]:
    present = sorted({each.year for each in questions})
    years = sorted(wanted or present[-1:])
    if absent := [year for year in years if year not in present]:
        raise refusal(
            f"test_years: the source has no question of {_listed(absent)}, only of "
            f"{_listed(present)}. Add that year's files, or change test_years.",
            problems,
        )
    if unused := [year for year in present if year > years[0] and year not in years]:
        message = (
            f"The questions of {_listed(unused)} are not used: they are not in test_years, "
            f"and only years before {years[0]} are for training."
        )
        problems.append(Problem("", "", message, warning=True))
    return years


def _examples(
    training: Sequence[Question], tests: Sequence[Question], problems: list[Problem]
) -> list[Question]:
    set_again = {wording(each): each for each in tests}
    examples = []
    for each in training:
        if twin := set_again.get(wording(each)):
            message = f"is the same as test question {_id(twin)}, so it is never an example."
            problems.append(Problem(each.file, _id(each), message, warning=True))
        elif not each.rule.voided:
            examples.append(each)
    return examples


def wording(question: Question) -> str:
    """Equal for two printings of one question."""
    return _INCIDENTAL.sub("", "".join(folded(question.text).split()))


def _row(question: Question, split: str) -> dict[str, object]:
    rule = question.rule
    ordered = "single" if len(question.slots) == 1 else "sequence"
    partial_slots, partial_points = rule.partial or (None, None)
    return {
        **vars(question),
        "split": split,
        "slots": list(question.slots),
        "form": "any_order" if rule.any_order else ordered,
        "partial_slots": partial_slots,
        "partial_points": partial_points,
        "voided": rule.voided,
    }


def _id(question: Question) -> str:
    return item_id(question.year, question.subject, question.question)


def _listed(years: Sequence[int]) -> str:
    return ", ".join(map(str, years))
