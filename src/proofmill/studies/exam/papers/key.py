"""Reads an answer key into answers, points and scoring rules."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from proofmill.errors import BadFile
from proofmill.reading.values import folded
from proofmill.studies.exam.papers.booklet import SUBJECT_NAMES
from proofmill.studies.exam.papers.grid import QuestionRows, is_number, read_grid, text_of, title_of
from proofmill.studies.exam.papers.notes import rule_of, voided_by
from proofmill.studies.exam.papers.pdf import Document, Line, Word, compact, damaged
from proofmill.studies.exam.question import Rule, Subject
from proofmill.studies.exam.years import years_in

_WORD_LIMIT = 3_000
"""Words in an answer key."""

_SUBJECT = re.compile(r"(?<![・、,])([憲民刑]法)[\]〕】)]?の?正解")
_TOTAL = re.compile(r"満点:?([0-9]{1,3})")


@dataclass(frozen=True)
class KeyEntry:
    """What the key gives for one question."""

    number: int
    slots: tuple[int, ...]
    answer: str
    points: int
    rule: Rule
    note: str | None


@dataclass(frozen=True)
class Key:
    """The official answers of one subject in one year."""

    file: str = field(compare=False)
    subject: Subject
    entries: tuple[KeyEntry, ...]
    total: int | None
    """The full marks (満点), where it states them."""
    years: tuple[int, ...]
    """Those printed above the table. The Ministry prints none."""


def key_subject(document: Document) -> Subject | None:
    """The key's subject, or None if `document` is not an answer key of just one subject."""
    names = set(_SUBJECT.findall("".join(map(compact, title_of(document)))))
    return SUBJECT_NAMES[names.pop()] if len(names) == 1 else None


def parse_key(document: Document) -> Key:
    file, subject = document.file, key_subject(document)
    if subject is None:
        raise BadFile(file, "", "is not the answer key of 憲法, 民法 or 刑法. Check the file.")
    if sum(map(len, document.lines)) > _WORD_LIMIT:
        raise BadFile(file, "", f"is over the limit of {_WORD_LIMIT:,} words for a key.")
    cells, below = read_grid(document)
    title = title_of(document)
    total = _TOTAL.search(" ".join([*map(compact, title), folded(below)]))
    voided = _voided(file, re.sub(r"満点[:：]?\d+点?", "", below), [cell.number for cell in cells])
    entries = tuple(_entry(file, cell, voided.get(cell.number)) for cell in cells)
    _check(file, entries)
    years = tuple(years_in(" ".join(map(compact, title))))
    return Key(file, subject, entries, int(total[1]) if total else None, years)


def _voided(file: str, below: str, numbers: Sequence[int]) -> dict[int, str]:
    """The footnote of each question that one voids."""
    voided = {}
    for footnote in filter(None, re.split("(?=[※*＊])", below)):
        named = voided_by(footnote)
        if not named or not set(named) <= set(numbers):
            raise BadFile(file, "below the table", _unknown(footnote))
        voided.update(dict.fromkeys(named, footnote))
    return voided


def _unknown(note: str) -> str:
    return (
        f"has the note '{note[:200]}', which is no scoring rule that Proofmill knows or can apply "
        "here. Give this subject's questions as a table instead."
    )


def _entry(file: str, cell: QuestionRows, footnote: str | None) -> KeyEntry:
    place = f"question {cell.number}"
    slots = tuple(int(slot.text) for slot in cell.slots)
    if len(cell.points) != 1 or not is_number(cell.points[0]):
        raise damaged(file, place, "does not have one number of points (配点).")
    points, note = int(cell.points[0].text), text_of(cell.note)
    rule = Rule(voided=True) if footnote else rule_of(note, len(slots), points)
    if rule is None:
        raise BadFile(file, place, _unknown(note))
    if rule.voided:
        return KeyEntry(cell.number, slots, "", points, rule, footnote or note)
    digits = [
        compact(word for word in cell.answers if _nearest(cell.slots, word) is slot)
        for slot in cell.slots
    ]
    for slot, digit in zip(slots, digits, strict=True):
        if not re.fullmatch("[0-9]", digit):
            found = f"'{digit}', not one digit," if digit else "no answer"
            raise damaged(file, place, f"has {found} for slot No.{slot}.")
    return KeyEntry(cell.number, slots, "".join(digits), points, rule, note or None)


def _nearest(rows: Line, word: Word) -> Word:
    return min(rows, key=lambda row: abs(row.y - word.y))


def _check(file: str, entries: Sequence[KeyEntry]) -> None:
    if not entries:
        raise damaged(file, "", "has an empty table.")
    numbers: set[int] = set()
    slots: set[int] = set()
    for entry in entries:
        if entry.number in numbers or len(set(entry.slots) - slots) < len(entry.slots):
            message = "repeats the number of a question or a slot."
            raise damaged(file, f"question {entry.number}", message)
        numbers.add(entry.number)
        slots.update(entry.slots)
