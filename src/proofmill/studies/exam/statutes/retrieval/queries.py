"""Cuts a question into the statements that are each searched for, and what they share."""

import re
from typing import NamedTuple

from proofmill.reading.patterns import regex
from proofmill.reading.unicode import normalize

# In a dialogue, the label comes after the speaker (学生:ア.) or is part of the name (学生ア:).
_PART = regex(
    r"^ *(?:(?:[^\n:。]{1,6}: *)?(?:(?P<kana>[ア-コ])(?:[.、 :]|\))|\((?P<bracketed>[ア-コ])\))"
    r"|学 ?生(?P<speaker>[ア-コ]):|(?P<digit>[1-9])(?:\.(?!\d+[%倍])| )"
    r"|(?=【[^】\n]*】 *$|教 ?授:|\(参照条文\)))",
    re.MULTILINE,
)
_WORDS = regex("[一-鿿]{2}")
_WORD_BANK = regex("(?m)^ *【語 ?句 ?群】 *$")


class Queries(NamedTuple):
    context: str
    """The instruction, the case, and whatever else belongs to no one statement."""
    statements: dict[str, str]
    """By label. A question that has none is one statement, whose label is empty."""


def queries_of(question: str) -> Queries:
    """Unlike the split for training, this needs no key, and takes any layout."""
    text = normalize("NFKC", question)
    # A bank of words for blanks has labels too.
    starts = list(_PART.finditer(_WORD_BANK.split(text)[0]))
    stops = [*(each.start() for each in starts), len(text)]
    # Beside statements in kana, numbers are options that combine them, or the facts of a case.
    has_kana = any(each.lastgroup not in (None, "digit") for each in starts)
    context = text[: stops[0]]
    statements: dict[str, str] = {}
    for start, stop in zip(starts, stops[1:], strict=True):
        body = text[start.end() : stop]
        if start.lastgroup and not (start["digit"] and has_kana) and _WORDS.search(body):
            label = start[start.lastgroup]
            statements[label] = statements.get(label, "") + body
        else:
            context += body
    if "ア" in statements or "1" in statements:
        return Queries(context, statements)
    return Queries("", {"": text})
