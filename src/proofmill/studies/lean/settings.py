"""`[lean.NAME]`."""

from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from proofmill.config.settings import Amount, Count, Experiment, OneOrMore

TIMEOUT = 600


class LeanExperiment(Experiment):
    methods: OneOrMore[str] = Field(default=["stepwise"])
    """Any of `stepwise`, `templated`, `flat` and `direct`, each also with `+glossary`."""
    examples: OneOrMore[str] | None = None
    """Files of your own example explanations, added to the built-in ones."""
    language: Literal["en", "ja"] = "en"
    """The language of the prose."""
    judge: str | None = None
    """The model that labels each step's explanation and marks the key points."""
    audit: Count | None = None
    """How many explanations of each cell get planted faults, to measure the `judge`."""
    key_points: OneOrMore[str] | None = None
    """Files of key points or reference proofs, by theorem."""
    seed: int = 0
    """Decides the theorems that `limit` keeps, and the explanations that `audit` takes."""
    timeout: Annotated[Amount, Field(gt=0)] = TIMEOUT
    """Seconds that Lean may take over one file."""

    @model_validator(mode="after")
    def _audit_has_a_judge(self) -> Self:
        if self.audit and self.judge is None:
            raise ValueError("`audit` measures the judge. Set `judge` too, or remove `audit`")
        return self

    def model_references(self) -> Iterator[tuple[str, str]]:
        yield from super().model_references()
        if self.judge is not None:
            yield "judge", self.judge
