"""Reads the numbers of articles and the titles of laws, however they are written."""

import re

from proofmill.reading.unicode import normalize
from proofmill.reading.values import whole_number

NUMERAL = "[0-9０-９〇一二三四五六七八九十百千]{1,12}"
"""A pattern for one number, in digits of either width or in kanji."""

DELETED = "削除"
"""The whole text of an article that has been repealed."""

_DIGITS = str.maketrans("〇一二三四五六七八九", "0123456789")
_WITH_UNITS = re.compile("(?:([1-9]?)(千))?(?:([1-9]?)(百))?(?:([1-9]?)(十))?([1-9]?)")
_UNITS = {"千": 1000, "百": 100, "十": 10}
_BRANCH = "[-_のノ‐‑‒–—―−ー]"
_ARTICLE = re.compile(rf"第?{NUMERAL}(?:{_BRANCH}{NUMERAL})*条?(?:{_BRANCH}{NUMERAL})*")
_TITLES = {
    "憲法": "日本国憲法",
    "日本國憲法": "日本国憲法",
    "constitution": "日本国憲法",
    "civil": "民法",
    "civilcode": "民法",
    "criminal": "刑法",
    "penalcode": "刑法",
}
_LAW_NUMBER = re.compile(r"\((?:明治|大正|昭和|平成|令和)[^()]*\)$")


def numeral(text: str) -> int | None:
    """The value of 709, ７０９, 七百九 or 七〇九."""
    digits = normalize("NFKC", text).translate(_DIGITS)
    if re.fullmatch("[0-9]{1,12}", digits):
        return int(digits)
    if not digits or not (match := _WITH_UNITS.fullmatch(digits)):
        return None
    *parts, ones = match.groups()
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return sum(int(times or 1) * _UNITS[unit] for times, unit in pairs if unit) + int(ones or 0)


def article_number(value: object) -> str | None:
    """The tables' spelling of an article's number: 3-2 for 3_2, ３の２ or 第三条の二."""
    text = "".join(normalize("NFKC", str(whole_number(value) or value)).split())
    if not _ARTICLE.fullmatch(text):
        return None
    numbers = [numeral(each) for each in re.findall(NUMERAL, text)]
    return "-".join(map(str, numbers)) if all(numbers) else None


def law_title(name: str) -> str:
    """The one title under which a law is kept: 日本国憲法 for 憲法, and most others as they are."""
    title = _LAW_NUMBER.sub("", normalize("NFKC", name).strip()).strip()
    bare = "".join(title.split())
    return _TITLES.get(bare.casefold(), title if title.isascii() else bare)
