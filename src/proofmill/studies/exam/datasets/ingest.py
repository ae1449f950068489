"""The exam's data set: the questions of its sources, split into training and test years.

`limit` cuts only the test questions. Examples and training data come from the years before the
earliest test year. They never include a voided question, or one that is worded like a test
question.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

from proofmill.errors import Problem
from proofmill.extend.evaluation.dataset import Contents, Item
from proofmill.extend.job import Job, Tables
from proofmill.reading.mapping import ColumnMap
from proofmill.reading.sources import SourceFile
from proofmill.reading.values import folded
from proofmill.studies.exam.datasets.passing import pass_mark
from proofmill.studies.exam.datasets.sources import load_questions, refusal
from proofmill.studies.exam.question import Question
from proofmill.studies.exam.tables import QUESTIONS, YEARS, item_id

# What differs when one question is printed in two years, or in a booklet and in a table.
_INCIDENTAL = re.compile(r"\(解答欄[^()]{0,80}\)|no\.?[0-9]+|[\W〇]")


def load(
    job: Job,
    *,
    test_years: Sequence[int] | None,
    pass_marks: Mapping[int, int],
    mock: bool,
    needs_examples: bool,
    mapping: ColumnMap | None = None,
) -> Contents[Item]:
    questions, problems = load_questions(job.files, mapping)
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

    def rows(items: Sequence[Item]) -> Tables:
        kept = {item.id for item in items}
        asked = [each for each in tests if _id(each) in kept]
        marks = []
        for year in years:
            whole = [each for each in tests if each.year == year]
            limited = any(_id(each) not in kept for each in whole)
            mark, reason = pass_mark(whole, pass_marks, limited=limited)
            marks.append({"year": year, "pass_mark": mark, "why_no_mark": reason})
        listed = [_row(q, "train") for q in training] + [_row(q, "test") for q in asked]
        return {QUESTIONS: listed, YEARS: marks}

    return Contents(map(_item, tests), map(as_example, examples), rows)


def load_examples(job: Job, *, mapping: ColumnMap) -> list[Item]:
    questions, problems = load_questions(job.files, mapping)
    job.report(problems)
    return [as_example(each) for each in questions if not each.rule.voided]


def as_example(question: Question) -> Item:
    return replace(_item(question), target=question.answer)


def training_questions(
    files: Sequence[SourceFile], test_years: Sequence[int] | None, mapping: ColumnMap | None
) -> tuple[list[Question], list[Problem]]:
    """The questions that `load` keeps as examples. The test years need not be in `files`."""
    questions, problems = load_questions(files, mapping)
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


def _item(question: Question) -> Item:
    rule = asdict(question.rule) | {"partial": question.rule.partial and [*question.rule.partial]}
    key = {"answer": question.answer, "points": question.points, "rule": rule}
    fields = {name: vars(question)[name] for name in ("year", "subject", "question", "slots")}
    printed = {name: vars(question)[name] for name in ("year", "subject", "points")}
    return Item(
        _id(question),
        question.text,
        key,
        fields=fields,
        file=question.file,
        columns=question.columns or printed,
        target_columns=question.target_columns,
    )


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
