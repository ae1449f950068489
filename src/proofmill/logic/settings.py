"""`[logic.NAME]`."""

from typing import Literal

from pydantic import Field, field_validator

from proofmill.config.settings import Count, Experiment, OneOrMore

METHODS = ("naive", "cot", "jsonfol")


class LogicExperiment(Experiment):
    methods: OneOrMore[str] = Field(default=list(METHODS))
    """Any of `naive`, `cot` and `jsonfol`."""
    per_scheme: Count | None = None
    """Arguments of each scheme, half of them valid. Left out: all, or 20 from a generator."""
    seed: int = 0
    """Decides which arguments are generated or drawn."""
    train_source: OneOrMore[str] | None = None
    """Generator configs for fine-tuning. Left out: the built-in generator, under another seed."""
    train_per_scheme: Count = 20
    """Training arguments of each scheme."""
    train_vocabulary: Literal["source", "built-in"] = "source"
    """`built-in` keeps only the schemes and wordings of `train_source`, with other names."""

    @field_validator("per_scheme")
    @classmethod
    def _even(cls, count: int) -> int:
        if count % 2:
            raise ValueError(
                f"half are valid and half are not, so write {count + 1}, an even number"
            )
        return count
