"""`[methods.NAME]`: a method without code."""

import re
from typing import Self

from pydantic import Field, field_validator, model_validator

from proofmill.config.settings import Count, OneOrMore, RequestFields, Settings


class CustomMethod(Settings):
    """A method that differs from one of a study's in what it sends."""

    like: str
    """The method that this one starts from. Replies are read and scored in the same way, and
    whatever is not set here is inherited."""
    prompt: str | None = None
    """A file with a Jinja template. It can use the variables of the prompt that it replaces, the
    item's text as `input`, and the source's columns, with `_` for a space or a hyphen, but never
    the label or the gold formulas. A list prints one entry a line, or can be looped over. For
    `multi_agent` it replaces the reasoner's prompt. In the Lean study it replaces a step's, or for
    `direct` the whole proof's, and has no columns."""
    system: str | None = None
    """A system prompt. It is sent with a modifier's requests too."""
    shots: Count | None = None
    """How many solved examples are shown. They are the same for every item, are chosen by `seed`,
    and take each label in turn. They are sent as earlier turns of the chat, unless the template
    loops over `examples`, each of which has a `text` and an `answer`. Not for the Lean study."""
    examples: OneOrMore[str] | None = None
    """Files of solved examples, laid out like the experiment's source. Left out: the exam's
    training years. An example whose text is anywhere in the source is never shown, whatever `limit`
    is. For `jsonfol` and `fol` they need gold formulas."""
    params: RequestFields = Field(default_factory=dict)
    """Request fields that override the model's. They are sent with a modifier's requests too."""
    answer_pattern: str | None = None
    """A regular expression that finds the answer in a reply. Its last match is read, or that
    match's first group. With no match, the answer is `unparsed`. Not for the Lean study."""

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
