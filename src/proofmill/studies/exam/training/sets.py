"""The training sets: the questions of the training years, posed in one of several formats.

A set holds the questions from before the first test year. Voided questions are left out, and so is
a question that a test year in the source sets again.

| `format` | Prompt | Answer |
|---|---|---|
| `original` | The whole question, as `zero_shot` asks it | The key's digits |
| `decomposed` | One statement, with its case or views | 1 for true, 2 for false |
| `retriever` | The question, after up to 8 similar past questions | The key's digits |
| `verifier` | The question, after up to 3 similar past questions | The key's digits |
| `extractor` | The question, with its key left blank | The key's digits |
| `reasoner` | The question, with no notes | The key's digits |

The exam has no labels for which past questions help, or for the rules in them. So a tuned retriever
or verifier may reply with an answer, which is then read as its choice, and a tuned extractor may
write digits for notes.

A question is never its own example. The least similar examples are dropped until the prompt fits
the limit below, which is meant for a context of 8,192 tokens.
"""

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
"""Characters of all the questions in one training prompt."""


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
            f"The training set has {plural(len(examples), 'statement')} from "
            f"{plural(len(splits), 'question')}. It leaves out {plural(empty, 'question')} "
            f"entirely, and {gaps.total() - empty:,} in part, for these reasons: {reasons}."
        )
        job.report([Problem("", "", message, warning=True)])
    return examples
