"""The config keys that every evaluation has."""

from typing import Annotated

from pydantic import Field

from proofmill.config.settings import Count, Experiment

MAX_VOTES = 100


class EvaluationSettings(Experiment):
    """An experiment of a study that is built on the four nouns."""

    seed: int = 0
    """Decides the items that `limit` keeps."""
    repairs: Annotated[Count, Field(le=10)] = 2
    """How many times `+repair` may send the reader's message back."""
    votes: Annotated[int, Field(ge=2, le=MAX_VOTES)] = 5
    """How many answers `+vote` draws."""
