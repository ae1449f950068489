"""`[methods.NAME]`: a method without code."""

import re
from typing import Self

from pydantic import Field, field_validator, model_validator

from proofmill.config.settings import Count, OneOrMore, RequestFields, Settings


class CustomMethod(Settings):
    """A method that differs from one of a study's in what it sends."""

    like: str
    """The method whose reader it has, and whose prompt unless it has its own."""
    prompt: str | None = None
    """A file with a template. It can use that method's variables, and the item's columns."""
    system: str | None = None
    """A system prompt."""
    shots: Count | None = None
    """How many solved examples are shown, the same for every item."""
    examples: OneOrMore[str] | None = None
    """Where they come from: files laid out like the experiment's source. Left out: the exam's
    training years."""
    params: RequestFields = Field(default_factory=dict)
    """Request fields. They win over the model's."""
    answer_pattern: str | None = None
    """A regular expression. Only its last match is read, or that match's first group."""

    @field_validator("answer_pattern")
    @classmethod
    def _check_pattern(cls, pattern: str) -> str:
        try:
            re.compile(pattern)
        except re.error as error:
            raise ValueError(f"this is not a regular expression ({error}); mend it") from None
        return pattern

    @model_validator(mode="after")
    def _check_shots(self) -> Self:
        if self.examples and not self.shots:
            raise ValueError("say how many of the examples to show, as in shots = 4")
        return self
