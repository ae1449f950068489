"""Reads the year of an exam, in Western or Japanese style, from a text or a file's path.

The year (`2024`, `R6`, `令和６年` or `H30`) is taken from the file's name, or else from the nearest
folder that names one. Every folder inside the workspace counts, and so do the two nearest folders
wherever the file is. Long ids and dates such as `2026-01-05` do not count, and a name with two
years is refused.
"""

import re
from pathlib import PurePosixPath

from proofmill.errors import UserError
from proofmill.reading.patterns import regex
from proofmill.reading.sources import SourceFile
from proofmill.reading.values import folded

# Further up, outside the workspace, a name such as `backup-2021` says nothing about an exam.
_NEAR_FOLDERS = 2

_REIWA, _HEISEI, _LAST_OF_HEISEI = 2018, 1988, 31
_KANJI_DIGITS = str.maketrans("〇一二三四五六七八九元", "01234567891")

_NOT_A_YEAR = regex(
    r"""(?<![0-9a-z])(?:
        [0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}        # a UUID
        | [0-9a-f]{7,}                                     # an id or a hash
        | 20[0-9]{2}[-_.][01]?[0-9][-_.][0-3]?[0-9]        # the day on which a file was saved
    )(?![0-9a-z])""",
    re.VERBOSE,
)
_WESTERN = regex(r"(?<![0-9a-z])[a-z]*(20[0-9]{2})(?:[rh][0-9]{1,2}|[a-z]*)(?![0-9a-z])")
_WESTERN_IN_KANJI = regex("二〇[〇一二三四五六七八九]{2}(?=年)")
_ERA_IN_LETTERS = regex(
    r"(?<![0-9a-z])(?:20[0-9]{2})?(r|reiwa|h|heisei)[-_. ]?([0-9]{1,2}|元)[a-z]*(?![0-9a-z])"
)
_ERA_IN_KANJI = regex(
    r"(令和|平成|(?<![一-龥])[令平])[-_ ]?([0-9]{1,2}(?![0-9])|元|[一二三四五六七八九十〇]{1,3})"
)


def year_in(text: str) -> int | None:
    """The year that `text` names, as in 2024, R6 or 令和六年. None unless it names just one."""
    years = years_in(text)
    return years[0] if len(years) == 1 else None


def years_in(text: str) -> list[int]:
    text = _NOT_A_YEAR.sub("/", folded(text))
    years = {int(year) for year in _WESTERN.findall(text)}
    years |= {_number(year) for year in _WESTERN_IN_KANJI.findall(text)}
    for era, numeral in _ERA_IN_LETTERS.findall(text) + _ERA_IN_KANJI.findall(text):
        number = _number(numeral)
        if era.startswith(("r", "令")) and number > 0:
            years.add(_REIWA + number)
        elif 0 < number <= _LAST_OF_HEISEI:
            years.add(_HEISEI + number)
    return sorted(years)


def year_of(file: SourceFile) -> int:
    """The year in the file's own name, or else in that of its nearest folder."""
    shown = PurePosixPath(file.name)
    names = [] if shown.is_absolute() else list(reversed(shown.parts))
    names += file.path.parts[::-1][len(names) : 1 + _NEAR_FOLDERS]
    for name in names:
        years = years_in(name)
        if len(years) == 1:
            return years[0]
        if years:
            raise UserError(
                f"'{name}' names several years ({', '.join(map(str, years))}). Put the exam's "
                "year alone in the file's name or its folder's, such as 2024, R6 or 令和6年."
            )
    raise UserError(
        "has no year. Put the exam's year in the file's name or its folder's, "
        "such as 2024, R6 or 令和6年."
    )


def _number(numeral: str) -> int:
    """Reads a numeral in digits or in kanji. Anything else gives zero."""
    tens, ten, ones = numeral.translate(_KANJI_DIGITS).partition("十")
    digits = (tens or "1") + (ones or "0") if ten else tens
    return int(digits) if digits.isdecimal() else 0
