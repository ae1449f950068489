"""Which answers a question allows, by its wording alone."""

import re

from proofmill.reading.patterns import regex
from proofmill.reading.values import folded

_DIGITS = "0123456789"
_LISTED_BELOW = regex(r"後記の?([0-9])から([0-9]++)まで")
_RANGE = regex(r"(?<![0-9])([0-9]) ?(?:から|[~〜]|ないし) ?([0-9]++)")
# A digit heads an option, or the question says when to mark it, as in 正しい場合には1を.
_NAMED = regex(
    r"^[ (]*+([0-9])(?![0-9])|(?<=[\s(。、,])([0-9])[.):、 ]|(?<![0-9])([0-9])[をと]",
    re.MULTILINE,
)


def options_of(question: str) -> set[str]:
    """The digits that a slot may hold. Where the wording leaves doubt, more are allowed."""
    text = folded(question)
    below = _LISTED_BELOW.findall(text)
    named = set() if below else {"".join(groups) for groups in _NAMED.findall(text)}
    for first, last in below or _RANGE.findall(text):
        named.update(_DIGITS[int(first) : int(last) + 1] if len(last) == 1 else _DIGITS)
    is_whole_list = {"1", "2"} <= named and "".join(sorted(named)) in _DIGITS
    return named if is_whole_list else set(_DIGITS)


def is_valid(answer: str, slots: int, options: set[str], *, any_order: bool) -> bool:
    is_repeated = any_order and len(set(answer)) < len(answer)
    return len(answer) == slots and options.issuperset(answer) and not is_repeated
