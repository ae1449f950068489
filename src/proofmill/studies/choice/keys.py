"""Reads a record's key: which of its choices are right.

The key in `answer` is a marker, a letter or a choice's text. Several are written as a list, as
`B,D` or as `bd`. If the keys are texts that look like numbers or letters, map `answer_text` in
place of `answer`.

A number is a key only if the choices are marked with numbers. Otherwise say where the count begins,
as in `labels = { 0 = "A", 1 = "B", 2 = "C", 3 = "D" }`. If the choices are numbered and a key of 0
is not in `labels`, the whole file is refused, since its other keys would be misread. Choices
without markers get the kind of marker on the right of `labels`, so `{ 1 = 1, 2 = 2, … }` numbers
them.
"""

import re
from dataclasses import dataclass

from proofmill.extend import ColumnMap, UserError
from proofmill.studies.choice.choices import LETTERS, NUMBERS, as_text, unprinted
from proofmill.studies.choice.question import Question, narrowed, squeezed

_SEPARATORS = re.compile(r"(?:[\s,;、・&+()\[\]]|\.(?!\d)|\band\b|と)+")
_DECLARE = 'Say what the numbers mean: labels = { 0 = "A", 1 = "B", … } or { 1 = "A", 2 = "B", … }.'
_OR_TEXTS = "If the keys are the choices' texts, map `answer_text` in place of `answer`."


@dataclass(frozen=True)
class KeyReader:
    """Finds the places that a key names. It never guesses where a count begins."""

    question: Question
    mapping: ColumnMap
    has_markers: bool
    """Whether the markers are the source's own."""

    def places(self, key: object) -> set[int]:
        """A key is a marker, a letter, one of `labels` or a choice's text, or several of them."""
        find = self._declared if self.mapping.labels else self._undeclared
        return {place for part in _parts(key) for place in find(part)}

    def places_of_texts(self, key: object) -> set[int]:
        return {self._only_choice(part) for part in _parts(key)}

    def _declared(self, key: str) -> list[int]:
        labels = self.mapping.label([key]) or self.mapping.label(self._split(key))
        if not labels or not isinstance(labels, list):
            raise ValueError(f"the key {key[:40]!r} is not in `labels`. Add it there.")
        if not (places := self._marked(labels, by_number=True)):
            raise self._unknown(",".join(labels))
        return places

    def _undeclared(self, key: str) -> list[int]:
        parts, by_text = self._split(key), self._with_text(key)
        markers = self.question.markers
        if by_marker := self._marked(parts, by_number=False):
            is_own_marker = self.has_markers and squeezed(key) in map(squeezed, markers)
            if by_text and by_text != by_marker and not is_own_marker:
                raise ValueError(
                    f"the key {key!r} is one choice's letter and another's text. If the keys are "
                    f'letters, add labels = {{ A = "A", B = "B", … }}. {_OR_TEXTS}'
                )
            return by_marker
        numbers = [key] if by_text else parts
        if not {*numbers} <= {"0", *NUMBERS[: len(markers)]}:
            return [self._only_choice(key)]
        advice = f"{_DECLARE} {_OR_TEXTS}" if by_text else _DECLARE
        if "0" in numbers and markers[0] == "1":
            # The file's other keys would all be taken for markers, and so be one place out.
            raise UserError(f"the key is {key}, so the file's keys may count from 0. {advice}")
        raise ValueError(f"the key {key!r} may count from 0 or from 1. {advice}")

    def _split(self, key: str) -> list[str]:
        """The parts of `B, D`, or of `bd` if its letters are in order."""
        parts = [part for part in _SEPARATORS.split(narrowed(key)) if part]
        is_run = len(parts) == 1 and parts[0].isalnum() and [*parts[0]] == sorted({*parts[0]})
        is_one_number = key.isdigit() and len(self.question.choices) > 9
        return [*parts[0]] if is_run and not is_one_number else parts or [key]

    def _marked(self, names: list[str], *, by_number: bool) -> list[int]:
        """The places with these markers or letters, or none if any is unknown."""
        count = len(self.question.markers)
        alphabets = [LETTERS[:count], self.question.markers, NUMBERS[: count if by_number else 0]]
        known = {squeezed(name): place for each in alphabets for place, name in enumerate(each)}
        places = [known[name] for name in map(squeezed, names) if name in known]
        return places if len(places) == len(names) else []

    def _with_text(self, key: str) -> list[int]:
        """The choices with this text. Case and spacing count only where they tell two apart."""
        pairs = list(enumerate(zip(self.question.markers, self.question.choices, strict=True)))
        return [place for place, (_, text) in pairs if text == key] or [
            place
            for place, (marker, text) in pairs
            if squeezed(key) in map(squeezed, (text, f"{marker}.{text}", f"{marker}){text}"))
        ]

    def _only_choice(self, key: str) -> int:
        if not (places := self._with_text(key)):
            raise self._unknown(key)
        if len(places) > 1:
            raise ValueError(f"several choices have the key's text, {key[:40]!r}. Change one.")
        return places[0]

    def _unknown(self, key: str) -> ValueError:
        markers = ", ".join(self.question.markers)
        return ValueError(f"the key {key[:40]!r} is none of the choices ({markers}). Correct it.")


def _parts(key: object) -> list[str]:
    key = unprinted(key)
    parts = [as_text(each) for each in (key if isinstance(key, list) else [key])]
    if not any(parts):
        raise ValueError("the answer is empty. Fill it in.")
    return [part for part in parts if part]
