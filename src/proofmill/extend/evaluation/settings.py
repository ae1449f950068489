"""The config keys that every evaluation has."""

from typing import Annotated, ClassVar

from pydantic import BeforeValidator, Field, field_validator

from proofmill.config.settings import Count, Experiment, OneOrMore, check_column_names
from proofmill.reading.mapping import ColumnMap

MAX_VOTES = 100


class EvaluationSettings(Experiment):
    """The config keys of an experiment, for a study that `Evaluation` makes."""

    column_names: ClassVar[tuple[str, ...]] = ()
    """The study's own columns, which `columns` can map."""

    columns: dict[str, OneOrMore[str]] = Field(default_factory=dict)
    """Maps the study's columns to the source's, as in `{ label = "gold" }`. A list of columns is
    joined by line breaks, or for `id` by `/`."""
    labels: dict[str, Annotated[str, BeforeValidator(str)]] = Field(default_factory=dict)
    """Maps the source's labels to the study's, as in `{ entailment = "True" }`. A row with any
    other label is reported and left out. In the logic study, a reply to your own prompt or a
    recorded reply may use the source's labels too."""
    records: str | None = None
    """The key under which a JSON object keeps its list of records, or the sheet of a workbook. The
    object's other plain values become columns of each record."""
    by: OneOrMore[str] = Field(default_factory=list)
    """Columns of the source by which to break the results down."""
    seed: int = 0
    """Decides the items that `limit` keeps."""
    repairs: Annotated[Count, Field(le=10)] = 2
    """How many times `+repair` may ask again after an unreadable reply. `plan` counts every repair
    that an unsent request might need."""
    votes: Annotated[int, Field(ge=2, le=MAX_VOTES)] = 5
    """How many answers `+vote` draws, each with its own repairs and review. Unreadable draws
    abstain, and a tie goes to the answer that was drawn first. The row shows the winning answer's
    first draw, with the tally in `detail`. If any request fails, the answer is an `error`."""

    @property
    def mapping(self) -> ColumnMap:
        return ColumnMap(self.columns, self.labels, self.records)

    @field_validator("labels", "records")
    @classmethod
    def _check_is_mapped(cls, value: object) -> object:
        if not cls.column_names:
            raise ValueError("this study maps no table; remove the key")
        return value

    @field_validator("columns")
    @classmethod
    def _check_columns(cls, columns: dict[str, list[str]]) -> dict[str, list[str]]:
        check_column_names(columns, cls.column_names)
        return columns
