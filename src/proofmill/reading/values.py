"""Reads names and numbers, however they were typed."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache

from proofmill.reading.unicode import normalize

_WHOLE_NUMBER = re.compile(r"([+-]?[0-9]{1,18})(?:\.00?)?")  # "1.000" may be a thousand
_ACCENTED = re.compile(".[\u0300-\u036f\u3099\u309a]+")


def folded(text: str) -> str:
    """`text` without differences of width, letter case or surrounding space."""
    return normalize("NFKC", text).casefold().strip()


def composed(value: object) -> object:
    """`value` with each accent and kana voicing mark joined to its letter, as macOS may not.

    Nothing else is normalized: NFC would also replace some kanji and mathematical letters.
    """
    if isinstance(value, list):
        return [composed(each) for each in value]
    if not isinstance(value, str) or unicodedata.is_normalized("NFC", value):
        return value
    return _ACCENTED.sub(lambda match: normalize("NFC", match[0]), value)


def whole_number(value: object) -> int | None:
    """The integer that `value` spells, such as 3, 3.0, "3.0" or "３", or else None."""
    if not isinstance(value, str | int | float | Decimal):
        return None
    match = _WHOLE_NUMBER.fullmatch(folded(str(value)))
    return int(match[1]) if match else None


def spelling(value: object) -> str | int:
    """A cell as a whole number, or else as text without differences of case or width."""
    return "" if value is None else _spelling(str(value))


@lru_cache(maxsize=1024)
def _spelling(written: str) -> str | int:
    text = folded(written)
    number = whole_number(text)
    return text if number is None else number
