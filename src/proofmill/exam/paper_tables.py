"""The table between the stages that read one PDF each, and the ingest stage."""

from proofmill.warehouse.schema import TEXT, Column, Table

READINGS = Table(
    "exam_readings",
    "One row per PDF of a source that has many.",
    (
        Column("file", TEXT, "The PDF."),
        Column("json", TEXT, "Its booklet, its answer key or its fault."),
    ),
    key=("file",),
    internal=True,
)
