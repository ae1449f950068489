"""`[exam.NAME]`."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from proofmill.config.settings import Count, OneOrMore, Settings
from proofmill.extend.evaluation.settings import EvaluationSettings
from proofmill.studies.exam.years import year_in

TRAINING_PROMPTS = {
    "original": "exam_zero_shot",
    "decomposed": "exam_statement",
    "retriever": "exam_retriever",
    "verifier": "exam_verifier",
    "extractor": "exam_extractor",
    "reasoner": "exam_reasoner",
}
"""The formats of a training set, each with its prompt."""


def _year(value: object) -> int:
    year = year_in(str(value)) if isinstance(value, int | str) else None
    if year is None:
        raise ValueError(f'{value!r} is not a year; write one such as 2024, "R6" or "令和6年"')
    return year


Year = Annotated[int, BeforeValidator(_year)]


class Roles(Settings):
    retriever: str | None = None
    """Picks past questions from a shortlist."""
    verifier: str | None = None
    """Drops the picks that only look alike."""
    extractor: str | None = None
    """Turns a past question and its answer into rules of law."""
    reasoner: str | None = None
    """Answers the question with those rules at hand."""

    def named(self) -> dict[str, str]:
        return self.model_dump(exclude_none=True)


class ExamExperiment(EvaluationSettings):
    column_names = ("question", "answer", "points", "subject", "year", "number")

    methods: OneOrMore[str] = Field(default=["zero_shot"])
    """`zero_shot`, `few_shot`, `cot` or `multi_agent`, with any modifiers, such as `+vote`."""
    test_years: OneOrMore[Year] | None = None
    """The years to sit. Years before the earliest are the training set. Left out: the latest."""
    scoring: Literal["official", "paper"] = "official"
    """Each question's official rule, or the paper's simpler one."""
    vote_by: Literal["answer", "slot"] = "answer"
    """Whether `+vote` takes the commonest whole answer, or the commonest digit of each slot."""
    seed: int = 0
    """Decides the few-shot examples, and the questions that `limit` keeps."""
    pass_marks: dict[Year, Count] = Field(default_factory=dict)
    """Pass marks by year, as `{ 2027 = 95 }`. They add to the built-in ones, and win over them."""
    statutes: OneOrMore[str] | None = None
    """The laws' text, as tables or e-Gov's XML: a file, a folder, a glob, or a list of them."""
    statute_characters: Count = 4000
    """How many characters of statutes `+statutes` may show with a question."""
    references: OneOrMore[str] | None = None
    """Tables of the articles behind each statement, by which retrieval is measured."""
    roles: Roles = Roles()
    """A model for any role of `multi_agent`. Left out, a role is played by the cell's model."""

    def model_references(self) -> Iterator[tuple[str, str]]:
        yield from super().model_references()
        for name in self.roles.named().values():
            yield "roles", name
