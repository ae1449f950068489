"""Reads samples from a table of released AAC records, or of a user's own texts and labels.

Your own table has one argument a row. Its `label` is true or false, valid or invalid, yes or no, 1
or 0, or 真 or 偽. The columns `scheme_id`, `schema` and `variant` are optional.

If any row is labelled `uncertain` (or `unknown`, `undetermined`, `neither`, `neutral` or `不明`),
its whole file has three labels, so false means contradicted. A warning says so if under a tenth of
the rows are. In a file that also uses `invalid` or 0, such a row is reported as a bad row instead.
`logic_samples.label_count` shows how many labels an argument has.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from proofmill.errors import Problem
from proofmill.reading.bad_records import BadRecord
from proofmill.reading.draining import drained
from proofmill.reading.lists import lines_in
from proofmill.reading.mapping import ColumnMap
from proofmill.reading.records import Record, read_records
from proofmill.reading.sources import SourceFile
from proofmill.reading.values import folded, spelling
from proofmill.studies.logic.datasets.aac.gold_recovery import recover_gold
from proofmill.studies.logic.datasets.aac.schemes import SCHEMAS, SCHEMES, VARIANTS
from proofmill.studies.logic.datasets.row_texts import (
    Fields,
    from_parts,
    required_text,
    texts_lack_conclusions,
    unsent_parts,
    within_limit,
)
from proofmill.studies.logic.datasets.samples import (
    INVALID,
    LABELS,
    UNCERTAIN,
    VALID,
    Sample,
    Twins,
    cluster_of_premises,
    new_sample,
    with_twin,
)

THIRD_LABEL = ("uncertain", "unknown", "undetermined", "neither", "neutral", "不明")

_Labels = dict[str | int, str]

_AAC_COLUMNS = ("premise", "conclusion", "split_extended", "split_inversed")
_AAC_KEYS = frozenset(_AAC_COLUMNS)
_COLUMNS: dict[str, tuple[str, ...]] = {
    "text": ("argument",),
    "label": ("valid", "is_valid", "validity", "answer"),
    "scheme_id": ("scheme",),
    "schema": ("base_scheme_group",),
    "variant": ("scheme_variant",),
    "domain": ("domain_id",),
    "cluster": ("cluster_id",),
    "premises": (),
    "id": (),
    **dict.fromkeys(_AAC_COLUMNS, ()),
}
_REQUIRED = [
    ("text", "label"),
    ("premises", "conclusion", "label"),
    ("premise", "conclusion", "label"),
    _AAC_COLUMNS,
]
_TWO_LABELS: _Labels = {
    **dict.fromkeys(("true", "valid", "yes", "t", "y", 1, "真", "はい"), VALID),
    **dict.fromkeys(("false", "invalid", "no", "f", "n", 0, "偽", "いいえ"), INVALID),
}
_THREE_LABELS = _TWO_LABELS | dict.fromkeys(THIRD_LABEL, UNCERTAIN)
_LABEL_ADVICE = "Write true or false (or valid/invalid, yes/no, 1/0), or else uncertain."
_MISSING = ("", "nan", "na", "n/a", "#n/a", "null", "none")  # As pandas, R and Excel write it.
_FEW_UNCERTAIN = 0.1
_TEXT_IS_PREMISES = (
    "'text' is sent as the premises, followed by 'conclusion'. If that is right, rename 'text' to "
    "'premises'. If it is the whole argument, remove 'conclusion'."
)
_ANNOUNCEMENT = re.compile(r"\bargument\b[^.:?]{0,100}:")
_FIRST_SENTENCE = re.compile(r"[^.]* [a-z]{3,}\.(?= )")
_ARTICLE = re.compile(r" an? ")
_KNOWN_NAMES = {"scheme_id": SCHEMES, "schema": SCHEMAS, "variant": VARIANTS, "domain": ()}


def read_rows(
    file: SourceFile, mapping: ColumnMap, problems: list[Problem]
) -> Iterator[tuple[Record, Sample]]:
    """Each sample with its record. A row that gives none is added to `problems`."""
    records, unread = read_records(file, _COLUMNS, _REQUIRED, mapping, "label")
    problems += unread
    if not records and all(problem.warning for problem in unread):
        problems.append(Problem(file.name, "", "holds no argument. Add rows of text and label."))
    if mapping.labels:
        labels = _THREE_LABELS if UNCERTAIN in mapping.labels.values() else _TWO_LABELS
    else:
        labels = _labels_of(records)
        problems += _few_uncertain(file, records) if labels is _THREE_LABELS else ()
    if "premises" in mapping.columns and "text" not in mapping.columns:
        for record in records:
            record.fields.pop("text", None)  # The file's own column of that name is not meant.
    in_parts = "text" not in mapping.columns and texts_lack_conclusions(records, _THREE_LABELS)
    if in_parts:
        problems.append(Problem(file.name, records[0].place, _TEXT_IS_PREMISES, warning=True))
    unsent: dict[str, Problem] = {}
    for record in drained(records):
        try:
            if record.fields.keys() >= _AAC_KEYS:
                valid, invalid = _released_twins(record.fields)
                yield from [(record, valid), (_twins_record(record, invalid), invalid)]
                continue
            sample = _own_sample(record.fields, labels, text_is_premises=in_parts)
        except BadRecord as fault:
            problems.append(Problem(file.name, record.place, str(fault)))
            continue
        for warning in () if mapping.columns else unsent_parts(file, record, sample.text):
            unsent.setdefault(warning.message, warning)
        yield record, sample
    problems += unsent.values()


def declared_cluster(fields: Fields) -> str | None:
    """The record's `cluster`, spelt alike however a spreadsheet saved it."""
    if "cluster" not in fields:
        return None
    name = str(spelling(fields["cluster"])).encode(errors="replace").decode()
    return None if name in _MISSING else name


def _labels_of(records: Sequence[Record]) -> _Labels:
    """A file has three labels if a row is uncertain, unless it also uses "invalid" or 0.

    Those two cover the uncertain arguments as well.
    """
    used = {spelling(record.fields.get("label")) for record in records}
    has_three = used.isdisjoint(("invalid", 0)) and not used.isdisjoint(THIRD_LABEL)
    return _THREE_LABELS if has_three else _TWO_LABELS


def _few_uncertain(file: SourceFile, records: Sequence[Record]) -> Iterator[Problem]:
    """A rare "unknown" may only mean that nobody has labelled the row yet."""
    uncertain = [each for each in records if spelling(each.fields.get("label")) in THIRD_LABEL]
    if len(uncertain) < _FEW_UNCERTAIN * len(records):
        message = (
            "is uncertain, so the whole file has three labels, and false means contradicted. "
            "If such rows are only unlabelled, remove them."
        )
        yield Problem(file.name, uncertain[0].place, message, warning=True)


def _own_sample(fields: Fields, labels: _Labels, *, text_is_premises: bool) -> Sample:
    column = next(filter(fields.__contains__, ("text", "premises", "premise")))
    if column != "text" or (text_is_premises and lines_in(fields, "conclusion")):
        text, premises = from_parts(fields, column)
    else:
        text, premises = required_text(fields, column), []
        with suppress(BadRecord):  # They are not sent, and only tell the cluster.
            premises = lines_in(fields, "premises") or lines_in(fields, "premise")
    cluster = cluster_of_premises(premises) if premises else None
    sample = _described(text, _label(fields["label"], labels), fields, cluster=cluster)
    return replace(sample, label_count=len(LABELS)) if labels is _THREE_LABELS else sample


def _released_twins(fields: Fields) -> Twins:
    premise, conclusion, tail, inverse = (required_text(fields, column) for column in _AAC_COLUMNS)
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
    twin = within_limit(f"{premise} {flipped}")
    if valid.scheme_id not in SCHEMES:
        return with_twin(valid, twin)
    premises = premise.removeprefix(valid.opening or "")
    gold, twin_gold = recover_gold(SCHEMES[valid.scheme_id], premises, conclusion, flipped)
    return with_twin(replace(valid, formulas=gold), twin, twin_gold)


def _twins_record(record: Record, twin: Sample) -> Record:
    """The record with the invalid twin's own conclusion."""
    conclusion = twin.text.removeprefix(required_text(record.fields, "premise")).strip()
    own = dict.fromkeys(record.written("conclusion"), conclusion)
    return replace(record, source={**record.source, **own})


def _opening(premise: str) -> str | None:
    """The text before the premises: an announcement, or a first sentence that is not a premise.

    Records do not mark it, but each of their premises says that something is "a" or "an" so-and-so.
    """
    if announcement := _ANNOUNCEMENT.search(premise):
        return premise[: announcement.end()]
    first = _FIRST_SENTENCE.match(premise)
    return first[0] if first and not _ARTICLE.search(first[0]) else None


def _described(
    text: str, label: str, fields: Fields, opening: str | None = None, cluster: str | None = None
) -> Sample:
    text, cluster = within_limit(text), declared_cluster(fields) or cluster
    names = {column: _name(fields, column) for column in _KNOWN_NAMES if column in fields}
    return new_sample(text, label, cluster_id=cluster, opening=opening, **names)


def _label(value: object, labels: _Labels) -> str:
    written = spelling(value)
    if label := labels.get(written):
        return label
    if written in THIRD_LABEL:
        raise BadRecord(
            f"{str(value)!r} is a third label, but other rows say 'invalid' or 0, so this file "
            "has only two. Label this row the same way, or use true, false and uncertain in all."
        )
    fault = "the label is empty" if written == "" else f"{str(value)[:40]!r} is not a label"
    raise BadRecord(f"{fault}. {_LABEL_ADVICE}")


def _name(fields: Fields, column: str) -> str | None:
    """An optional name, in AAC's spelling where it is one of AAC's."""
    value = fields.get(column)
    if value is None or not str(value).strip():
        return None
    name = str(value) if isinstance(value, int | float) else required_text(fields, column)
    return _usual_spelling(name, column)


@lru_cache(maxsize=1024)
def _usual_spelling(name: str, column: str) -> str:
    key = _loosely(name)
    return next((each for each in _KNOWN_NAMES[column] if _loosely(each) == key), name)


def _loosely(name: str) -> str:
    return folded(name).replace("_", " ").replace("-", " ")
