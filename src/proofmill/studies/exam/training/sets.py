"""The training sets: the questions of the training years, posed in one of several formats."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

from proofmill.errors import Problem, plural
from proofmill.extend.evaluation.dataset import Example
from proofmill.extend.job import Job, Tables
from proofmill.extend.training_set import TrainingExample, training_tables
from proofmill.reading.mapping import ColumnMap
from proofmill.studies.exam.datasets.ingest import as_example, training_questions, wording
from proofmill.studies.exam.examples import Index
from proofmill.studies.exam.methods import MAX_RETRIEVED, SHORTLIST
from proofmill.studies.exam.question import Question
from proofmill.studies.exam.settings import TRAINING_PROMPTS
from proofmill.studies.exam.training.statements import split_question

_CANDIDATES = {"retriever": SHORTLIST, "verifier": MAX_RETRIEVED}
# With the instructions, this fits 8,192 tokens even at two tokens a character.
_MAX_CHARACTERS = 3_700


def training_set(
    job: Job,
    *,
    format: str,
    test_years: Sequence[int] | None,
    mock: bool,
    mapping: ColumnMap | None = None,
) -> Tables:
    questions, problems = training_questions(job.files, test_years, mapping)
    job.report(problems)
    if mock:
        message = "The training set comes from the mock exam. Give the experiment a source."
        job.report([Problem("", "", message, warning=True)])
    if format == "decomposed":
        return training_tables(_decomposed(job, questions))
    return training_tables(list(_whole(job, questions, format)))


def _whole(job: Job, questions: Sequence[Question], format: str) -> Iterator[TrainingExample]:
    """Under every prompt the answer is the key's digits: the exam gives no other labels."""
    answer_format = job.prompts.render("exam_format")
    for question, candidates in zip(
        questions, _candidates(questions, _CANDIDATES.get(format, 0)), strict=True
    ):
        own = Example.of(as_example(question))
        values: dict[str, object] = {"question": own.text}
        if format in _CANDIDATES:
            values["examples"] = candidates
        elif format == "reasoner":
            values["knowledge"] = []
        elif format == "extractor":  # With the key in sight, it would only learn to copy.
            values = {"example": own._replace(answer="")}
        prompt = job.prompts.render(TRAINING_PROMPTS[format], format=answer_format, **values)
        yield TrainingExample(own.item_id, prompt, own.answer)


def _candidates(questions: Sequence[Question], count: int) -> Iterator[list[Example]]:
    """For each question, the nearest others that fit beside it. A reprint is not another."""
    if not count:
        yield from ([] for _ in questions)
        return
    items = [as_example(each) for each in questions]
    wordings = {item.id: wording(each) for item, each in zip(items, questions, strict=True)}
    printings = Counter(wordings.values())
    index = Index(items)
    for own in items:
        nearest = index.nearest(own.input, count + printings[wordings[own.id]])
        others = [Example.of(each) for each in nearest if wordings[each.id] != wordings[own.id]][
            :count
        ]
        lengths = accumulate(len(each.text) for each in others)
        room = _MAX_CHARACTERS - len(own.input)
        yield others[: sum(length <= room for length in lengths)]


def _decomposed(job: Job, questions: Sequence[Question]) -> list[TrainingExample]:
    splits = {as_example(each).id: split_question(each.text, each.answer) for each in questions}
    examples = [
        TrainingExample(
            f"{question_id}#{each.label}",
            job.prompts.render(
                TRAINING_PROMPTS["decomposed"], question=each.question, statement=each.text
            ),
            "1" if each.holds else "2",
        )
        for question_id, split in splits.items()
        for each in split.statements
    ]
    if gaps := Counter(split.gap for split in splits.values() if split.gap):
        empty = sum(not split.statements for split in splits.values())
        reasons = "; ".join(f"{gap} ({count:,})" for gap, count in gaps.most_common())
        message = (
            f"The keys of {plural(len(splits), 'question')} settle "
            f"{plural(len(examples), 'statement')}. Questions left out wholly: {empty:,}; "
            f"in part: {gaps.total() - empty:,}. Why: {reasons}."
        )
        job.report([Problem("", "", message, warning=True)])
    return examples
