"""What the run and the training process tell each other."""

from pathlib import Path

from pydantic import BaseModel

from proofmill.config.finetune import Recipe


class Example(BaseModel):
    item_id: str
    messages: list[dict[str, str]]


class Order(BaseModel):
    base: Path
    folder: Path
    """Where the tuned model goes."""
    report: Path
    examples: list[Example]
    recipe: Recipe
    context: int
    threads: int | None


class Loss(BaseModel):
    split: str
    step: int
    examples: int
    loss: float


class Report(BaseModel):
    losses: list[Loss] = []
    too_long: dict[str, int] = {}
    """The examples that were left out, with their length in tokens."""
    context: int


class Progress(BaseModel):
    """One line of the process's output."""

    step: int = 0
    steps: int = 0
    note: str | None = None
    fault: str | None = None
