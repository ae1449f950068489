"""A question of the short-answer exam, with its key and the rule that scores it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal

Subject = Literal["constitution", "civil", "criminal"]
SUBJECTS: tuple[Subject, ...] = ("constitution", "civil", "criminal")


@dataclass(frozen=True)
class Rule:
    """How an answer is scored. By default, all or nothing."""

    any_order: bool = False
    partial: tuple[int, int] | None = None
    """The number of right slots that earns partial credit, and the points that it earns."""
    voided: bool = False
    """The Ministry withdrew the question, and gave everyone its points."""


@dataclass(frozen=True)
class Question:
    year: int
    subject: Subject
    question: int
    text: str
    points: int
    answer: str
    """One digit for each slot, or nothing if the question is voided."""
    slots: tuple[int, ...]
    """The numbers of its boxes on the answer sheet."""
    rule: Rule
    note: str | None
    """The key's remark, as printed."""
    file: str
    mock: bool
    columns: Mapping[str, object] = field(default_factory=dict, compare=False)
    """Its row, if it comes from a table."""
    target_columns: Collection[str] = field(default=(), compare=False)
    pictured: bool = False
    """Whether the booklet prints a picture in it, which `text` lacks."""
