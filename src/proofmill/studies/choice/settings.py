"""`[choice.NAME]`."""

from typing import Self

from pydantic import Field, field_validator, model_validator

from proofmill.extend import EvaluationSettings, OneOrMore
from proofmill.studies.choice.choices import ALPHABETS


class ChoiceExperiment(EvaluationSettings):
    column_names = ("id", "question", "choices", "answer", "answer_text", "points", "cluster")

    methods: OneOrMore[str] = Field(default=["zero_shot"])
    """`zero_shot`, `few_shot` or `cot`, with any of `+repair`, `+verify`, `+vote` and
    `+shuffle`."""
    examples: OneOrMore[str] | None = None
    """Solved questions for `few_shot`, in files laid out like the source."""
    shots: int = Field(default=5, ge=1)
    """How many of them `few_shot` shows, the same for every question."""
    seed: int = 0
    """Decides the items that `limit` keeps, and the examples that are shown."""

    @field_validator("labels")
    @classmethod
    def _our_labels(cls, labels: dict[str, str]) -> dict[str, str]:
        for label in labels.values():
            if not any(label in alphabet for alphabet in ALPHABETS):
                raise ValueError(
                    f"'{label}' is not a choice's letter or its number from 1; "
                    "put the file's own label on the left"
                )
        return labels

    @model_validator(mode="after")
    def _has_examples(self) -> Self:
        shows_examples = any(name.partition("+")[0] == "few_shot" for name in self.methods)
        if shows_examples and self.source and not self.examples:
            raise ValueError(
                'few_shot needs solved questions that are not tested; add examples = "FILE"'
            )
        return self

    @model_validator(mode="after")
    def _maps_a_source(self) -> Self:
        if not self.source and (self.columns or self.labels or self.records):
            raise ValueError('the built-in questions need no mapping; add source = "FILE"')
        return self
