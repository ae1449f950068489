"""Reads questions from a table with the columns question, answer, point, type and year.

`answer` is written as `212` or `2,1,2`. Use commas if it begins with 0, since `012` is read as 12.
`type` is 憲法, 民法 or 刑法, which may also be romanised or in English.

Without a `number` column, questions are numbered by their order within year and subject, and slots
are counted through the questions that are there. For the 383 questions of 2019–2023 that gives the
official numbers, except in the criminal law of 2023. There the voided question 6 is absent, so 7–20
become 6–19.

A table cannot void a question. Its scoring rules are derived as follows, from the pattern of the
official keys of 2019–2025:

- If the text says that order does not count (`順不同`), or asks for as many options as the answer
  has digits (`２個選び`, `二つ，選べ`), any order is right and there is no partial credit.
- With 3 slots and 3 points, 2 right slots earn 1 point.
- With 4 slots and 3 points, 3 right slots earn 2 points. This rests on a single precedent.
- Otherwise, with at least 3 slots and 3 points, one mistake costs 2 points.
- Any other question is all or nothing.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from proofmill.errors import Problem
from proofmill.reading.bad_records import BadRecord, skip_if_bad
from proofmill.reading.lists import texts_in
from proofmill.reading.mapping import ColumnMap
from proofmill.reading.patterns import regex
from proofmill.reading.records import read_records
from proofmill.reading.sources import SourceFile
from proofmill.reading.values import folded, whole_number
from proofmill.studies.exam.question import Question, Rule, Subject
from proofmill.studies.exam.years import year_in

_COLUMNS = {
    "question": ["text", "問題", "問題文"],
    "answer": ["answers", "解答", "正解"],
    "point": ["points", "配点"],
    "type": ["subject", "科目"],
    "year": ["年", "年度"],
    "number": ["question_number", "問題番号"],
}
_REQUIRED = ["question", "answer", "point", "type", "year"]
_SPELLINGS: dict[Subject, tuple[str, ...]] = {
    "constitution": ("憲法", "kenpo", "kenpou", "constitution", "constitutional"),
    "civil": ("民法", "minpo", "minpou", "civil"),
    "criminal": ("刑法", "keiho", "keihou", "criminal"),
}
_SUBJECT_OF = {word: subject for subject, words in _SPELLINGS.items() for word in words}
_SEPARATORS = regex(r"[\s,、;・\[\]'\"]")
_ANY_ORDER = regex("順不同|順[序番]?[はを]?、?(?:問わ|問いま|不問)|inanyorder")
_NUMERALS = {2: "[2二]|ふた", 3: "[3三]|みっ", 4: "[4四]|よっ"}
_ENGLISH_NUMERALS = {2: "two", 3: "three", 4: "four"}
_MAX_SLOTS = 20

# Partial credit by slots and points, as every official key of 2019 to 2025 gives it.
_PRECEDENTS = {(3, 3): (2, 1), (4, 3): (3, 2), (5, 4): (4, 2)}


def derive_rule(text: str, slots: int, points: int) -> Rule:
    """The rule that the official keys give to a question of this form."""
    wording = "".join(folded(text).split())
    if slots > 1 and (_ANY_ORDER.search(wording) or _asks_to_choose(slots, wording)):
        return Rule(any_order=True)
    if slots > 2 and points > 2:
        return Rule(partial=_PRECEDENTS.get((slots, points), (slots - 1, points - 2)))
    return Rule()


def _asks_to_choose(count: int, wording: str) -> bool:
    """Whether it says to choose that many options. Punctuation may stand between the words."""
    if count not in _NUMERALS:
        return False
    options = f"(?<![0-9十])(?:{_NUMERALS[count]})[個つ肢]"
    patterns = (
        rf"{options}[^\w。]*+(?:だけ|のみ)?を?[^\w。]*+(?:選(?!択肢)|挙げ|答え|マーク)",
        rf"もの[はが]\W?{options}あ",
        rf"(?:選\w{{1,6}}|どれか)。?\({options}\)",
        f"(?:choose|select|pick|which)(?:the)?{_ENGLISH_NUMERALS[count]}",
    )
    return any(re.search(pattern, wording) for pattern in patterns)


def read_dataset(
    file: SourceFile, mapping: ColumnMap | None = None
) -> tuple[list[Question], list[Problem]]:
    """Reads the table. A row with no `number` is numbered by its order in its year and subject."""
    records, problems = read_records(file, _COLUMNS, _REQUIRED, mapping, "answer")
    if not records and all(problem.warning for problem in problems):
        problems.append(Problem(file.name, "", "has no rows. Fill it in.", warning=True))
    questions = []
    rows_seen: Counter[tuple[int, Subject]] = Counter()
    for record in records:
        fields = record.fields
        with skip_if_bad(file, record, problems):
            year, subject = paper = year_of(fields["year"]), subject_of(fields["type"])
            rows_seen[paper] += 1  # Before the other checks, so that a bad row shifts no number.
            numbered = fields.get("number") not in (None, "")
            number = positive(fields, "number") if numbered else rows_seen[paper]
            text, answer = _text(fields), _answer(fields["answer"])
            points = positive(fields, "point")
            question = Question(
                year=year,
                subject=subject,
                question=number,
                text=text,
                points=points,
                answer=answer,
                slots=(),
                rule=derive_rule(text, len(answer), points),
                note=None,
                file=file.name,
                mock=False,
                columns=record.source,
                target_columns=record.written("answer"),
            )
            questions.append(question)
    return list(_with_slots(questions)), problems


def _with_slots(questions: Iterable[Question]) -> Iterator[Question]:
    """Numbers the slots in the order of the questions, however the rows are sorted."""
    used: Counter[tuple[int, Subject]] = Counter()
    for each in sorted(questions, key=lambda each: (each.year, each.subject, each.question)):
        first = used[each.year, each.subject] + 1
        used[each.year, each.subject] += len(each.answer)
        yield replace(each, slots=tuple(range(first, first + len(each.answer))))


def bad_value(column: str, value: object, advice: str) -> BadRecord:
    found = "empty" if value in (None, "") else repr(str(value)[:40])
    return BadRecord(f"'{column}' is {found}. Write {advice}.")


def year_of(value: object) -> int:
    if year := year_in(str(whole_number(value) or value)):
        return year
    raise bad_value("year", value, "a year such as 2024, R6 or 令和6年")


def subject_of(value: object, column: str = "type") -> Subject:
    if subject := _SUBJECT_OF.get(folded(str(value)).removesuffix(" law")):
        return subject
    raise bad_value(column, value, "憲法, 民法 or 刑法, or constitution, civil or criminal")


def _text(fields: Mapping[str, object]) -> str:
    value = fields["question"]
    is_text = isinstance(value, str | list) and whole_number(value) is None
    if is_text and (texts := texts_in(fields, "question")):
        return "\n".join(texts).replace("\r\n", "\n")
    raise bad_value("question", value, "the question's whole text")


def _answer(value: object) -> str:
    digits = _SEPARATORS.sub("", folded(str(whole_number(value) or value)))
    if re.fullmatch("[0-9]+", digits) and len(digits) <= _MAX_SLOTS:
        return digits
    raise bad_value("answer", value, "a digit for each slot, such as 3, 212 or 2,1,2")


def positive(fields: Mapping[str, object], column: str) -> int:
    number = whole_number(fields[column])
    if number is not None and 0 < number < 1000:
        return number
    raise bad_value(column, fields[column], "a whole number from 1 to 999")
