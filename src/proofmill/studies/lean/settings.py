"""`[lean.NAME]`."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from proofmill.config.settings import Amount, Experiment, OneOrMore

TIMEOUT = 600


class LeanExperiment(Experiment):
    methods: OneOrMore[str] = Field(default=["stepwise"])
    """Any of `stepwise`, `templated`, `flat` and `direct`."""
    examples: OneOrMore[str] | None = None
    """Files of your own example explanations, added to the built-in ones."""
    language: Literal["en", "ja"] = "en"
    """The language of the prose."""
    judge: str | None = None
    """The model that labels each step's explanation and marks the key points."""
    key_points: OneOrMore[str] | None = None
    """Files of key points or reference proofs, by theorem."""
    seed: int = 0
    """Decides the theorems that `limit` keeps."""
    timeout: Annotated[Amount, Field(gt=0)] = TIMEOUT
    """Seconds that Lean may take over one file."""

    def model_references(self) -> Iterator[tuple[str, str]]:
        yield from super().model_references()
        if self.judge is not None:
            yield "judge", self.judge
