"""Names and numbers, however they were typed."""

import re
import unicodedata
from decimal import Decimal

_WHOLE_NUMBER = re.compile(r"([+-]?[0-9]{1,18})(?:\.00?)?")  # "1.000" may be a thousand


def folded(text: str) -> str:
    """`text` without differences of width, letter case or surrounding space."""
    return unicodedata.normalize("NFKC", text).casefold().strip()


def whole_number(value: object) -> int | None:
    """The integer that `value` spells, such as 3, 3.0, "3.0" or "３", or else None."""
    if not isinstance(value, str | int | float | Decimal):
        return None
    match = _WHOLE_NUMBER.fullmatch(folded(str(value)))
    return int(match[1]) if match else None
