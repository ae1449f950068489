"""`[logic.NAME]`."""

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

    @field_validator("per_scheme")
    @classmethod
    def _even(cls, count: int) -> int:
        if count % 2:
            raise ValueError(
                f"half are valid and half are not, so write {count + 1}, an even number"
            )
        return count
