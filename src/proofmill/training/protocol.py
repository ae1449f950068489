"""What the run and the training process tell each other."""

from pathlib import Path

from pydantic import BaseModel

from proofmill.config.finetune import Recipe


class ChatExample(BaseModel):
    """One conversation to learn from. Its last message is the answer."""

    item_id: str
    messages: list[dict[str, str]]


class TrainingOrder(BaseModel):
    """Everything that the training process needs to tune one model."""

    base: Path
    folder: Path
    """Where the tuned model goes."""
    report: Path
    examples: list[ChatExample]
    recipe: Recipe
    context: int
    threads: int | None


class Loss(BaseModel):
    """The training or validation loss at one step."""

    split: str
    step: int
    examples: int
    loss: float


class Report(BaseModel):
    """What a finished training leaves beside the weights."""

    losses: list[Loss] = []
    too_long: dict[str, int] = {}
    """The examples that were left out, with their length in tokens."""
    context: int


class Progress(BaseModel):
    """One line of the training process's output."""

    step: int = 0
    steps: int = 0
    note: str | None = None
    fault: str | None = None
