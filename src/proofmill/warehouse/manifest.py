"""The records that say what a run did, and which files make up its tables."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainSerializer

from proofmill.warehouse.schema import (
    BOOLEAN,
    CELL,
    INTEGER,
    REAL,
    RUN_ID,
    TEXT,
    TIME,
    Column,
    Table,
)

RunStatus = Literal["running", "complete", "partial", "failed", "interrupted"]

# They are stored as one text with spaces between, so that a single digest is as in format 1.
Digests = Annotated[
    tuple[str, ...],
    BeforeValidator(lambda value: value.split() if isinstance(value, str) else value),
    PlainSerializer(" ".join, return_type=str),
]
Files = dict[str, Digests]
"""By table: the files that hold its rows, in order."""


def now() -> datetime:
    """UTC without a zone, which is how the warehouse keeps every time."""
    return datetime.now(UTC).replace(tzinfo=None)


class StageId(BaseModel):
    """Which stage: a name such as `logic.check` or `mart.llm_usage`, and the cell if any."""

    model_config = ConfigDict(frozen=True)

    stage: str
    experiment: str | None = None
    model: str | None = None
    method: str | None = None
    shard: str | None = None

    @property
    def family(self) -> str:
        """The study that it belongs to, or else `mart`, `check`, `finetune` or `models`."""
        return self.stage.partition(".")[0]

    @property
    def is_mart(self) -> bool:
        return self.family == "mart"

    def __str__(self) -> str:
        cell = "/".join(filter(None, (self.experiment, self.model, self.method)))
        return " ".join(filter(None, (self.stage, cell, self.shard)))


class Result(BaseModel):
    """What a stage gave. With `missing` items it is partial."""

    id: StageId
    fingerprint: str
    files: Files
    missing: int = 0


class StageRecord(BaseModel):
    """A result, with everything that went into its fingerprint."""

    result: Result
    ingredients: dict[str, str] = {}
    pieces: list[str] = []
    """The fingerprints of the pieces that it was joined from, which have records of their own."""


class StageRun(BaseModel):
    id: StageId
    reused: bool
    reason: str
    seconds: float = 0
    missing: int = 0
    error: str | None = None
    pieces: int | None = None
    pieces_reused: int | None = None


class Stale(BaseModel):
    """Tables, or one experiment's rows of them, that a run did not bring up to date."""

    tables: list[str]
    experiment: str | None = None
    unit: str = ""
    """What was kept, by which the next run finds this record."""
    run_id: str
    """The run that they come from."""
    reason: str


class Manifest(BaseModel):
    """One run. It is published once it has a `catalog`, and its `results` are then the tables."""

    run_id: str
    started_at: datetime
    finished_at: datetime | None = None
    status: RunStatus = "running"
    holder: str = ""
    proofmill_version: str | None = None
    requests_sent: int = 0
    cache_hits: int = 0
    requests_missing: int = 0
    cost_usd: float = 0
    stages: list[StageRun] = []
    catalog: str | None = None
    results: list[Result] = []
    stale: list[Stale] = []
    """Until the run is published, this is what will be stale if it never is."""


RUNS = Table(
    "runs",
    "One row per run, past runs included.",
    (
        RUN_ID,
        Column("started_at", TIME, "When the run began, in UTC."),
        Column("finished_at", TIME, "When it ended, in UTC; null while running or if killed."),
        Column("status", TEXT, "running, complete, partial, failed or interrupted."),
        Column("requests_sent", INTEGER, "Requests that this run sent to a model."),
        Column("cache_hits", INTEGER, "Requests that the cache answered, in stages that ran."),
        Column("requests_missing", INTEGER, "Requests left without a reply, for the next run."),
        Column(
            "cost_usd",
            REAL,
            "Every try of this run that may have been billed, over the models with a price.",
        ),
        Column("proofmill_version", TEXT, "The version that ran; null for the first release."),
    ),
)

STAGE_RUNS = Table(
    "stage_runs",
    "One row per stage of each run, past runs included.",
    (
        RUN_ID,
        Column("stage", TEXT, "The stage, such as logic.generate or mart.logic_accuracy."),
        *CELL,
        Column("shard", TEXT, "The part of the input, where a stage is split."),
        Column("reused", BOOLEAN, "Whether a stored result was used and nothing ran."),
        Column("reason", TEXT, "Why the stage ran, or why it was reused."),
        Column("seconds", REAL, "Wall time; 0 when reused."),
        Column("missing", INTEGER, "Requests or items left undone. Above 0, it is partial."),
        Column("error", TEXT, "Why the stage failed, if it did."),
        Column("pieces", INTEGER, "Of a stage that ran piece by piece: how many it has."),
        Column("pieces_reused", INTEGER, "How many of those were stored, and so did not run."),
    ),
)

STALE_TABLES = Table(
    "stale_tables",
    "One row per table and experiment that the last run did not bring up to date.",
    (
        Column("table_name", TEXT, "The table."),
        Column("experiment", TEXT, "Whose rows are old; null if the whole table is."),
        Column("run_id", TEXT, "The run that those rows come from."),
        Column("reason", TEXT, "Why they are not up to date."),
    ),
)
