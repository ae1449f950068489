"""Samples from a table: released AAC records, or a user's own texts and labels."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from proofmill.errors import Problem
from proofmill.logic.gold_recovery import recover_gold
from proofmill.logic.samples import INVALID, VALID, Sample, Twins, new_sample, with_twin
from proofmill.logic.schemes import SCHEMAS, SCHEMES, VARIANTS
from proofmill.reading.bad_records import BadRecord, skip_if_bad
from proofmill.reading.records import read_records
from proofmill.reading.sources import SourceFile
from proofmill.reading.values import folded, whole_number

LONGEST_ARGUMENT = 20_000

_AAC_COLUMNS = ("premise", "conclusion", "split_extended", "split_inversed")
_COLUMNS: dict[str, tuple[str, ...]] = {
    "text": ("argument",),
    "label": ("valid", "is_valid", "validity", "answer"),
    "scheme_id": ("scheme",),
    "schema": ("base_scheme_group",),
    "variant": ("scheme_variant",),
    "domain": ("domain_id",),
    "cluster": (),
    **dict.fromkeys(_AAC_COLUMNS, ()),
}
_LABELS: dict[str | int, str] = {
    **dict.fromkeys(("true", "valid", "yes", "t", "y", 1), VALID),
    **dict.fromkeys(("false", "invalid", "no", "f", "n", 0), INVALID),
}
_LABEL_MEND = "Write true or false (or valid/invalid, yes/no, 1/0)."
_ANNOUNCEMENT = re.compile(r"\bargument\b[^.:?]{0,100}:")
_FIRST_SENTENCE = re.compile(r"[^.]* [a-z]{3,}\.(?= )")
_ARTICLE = re.compile(r" an? ")
_KNOWN_NAMES = {"scheme_id": SCHEMES, "schema": SCHEMAS, "variant": VARIANTS, "domain": ()}

_Fields = Mapping[str, object]


def read_rows(file: SourceFile) -> tuple[list[tuple[str, Sample]], list[Problem]]:
    """Each sample with its place in the file, and a problem for each row that gave none."""
    records, problems = read_records(file, _COLUMNS, [("text", "label"), _AAC_COLUMNS])
    placed = []
    for record in records:
        fields = record.fields
        is_released = all(column in fields for column in _AAC_COLUMNS)
        with skip_if_bad(file, record, problems):
            samples = _released_twins(fields) if is_released else [_own_sample(fields)]
            placed += [(record.place, sample) for sample in samples]
    if not records and not problems:
        problems.append(Problem(file.name, "", "holds no argument. Add rows of text and label."))
    return placed, problems


def declared_cluster(fields: _Fields) -> str | None:
    """The record's `cluster`, spelt alike however a spreadsheet saved it."""
    value = fields.get("cluster")
    name = "" if value is None else folded(str(value)).encode(errors="replace").decode()
    number = whole_number(name)
    return (name if number is None else str(number)) or None


def _own_sample(fields: _Fields) -> Sample:
    return _described(_words(fields, "text"), _label(fields["label"]), fields)


def _released_twins(fields: _Fields) -> Twins:
    premise, conclusion, tail, inverse = (_words(fields, column) for column in _AAC_COLUMNS)
    if not f" {conclusion}".endswith(f" {tail}"):
        raise BadRecord(
            f"the conclusion does not end in {tail[:80]!r}, so it has no invalid twin. "
            "Make 'split_extended' the conclusion's last words."
        )
    if tail == inverse:
        raise BadRecord("'split_inversed' is the same as 'split_extended'. Negate it.")
    text = f"{premise} {conclusion}"
    valid = _described(text, VALID, fields, _opening(premise))
    flipped = conclusion.removesuffix(tail) + inverse
    twin = _within_limit(f"{premise} {flipped}")
    if valid.scheme_id not in SCHEMES:
        return with_twin(valid, twin)
    premises = premise.removeprefix(valid.opening or "")
    gold, twin_gold = recover_gold(SCHEMES[valid.scheme_id], premises, conclusion, flipped)
    return with_twin(replace(valid, formulas=gold), twin, twin_gold)


def _opening(premise: str) -> str | None:
    """What precedes the premises: an announcement, or a remark that puts nothing in a class.

    Records do not mark it, but each of their premises says that something is "a" or "an" so-and-so.
    """
    if announcement := _ANNOUNCEMENT.search(premise):
        return premise[: announcement.end()]
    first = _FIRST_SENTENCE.match(premise)
    return first[0] if first and not _ARTICLE.search(first[0]) else None


def _described(text: str, label: str, fields: _Fields, opening: str | None = None) -> Sample:
    return new_sample(
        _within_limit(text),
        label,
        cluster_id=declared_cluster(fields),
        scheme_id=_name(fields, "scheme_id"),
        schema=_name(fields, "schema"),
        variant=_name(fields, "variant"),
        domain=_name(fields, "domain"),
        opening=opening,
    )


def _within_limit(text: str) -> str:
    if len(text) > LONGEST_ARGUMENT:
        raise BadRecord(f"the argument is over {LONGEST_ARGUMENT:,} characters long. Shorten it.")
    return text


def _words(fields: _Fields, column: str) -> str:
    value = fields[column]
    if value is None or (isinstance(value, str) and not value.strip()):
        raise BadRecord(f"'{column}' is empty. Fill it in, or remove the row.")
    if not isinstance(value, str):
        raise BadRecord(f"'{column}' is not text. Write it as one string.")
    if value.encode(errors="replace").decode() != value:
        raise BadRecord(f"'{column}' holds half of a Unicode character. Retype it.")
    return value.strip()


def _label(value: object) -> str:
    spelling = "" if value is None else folded(str(value))
    number = whole_number(spelling)
    if label := _LABELS.get(spelling if number is None else number):
        return label
    fault = f"{str(value)[:40]!r} is not a label" if spelling else "the label is empty"
    raise BadRecord(f"{fault}. {_LABEL_MEND}")


def _name(fields: _Fields, column: str) -> str | None:
    """An optional name, in AAC's spelling where it is one of AAC's."""
    value = fields.get(column)
    if value is None or not str(value).strip():
        return None
    name = str(value) if isinstance(value, int | float) else _words(fields, column)
    return _usual_spelling(name, column)


@lru_cache(maxsize=1024)
def _usual_spelling(name: str, column: str) -> str:
    key = _loosely(name)
    return next((each for each in _KNOWN_NAMES[column] if _loosely(each) == key), name)


def _loosely(name: str) -> str:
    return folded(name).replace("_", " ").replace("-", " ")
