"""Reads samples from FOLIO, whose arguments have hand-written formulas and three labels.

FOLIO is recognised by its column `premises-FOL`. Its premises may be a list, or one string of
lines. Its tab-separated `.txt` form is read if `source` names that file. A record whose formulas
cannot be read is still asked: `gold` is null, and `gold_text` keeps the formulas as written. The
method `gold` gives such a record the status `unparsed`.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from proofmill.errors import BadFile, Problem
from proofmill.reading.bad_records import BadRecord, skip_if_bad
from proofmill.reading.draining import drained
from proofmill.reading.lists import lines_in
from proofmill.reading.mapping import ColumnMap
from proofmill.reading.records import Record, read_records
from proofmill.reading.sheet_items import HEADER_WITHIN_ROWS
from proofmill.reading.sources import SourceFile
from proofmill.reading.values import folded
from proofmill.reading.workbooks import first_texts
from proofmill.studies.logic.datasets.row_texts import (
    MAX_ARGUMENT,
    Fields,
    from_parts,
    within_limit,
)
from proofmill.studies.logic.datasets.rows import THIRD_LABEL, declared_cluster
from proofmill.studies.logic.datasets.samples import (
    LABELS,
    UNCERTAIN,
    Sample,
    cluster_of_premises,
    new_sample,
)
from proofmill.studies.logic.fol.jsonfol import Malformed
from proofmill.studies.logic.fol.notation.listing import read_listing, write_listing

_REQUIRED = ("premises", "premises-FOL", "conclusion", "label")
_COLUMNS = {
    **dict.fromkeys((*_REQUIRED, "conclusion-FOL"), ()),
    "cluster": ("cluster_id",),
    "id": (),
    "text": (),
}
_LABELS = {folded(label): label for label in LABELS} | dict.fromkeys(THIRD_LABEL, UNCERTAIN)
_OWN_COLUMN = re.compile(r"\bpremises[-_ ]?fol\b")


def looks_like_folio(file: SourceFile, text: str | None, mapping: ColumnMap) -> bool:
    """Whether it has the column that only FOLIO has. `text` is None for a binary file."""
    if text is None:
        with suppress(BadFile):  # If it is a bad workbook, the table reader names the fault.
            text = "\n".join(first_texts(file, mapping, HEADER_WITHIN_ROWS))
    if text is None:
        import polars as pl

        faults = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)
        with suppress(*faults), file.path.open("rb") as stream:
            text = " ".join(pl.read_parquet_schema(stream))
    return bool(_OWN_COLUMN.search(folded((text or "")[: 10 * MAX_ARGUMENT])))


def read_folio(
    file: SourceFile, mapping: ColumnMap, problems: list[Problem]
) -> Iterator[tuple[Record, Sample]]:
    """Each sample with its record. A record that gives none is added to `problems`."""
    records, unread = read_records(file, _COLUMNS, _REQUIRED, mapping, "label")
    problems += unread
    if not records and all(problem.warning for problem in unread):
        problems.append(Problem(file.name, "", "holds no argument. Add FOLIO's records."))
    has_two = mapping.labels and UNCERTAIN not in mapping.labels.values()
    for record in drained(records):
        with skip_if_bad(file, record, problems):
            sample = _sample(record.fields, f"{file.name}, {record.place}")
            yield record, replace(sample, label_count=2) if has_two else sample


def _sample(fields: Fields, origin: str) -> Sample:
    text, premises = from_parts(fields, "premises")
    spelling = str(fields["label"])
    if not (label := _LABELS.get(folded(spelling))):
        raise BadRecord(f"{spelling[:40]!r} is not a label. Write True, False or Uncertain.")
    written = _written_formulas(fields)
    cluster = declared_cluster(fields) or cluster_of_premises(premises)
    sample = new_sample(
        within_limit(text), label, cluster_id=cluster, formulas=_as_jsonfol(written)
    )
    return replace(sample, label_count=len(LABELS), gold_text=written, origin=origin)


def _written_formulas(fields: Fields) -> str | None:
    """The record's formulas as a listing, or None if some are missing.

    The first training set has none for its conclusions.
    """
    premises, conclusion = lines_in(fields, "premises-FOL"), lines_in(fields, "conclusion-FOL")
    return write_listing(premises, " ".join(conclusion)) if premises and conclusion else None


def _as_jsonfol(written: str | None) -> str | None:
    try:
        return read_listing(written).to_json() if written else None
    except Malformed:  # The argument is still good to ask; the method `gold` names the fault.
        return None
