"""Tables as they are declared: names, DuckDB types and comments."""

from dataclasses import dataclass

TEXT = "VARCHAR"
TEXTS = "VARCHAR[]"
INTEGER = "BIGINT"
INTEGERS = "BIGINT[]"
REAL = "DOUBLE"
BOOLEAN = "BOOLEAN"
TIME = "TIMESTAMP"

TYPE_MARK = "::"


@dataclass(frozen=True)
class Column:
    """A column of a `Table`."""

    name: str
    type: str
    """`VARCHAR`, `BIGINT`, `DOUBLE`, `BOOLEAN`, `TIMESTAMP`, `VARCHAR[]` or `BIGINT[]`."""
    comment: str


@dataclass(frozen=True)
class Table:
    """A table that a stage fills. An `internal` table gets no view."""

    name: str
    comment: str
    columns: tuple[Column, ...]
    key: tuple[str, ...] = ()
    """The columns by which rows are sorted. Together they must be unique."""
    internal: bool = False
    own: bool = False
    """Internal: a user's mart. Its files name each column `NAME::TYPE`, since an edit may change
    the type, and DuckDB cannot read files together that hold one name as, say, a number and a list.
    """
    retired: bool = False
    """Internal: its file was removed, so it is left only in `history`."""
    split_by: str | None = None
    """The text column of the key that names a row's item. With it, the table is in pieces."""
    piece_size: int | None = None
    """The most items in a piece, if not the usual number."""

    def __hash__(self) -> int:
        return hash(self.name)  # Tables are keys everywhere, and to hash every column is slow.


RUN_ID = Column("run_id", TEXT, "The run: its start in UTC, so that later runs sort later.")
EXPERIMENT = Column("experiment", TEXT, "The experiment's name in the config.")
"""The column `experiment`, which is filled in for a stage."""
MODEL = Column("model", TEXT, "The model's name in the config.")
METHOD = Column("method", TEXT, "The way of asking.")
CELL = (EXPERIMENT, MODEL, METHOD)
"""The columns `experiment`, `model` and `method`, which are filled in for a stage."""
REPEAT = Column("repeat", INTEGER, "Which time the item was asked, from 1.")
"""The column `repeat`, which counts from 1."""
CELL_KEY = ("experiment", "model", "method", "repeat")
STATUS = Column(
    "status",
    TEXT,
    "ok, unparsed, truncated, refused, too_long, undecided, or error (the request failed).",
)


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"
