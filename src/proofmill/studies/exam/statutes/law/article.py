"""An article as the readers give it."""

import re
from dataclasses import dataclass

from proofmill.reading.bad_records import BadRecord
from proofmill.reading.values import folded
from proofmill.studies.exam.statutes.numbers import DELETED, article_number

_RANGE = re.compile("(.+?)(?:から|及び|[:~〜])(.+?)(?:まで)?")
_LONGEST_RANGE = 1000
# A spreadsheet makes a date of 3-2.
_DATE = re.compile("(?:19|20)[0-9]{2}-[0-9]+-[0-9]+")


@dataclass(frozen=True)
class Article:
    law: str
    article: str
    caption: str | None
    text: str
    place: str
    """Where it stands in its file."""


def articles(law: str, number: object, caption: str, text: str, place: str) -> list[Article]:
    """The article with this number, or each one of a deleted range such as 38:84."""
    caption = re.sub("^[(（](.*)[)）]$", r"\1", caption.strip()).strip()
    written = "" if number is None else str(number)
    if (single := article_number(written)) and not _DATE.fullmatch(single):
        numbers = [single]
    elif not (text == DELETED and (numbers := _in_range(written))):
        found = repr(written[:40]) if written.strip() else "empty"
        raise BadRecord(f"the article's number is {found}. Write one such as 709 or 第三条の二.")
    return [Article(law, each, caption or None, text, place) for each in numbers]


def _in_range(written: str) -> list[str]:
    match = _RANGE.fullmatch(folded(written))
    first, last = map(article_number, match.groups()) if match else (None, None)
    if not first or not last:
        return []
    start, end = ([int(part) for part in each.split("-")] for each in (first, last))
    if start >= end:
        return []
    # The ends differ first at this level: 3 to 5 at the top, and 3-2 to 3-5 one below.
    level = next((at for at, part in enumerate(start) if part != end[at]), len(start))
    after = start[level] if level < len(start) else 1  # The first branch is numbered 2.
    if end[level] - after > _LONGEST_RANGE:
        return []
    between = ("-".join(map(str, [*end[:level], each + 1])) for each in range(after, end[level]))
    return list(dict.fromkeys([first, *between, last]))
