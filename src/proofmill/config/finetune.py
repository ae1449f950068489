"""The `[finetune.NAME]` tables of `proofmill.toml`."""

from typing import Annotated

from pydantic import Field, JsonValue

from proofmill.config.settings import Count, Settings


class Recipe(Settings):
    """Every setting that decides the tuned weights."""

    epochs: Count = 1
    """Passes over the training examples."""
    max_examples: Count | None = None
    """Train on a seeded subset of this many examples."""
    max_steps: Count | None = None
    """Stop after this many updates."""
    batch_size: Count = 2
    """Examples for each update."""
    learning_rate: Annotated[float, Field(gt=0, le=1)] = 5e-4
    """The peak rate, reached after a short warm-up and then lowered evenly to 0."""
    rank: Annotated[Count, Field(le=1024)] = 16
    """The rank of the LoRA matrices, which are put on every linear layer."""
    validation: Annotated[float, Field(ge=0, le=0.5)] = 0.05
    """The share of the examples that is held out, to measure validation loss."""
    seed: int = 0
    """Decides the subset, the order and the initial weights."""


class Finetune(Recipe):
    """`[finetune.NAME]`: a model to train, whose name can then stand in any `models` list."""

    base: str
    """The local model to start from. Its other keys hold for the tuned model too."""
    experiment: str
    """The experiment whose training data is used."""
    format: str = "original"
    """How that data is posed. Each study's page lists its formats."""
    params: dict[str, JsonValue] | None = None
    """Request fields for the tuned model, in place of the base's."""

    def recipe(self) -> dict[str, JsonValue]:
        """The keys of `Recipe` alone, without those that say what to train and how to serve it."""
        return self.model_dump(include=set(Recipe.model_fields))
