"""Samples from FOLIO: human-written arguments, with formulas and three labels."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import polars as pl

from proofmill.errors import Problem
from proofmill.logic.jsonfol import Malformed
from proofmill.logic.listing import read_listing, write_listing
from proofmill.logic.rows import LONGEST_ARGUMENT, declared_cluster
from proofmill.logic.samples import LABELS, UNCERTAIN, Sample, cluster_of_premises, new_sample
from proofmill.reading.bad_records import BadRecord, skip_if_bad
from proofmill.reading.records import read_records
from proofmill.reading.sources import SourceFile
from proofmill.reading.values import folded

_REQUIRED = ("premises", "premises-FOL", "conclusion", "label")
_COLUMNS = dict.fromkeys((*_REQUIRED, "conclusion-FOL", "cluster"), ())
_LABELS = {folded(label): label for label in LABELS} | {"unknown": UNCERTAIN}
_OWN_COLUMN = re.compile(r"\bpremises[-_ ]?fol\b", re.I)

_Fields = Mapping[str, object]


def looks_like_folio(file: SourceFile, text: str | None) -> bool:
    """Whether it has the column that only FOLIO has. `text` is None for a binary file."""
    if text is None:
        faults = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)
        with suppress(*faults), file.path.open("rb") as stream:
            text = " ".join(pl.read_parquet_schema(stream))
    return bool(_OWN_COLUMN.search(text or "", 0, 10 * LONGEST_ARGUMENT))


def read_folio(file: SourceFile) -> tuple[list[tuple[str, Sample]], list[Problem]]:
    """Each sample with its place in the file, and a problem for each record that gave none."""
    records, problems = read_records(file, _COLUMNS, _REQUIRED)
    placed = []
    for record in records:
        with skip_if_bad(file, record, problems):
            placed.append((record.place, _sample(record.fields, f"{file.name}, {record.place}")))
    if not records and not problems:
        problems.append(Problem(file.name, "", "holds no argument. Add FOLIO's records."))
    return placed, problems


def _sample(fields: _Fields, origin: str) -> Sample:
    premises, conclusion = _lines(fields, "premises"), " ".join(_lines(fields, "conclusion"))
    if not premises or not conclusion:
        empty = "conclusion" if premises else "premises"
        raise BadRecord(f"'{empty}' is empty. Fill it in, or remove the record.")
    text = "\n".join([*premises, f"Conclusion: {conclusion}"])
    if len(text) > LONGEST_ARGUMENT:
        raise BadRecord(f"the argument is over {LONGEST_ARGUMENT:,} characters long. Shorten it.")
    spelling = str(fields["label"])
    if not (label := _LABELS.get(folded(spelling))):
        raise BadRecord(f"{spelling[:40]!r} is not a label. Write True, False or Uncertain.")
    written = _written_formulas(fields)
    cluster = declared_cluster(fields) or cluster_of_premises(premises)
    sample = new_sample(text, label, cluster_id=cluster, formulas=_as_jsonfol(written))
    return replace(sample, label_count=len(LABELS), gold_text=written, origin=origin)


def _written_formulas(fields: _Fields) -> str | None:
    """None where some are left out, as the conclusion's is in the first training set."""
    premises, conclusion = _lines(fields, "premises-FOL"), _lines(fields, "conclusion-FOL")
    return write_listing(premises, " ".join(conclusion)) if premises and conclusion else None


def _as_jsonfol(written: str | None) -> str | None:
    try:
        return read_listing(written).to_json() if written else None
    except Malformed:  # The argument is still good to ask; the method `gold` names the fault.
        return None


def _lines(fields: _Fields, column: str) -> list[str]:
    """The first release has lists of sentences, and the later one a string of lines."""
    value = fields.get(column) or ""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = "\n".join(value)
    if not isinstance(value, str):
        raise BadRecord(f"'{column}' is not text. Write a string, or a list of strings.")
    if value.encode(errors="replace").decode() != value:
        raise BadRecord(f"'{column}' holds half of a Unicode character. Retype it.")
    return [line.strip() for line in value.splitlines() if line.strip()]
