"""The config keys that every evaluation has."""

from typing import Annotated, ClassVar

from pydantic import BeforeValidator, Field, field_validator

from proofmill.config.settings import Count, Experiment, OneOrMore, check_column_names
from proofmill.reading.mapping import ColumnMap

MAX_VOTES = 100


class EvaluationSettings(Experiment):
    """An experiment of a study that is built on the four nouns."""

    column_names: ClassVar[tuple[str, ...]] = ()
    """The study's own columns, which `columns` can map."""

    columns: dict[str, OneOrMore[str]] = Field(default_factory=dict)
    """The source's columns, as `{ ours = "theirs" }`. A list of them is joined by line breaks."""
    labels: dict[str, Annotated[str, BeforeValidator(str)]] = Field(default_factory=dict)
    """The source's labels, as `{ theirs = "ours" }`."""
    records: str | None = None
    """The key under which a JSON object keeps its list of records, or the sheet of a workbook."""
    by: OneOrMore[str] = Field(default_factory=list)
    """Columns of the source by which to break the results down."""
    seed: int = 0
    """Decides the items that `limit` keeps."""
    repairs: Annotated[Count, Field(le=10)] = 2
    """How many times `+repair` may send the reader's message back."""
    votes: Annotated[int, Field(ge=2, le=MAX_VOTES)] = 5
    """How many answers `+vote` draws."""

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
