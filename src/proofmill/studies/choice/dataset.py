"""Turns an experiment's tables, or else the built-in ones, into questions and solved examples.

A record needs `question`, `choices` and `answer`. To put a context before the question, map a list
of columns, as in `question = ["passage", "question"]`. These columns are optional:

- `id`. Left out, it is a hash of the question and its choices.
- `points` is what a wholly right answer earns.
- `cluster` is shared by related questions, such as those on one passage.
"""

import hashlib
import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from proofmill.extend import (
    RECORD_SUFFIXES,
    Blueprint,
    ColumnMap,
    Contents,
    Dataset,
    Item,
    Job,
    Problem,
    read_items,
)
from proofmill.studies.choice.choices import ALPHABETS, LETTERS, as_text, read_choices
from proofmill.studies.choice.keys import KeyReader
from proofmill.studies.choice.question import Question, narrowed, squeezed
from proofmill.studies.choice.settings import ChoiceExperiment

_MAX_POINTS = 1_000_000
_TELLING = re.compile("answer[_-]?(?:text|key)?|label")
_SAMPLES = Path(__file__).with_name("samples")


def dataset(blueprint: Blueprint[ChoiceExperiment]) -> Dataset:
    def files(source: list[str]) -> list[Any]:
        settings = blueprint.settings.model_copy(update={"source": source})
        return replace(blueprint, settings=settings).sources(*RECORD_SUFFIXES)

    def built_in(name: str) -> list[Any]:
        # A file's name is part of a fingerprint, which must not depend on where it is installed.
        return [replace(file, name=f"built-in {name}") for file in files([str(_SAMPLES / name)])]

    settings = blueprint.settings
    tests = files(settings.source) if settings.source else built_in("questions.jsonl")
    has_examples = settings.source or settings.examples
    solved = files(settings.examples or []) if has_examples else built_in("examples.jsonl")
    return Dataset(
        partial(
            _load,
            mapping=settings.mapping,
            tests=[file.name for file in tests],
            solved=[file.name for file in solved],
        ),
        files=list(dict.fromkeys([*tests, *solved])),
        load_examples=partial(_read, mapping=settings.mapping),
    )


def _load(
    job: Job, *, mapping: ColumnMap, tests: Collection[str], solved: Collection[str]
) -> Contents[Item]:
    def read(names: Collection[str]) -> list[Item]:
        files = [file for file in job.files if file.name in names]
        return list(_read(replace(job, files=files), mapping=mapping))

    items = read(tests)
    blank = [item for item in items if not Question.of(item).text]
    _warn(job, blank, "the question is empty, so only its choices are shown")
    examples = {Question.of(each).wording: each for each in read(solved)}
    wordings = (Question.of(item).wording for item in items)
    shared = [examples.pop(wording) for wording in wordings if wording in examples]
    _warn(job, shared, "is a test item too, so it is never shown")
    return Contents(items, examples.values())


def _warn(job: Job, items: Sequence[Item], fault: str) -> None:
    """One warning for all the items that have this fault."""
    if items:
        more = f", as with {len(items) - 1:,} more" if items[1:] else ""
        job.report([Problem(items[0].file, items[0].place, f"{fault}{more}.", warning=True)])


def _read(job: Job, *, mapping: ColumnMap) -> Iterator[Item]:
    target = "answer_text" if "answer_text" in mapping.columns else "answer"
    read = partial(read_items, mapping=mapping, required=["question", "choices"], target=target)
    for file in job.files:
        marks = [each.target for each in read(replace(job, files=[file], problems=[]), _has_marks)]
        make = partial(_item, mapping=mapping, target=target, marked=2 * sum(marks) > len(marks))
        for item in read(replace(job, files=[file]), make):
            # A column that is not the key that is scored may still give the answer away.
            telling = (name for name in item.columns if _TELLING.fullmatch(squeezed(name)))
            yield replace(item, target_columns=sorted({*item.target_columns, *telling}))


def _has_marks(record: Mapping[str, Any]) -> Item:
    """A first look at a record, whose result is the item's target."""
    return Item("survey", "", bool(read_choices(record["choices"])[0]))


def _item(record: Mapping[str, Any], *, mapping: ColumnMap, target: str, marked: bool) -> Item:
    markers, choices = read_choices(record["choices"], usually_marked=marked)
    text = _question_text(record["question"])
    question = Question(text, markers or _alphabet(mapping)[: len(choices)], choices)
    keys = KeyReader(question, mapping, has_markers=bool(markers))
    read_key = keys.places if target == "answer" else keys.places_of_texts
    points = {"max_points": _points(record["points"])} if "points" in record else {}
    return Item(
        _digest(question.input),
        question.input,
        question.answer(read_key(record[target])),
        fields=question.fields | points,
        cluster=_digest(question.wording),
    )


def _question_text(value: object) -> str:
    parts = map(as_text, value if isinstance(value, list) else [value])
    return "\n".join(filter(None, parts))


def _alphabet(mapping: ColumnMap) -> tuple[str, ...]:
    """Choices without markers get those that `labels` uses, or else capital letters."""
    ours = set(mapping.labels.values())
    return next((each for each in ALPHABETS if ours <= set(each)), LETTERS)


def _points(value: object) -> float:
    text = narrowed(as_text(value))
    try:
        points = float(text)
    except ValueError:
        points = math.nan
    if not 0 <= points <= _MAX_POINTS:
        raise ValueError(f"the points are {text[:40]!r}. Write a number from 0 to {_MAX_POINTS:,}.")
    return points


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
