"""`[logic.NAME]`."""

import re
from datetime import date
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from proofmill.config.settings import Count, OneOrMore, Refresh, Settings
from proofmill.extend.evaluation.settings import EvaluationSettings
from proofmill.studies.logic.datasets.samples import LABELS

GOLD = "gold"
"""The method that asks no model: Z3 judges the data set's own formulas."""

MAX_DEPTH = 30

_HOW_OFTEN: dict[str, Refresh] = {"never": "never", "daily": "daily", "weekly": "weekly"}
_PERIOD = re.compile(r"\d{4}-(W\d\d|\d\d-\d\d)", re.ASCII)


def _is_period(text: str) -> bool:
    try:
        return bool(_PERIOD.fullmatch(text) and date.fromisoformat(text))
    except ValueError:
        return False


class Generate(Settings):
    """`generate = { … }` in `[logic.NAME]`: problems that are made at any depth."""

    depths: OneOrMore[Annotated[Count, Field(le=MAX_DEPTH)]] = Field(default=[1, 2, 4, 8])
    """The depths to make problems of, up to 30. Each step of a proof takes one more premise."""
    per_depth: Annotated[Count, Field(le=10_000)] = 60
    """Problems of each depth. They come in threes, one for each label. Raising it only adds."""
    distractors: Annotated[int, Field(ge=0, le=50)] = 4
    """Premises that lead nowhere, beside the two decoy chains that every problem has."""
    language: Literal["en", "ja"] = "en"
    """The language of the problems, and of the built-in prompts."""
    names: Literal["invented", "ordinary"] = "invented"
    """With `ordinary` words, half of the conclusions clash with common belief."""


class LogicExperiment(EvaluationSettings):
    column_names = (
        *("id", "text", "premises", "conclusion", "label", "cluster"),
        *("premises_fol", "conclusion_fol"),
    )

    models: OneOrMore[str] = Field(default_factory=list)
    """The models to ask, by their names under `[models]`. `gold` alone needs none."""
    methods: OneOrMore[str] = Field(default=["naive", "cot", "jsonfol"])
    """`naive`, `cot`, `jsonfol`, `fol` or `gold`, with any of `+schema`, `+repair`, `+verify` and
    `+vote`."""
    generate: Generate | None = None
    """Make problems of any depth, in place of a `source`."""
    fresh: str = "never"
    """`daily` or `weekly` draws new problems from `generate` each UTC day or ISO week. A period,
    such as `"2027-01-04"` or `"2027-W01"`, gives that period's problems again."""
    per_scheme: Count | None = None
    """Arguments of each scheme, half of them valid. Left out: all, or 20 from a generator."""
    seed: int = 0
    """Decides which arguments are generated or drawn."""
    train_source: OneOrMore[str] | None = None
    """Generator configs for fine-tuning. Left out: the built-in generator, under another seed."""
    train_per_scheme: Count = 20
    """Training arguments of each scheme."""
    train_vocabulary: Literal["source", "built-in", "wide"] = "source"
    """`built-in` keeps only the schemes and wordings of `train_source`, with other names. `wide`
    makes thousands of relations from the words of `generate`, with or without `train_source`."""

    @property
    def how_often(self) -> Refresh:
        """A named period is never left."""
        return _HOW_OFTEN.get(self.fresh, "never")

    @field_validator("fresh", mode="before")
    @classmethod
    def _how_often_or_when(cls, fresh: object) -> object:
        if not (isinstance(fresh, str) and (fresh in _HOW_OFTEN or _is_period(fresh))):
            raise ValueError(
                'write "never", "daily", "weekly", or a period such as "2027-01-04" or "2027-W01"'
            )
        return fresh

    @field_validator("per_scheme")
    @classmethod
    def _even(cls, count: int) -> int:
        if count % 2:
            raise ValueError(
                f"half are valid and half are not, so write {count + 1}, an even number"
            )
        return count

    @field_validator("labels")
    @classmethod
    def _our_labels(cls, labels: dict[str, str]) -> dict[str, str]:
        ours = {theirs: label.capitalize() for theirs, label in labels.items()}
        if wrong := [label for label in labels.values() if label.capitalize() not in LABELS]:
            raise ValueError(
                f"'{wrong[0]}' is not True, False or Uncertain; put the file's label on the left, "
                'as in entailment = "True"'
            )
        return ours

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        for_files = ("source", "per_scheme", "columns", "labels", "records")
        if self.generate and (others := [key for key in for_files if getattr(self, key)]):
            raise ValueError(f"'generate' makes its own problems, so remove it or '{others[0]}'")
        if self.fresh != "never" and not self.generate:
            raise ValueError(
                "'fresh' draws new problems from 'generate'; add that, or remove 'fresh'"
            )
        return self

    @model_validator(mode="after")
    def _has_models(self) -> Self:
        if not self.models and self.methods != [GOLD]:
            raise ValueError("the key 'models' is required, unless gold is the only method; add it")
        return self
