"""A question with its choices, as an item's fields hold it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from proofmill.extend import Item

_WIDE_FORMS = {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
_CIRCLED_NUMBERS = {ord("①") + index: f"({index + 1})" for index in range(20)}
_NARROW = _WIDE_FORMS | _CIRCLED_NUMBERS


def narrowed(text: str) -> str:
    """The text with ASCII in place of full-width letters, and with `(1)` in place of `①`."""
    return re.sub("[！-～①-⑳]", lambda wide: _NARROW[ord(wide[0])], text)


def squeezed(text: str) -> str:
    """The text without differences of width, letter case or spacing."""
    return re.sub(r"\s", "", narrowed(text)).casefold()


@dataclass(frozen=True)
class Question:
    """A place is an index into `markers` and `choices`."""

    text: str
    markers: Sequence[str]
    """What stands before each choice, such as `A`, `1` or `ア`."""
    choices: Sequence[str]
    shift: int = 0
    """How many places each choice stands below its place in the source, counted round the end."""

    @classmethod
    def of(cls, item: Item) -> Self:
        fields = item.fields
        return cls(fields["question"], fields["markers"], fields["choice_texts"], fields["shift"])

    @property
    def fields(self) -> dict[str, Any]:
        return {
            "question": self.text,
            "markers": self.markers,
            "choice_texts": self.choices,
            "shift": self.shift,
        }

    @property
    def listing(self) -> str:
        pairs = zip(self.markers, self.choices, strict=True)
        return "\n".join(f"{marker}. {choice}" for marker, choice in pairs)

    @property
    def input(self) -> str:
        return f"{self.text}\n\n{self.listing}"

    @property
    def wording(self) -> str:
        """Equal for two copies of a question, whatever the markers and order of their choices."""
        text, *choices = (squeezed(each).rstrip(".?。") for each in (self.text, *self.choices))
        return "\n".join([text, *sorted(choices)])

    def rotated(self, shift: int) -> Self:
        """The source's question with its choices moved down. The markers stay where they are."""
        return replace(self, choices=[*self.choices[-shift:], *self.choices[:-shift]], shift=shift)

    def answer(self, places: Iterable[int]) -> str:
        """The markers that the choices in these places have in the source, as in `B,D`."""
        originals = {(place - self.shift) % len(self.markers) for place in places}
        return ",".join(self.markers[place] for place in sorted(originals))

    def places(self, answer: str) -> list[int]:
        """Where the choices of such an answer stand now."""
        originals = map(self.markers.index, answer.split(","))
        return sorted((place + self.shift) % len(self.markers) for place in originals)
