"""Splits a question into true-or-false statements, as far as its key settles them.

For `decomposed`, a statement is used only where the key settles it, and a warning counts what is
left out. Only known wordings are split, since a gap costs one example but a wrong label teaches
wrong law. A model that is tuned on statements still sits the exam on whole questions.

Of the 383 questions of 2019–2023:

- 160 give all their statements.
- 192 ask for a combination, and give four statements of five. The right pair need not name every
  fitting statement, so another is labelled only if it would otherwise make a second option right.
- 5 ask "how many", and give none, since the count does not say which.
- 26 others, mostly dialogues and gaps to fill, give none.
"""

import re
from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import NamedTuple

from proofmill.reading.patterns import regex
from proofmill.reading.values import folded

_KANA = "アイウエオカキクケコ"
_DIGITS = "123456789"
_ANSWER_BOX = regex(r"[（(]解答欄[^（）()]{0,80}[）)]|[［\[](?:No|Ｎｏ|№)[．.]?\s?\d+[］\]]")
_RANGE = regex(r"(?P<first>[ア１1])から(?P<last>[イ-コ2-9２-９])までの各(?=【?記述)")
_LABEL = regex(r"^[ \u3000]*([ア-コ1-9１-９])[．.](?!\d+[%％倍])", re.MULTILINE)
_OPTION = regex(r"(?<!\S)([1-9])\.")
_OTHER_STATEMENT = regex(r"(?<![ァ-ー])[ア-コ](?![ァ-ー])|(?:[上前]記|記述)\d")

_RIGHT_OR_WRONG = r"(?:(?<=[、，,])|(?<=照らし))(?:正しい|(?P<wrong>誤っている))もの"
_CRITERION = r"(?<=[、，,])(?:それぞれ)?(?P<criterion>[^、，,。]*?(?:正しい|合う|なる|ている))"
_OTHERWISE = r"[、，,](?:誤っている|[^、，,。]+ない)"
_FROM_OPTIONS = r"[はを][、，,]?後記\dから\dまでの(?:うちの?どれか|中から選びなさい)。"

Truths = dict[str, bool]


class Gap(StrEnum):
    """Why a question was not split, or only in part."""

    FORM = "not a list of statements to judge, or laid out in an unknown way"
    COUNT = "the key says how many statements hold, but not which"
    COMBINATION = "the key's combination leaves a statement open"
    REFERENCE = "a statement refers to another"


class JudgedStatement(NamedTuple):
    """One statement of a question, and whether the key makes it true."""

    label: str
    question: str
    """What is asked about it, with the case or views that the whole question gives."""
    text: str
    holds: bool


class Split(NamedTuple):
    """The statements that a question gave, and the reason if some or all are missing."""

    statements: list[JudgedStatement]
    gap: Gap | None


class _Key(NamedTuple):
    """A question's answer, with the labels of its statements and its options by number."""

    labels: str
    answer: str
    options: Mapping[str, str]

    @property
    def chosen(self) -> str:
        return self.options.get(self.answer, "")


def _by_digits(key: _Key) -> Truths | None:
    if key.options or not re.fullmatch(f"[12]{{{len(key.labels)}}}", key.answer):
        return None
    return {label: digit == "1" for label, digit in zip(key.labels, key.answer, strict=True)}


def _by_marks(key: _Key) -> Truths | None:
    marks = re.fullmatch("".join(f"{label}([○〇◯×])" for label in key.labels), key.chosen)
    if not marks:
        return None
    return {label: mark != "×" for label, mark in zip(key.labels, marks.groups(), strict=True)}


def _by_choice(key: _Key) -> Truths | None:
    if key.options or not set(key.answer) <= set(key.labels):
        return None
    return {label: label in key.answer for label in key.labels}


def _by_combination(key: _Key) -> Truths | None:
    """The right option need not name every fitting statement, so the rest may be open.

    One is ruled out only if it would make a second option right.
    """
    options = [set(each) for each in key.options.values()]
    if not key.chosen or not all(option <= set(key.labels) for option in options):
        return None
    additions = [option - set(key.chosen) for option in options]
    ruled_out = [label for label in key.labels if {label} in additions]
    return dict.fromkeys(key.chosen, True) | dict.fromkeys(ruled_out, False)


def _by_count(key: _Key) -> Truths | None:
    if not re.fullmatch("[0-9]個", key.chosen):
        return None
    count = int(key.chosen[0])
    return dict.fromkeys(key.labels, count > 0) if count in (0, len(key.labels)) else {}


class _Form(NamedTuple):
    """One kind of question: the wording of its instruction, and how to read its key."""

    instruction: str
    settle: Callable[[_Key], Truths | None]
    """Which statements fit the instruction. None if the key does not suit this form."""
    gap: Gap = Gap.FORM


_FORMS = (
    _Form(
        rf"{_CRITERION}場合には[1１]を{_OTHERWISE}場合には[2２]を選びなさい。",
        _by_digits,
    ),
    _Form(
        rf"{_CRITERION}(?:もの|記述)には?[○〇◯]を?{_OTHERWISE}(?:もの|記述)には?×を"
        rf"付[しけ]た(?:場合の)?組合せ{_FROM_OPTIONS}",
        _by_marks,
    ),
    _Form(rf"{_RIGHT_OR_WRONG}(?:はどれか|を\d個選びなさい)。", _by_choice),
    _Form(
        rf"{_RIGHT_OR_WRONG}(?:を組み合わせたもの|の組合せ){_FROM_OPTIONS}",
        _by_combination,
        Gap.COMBINATION,
    ),
    _Form(rf"{_RIGHT_OR_WRONG}の個数{_FROM_OPTIONS}", _by_count, Gap.COUNT),
)


def split_question(text: str, answer: str) -> Split:
    text = _ANSWER_BOX.sub("", text)
    for form in _FORMS:
        if asked := re.search(form.instruction, text):
            return _split(asked, form, answer) or Split([], Gap.FORM)
    return Split([], Gap.FORM)


def _split(asked: re.Match[str], form: _Form, answer: str) -> Split | None:
    lead, rest = asked.string[: asked.start()], asked.string[asked.end() :]
    span = _RANGE.search(lead)
    if not span:
        return None
    alphabet = _KANA if span["first"] == "ア" else _DIGITS
    labels = alphabet[: alphabet.find(folded(span["last"])) + 1]
    if not (layout := _layout(rest, labels)):
        return None
    context, texts, options = layout
    if (fitting := form.settle(_Key(labels, answer, options))) is None:
        return None

    wording = asked.groupdict()
    question = _about_one(lead, wording.get("criterion", "正しい"), context)
    statements = [
        JudgedStatement(label, question, text, fitting[label] != bool(wording.get("wrong")))
        for label, text in texts.items()
        if label in fitting and not _OTHER_STATEMENT.search(text)
    ]
    if len(fitting) < len(labels):
        return Split(statements, form.gap)
    return Split(statements, Gap.REFERENCE if len(statements) < len(labels) else None)


def _layout(body: str, labels: str) -> tuple[str, dict[str, str], dict[str, str]] | None:
    """What precedes the statements, the statements, and the options that follow them."""
    starts = list(_LABEL.finditer(body))
    own, later = starts[: len(labels)], starts[len(labels) :]
    if not labels or "".join(folded(each[1]) for each in own) != labels:
        return None
    end = later[0].start() if later else len(body)
    stops = [*(each.start() for each in own[1:]), end]
    texts = {
        label: body[start.end() : stop].strip()
        for label, start, stop in zip(labels, own, stops, strict=True)
    }
    before, *listed = _OPTION.split(folded(body[end:]))
    numbers = listed[::2]
    # A heading below the statements opens something that all of them would need.
    if before or not _DIGITS.startswith("".join(numbers)) or "\n【" in body[own[0].start() :]:
        return None
    options = dict(
        zip(numbers, (re.sub(r"[\sと]", "", each) for each in listed[1::2]), strict=True)
    )
    return body[: own[0].start()], texts, options


def _about_one(lead: str, criterion: str, context: str) -> str:
    """The instruction, reworded for a single statement."""
    lead = re.sub("(?<=記述)(】?)のうち", r"\1について", lead)
    context = re.sub(r"【記\s*述】\s*$", "", context)
    return _RANGE.sub("", f"{lead}{criterion}といえるか。{context}").strip()
