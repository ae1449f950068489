"""Where to download the three codes: version 2 of e-Gov's law API."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone
from functools import partial

from proofmill.errors import UserError
from proofmill.extend.downloads import Download, Release
from proofmill.reading.sources import SourceFile
from proofmill.reading.values import folded
from proofmill.studies.exam.statutes.law.law_xml import read_law_xml

_ADDRESS = "https://laws.e-gov.go.jp/api/2/law_data/{}?asof={}&response_format=xml"
_CODES = {
    "constitution": ("日本国憲法", "321CONSTITUTION"),
    "civil": ("民法", "129AC0000000089"),
    "criminal": ("刑法", "140AC0000000045"),
}
_EARLIEST = date(2017, 4, 1)
_JAPAN = timezone(timedelta(hours=9))


def statutes(spelling: str | None) -> Release:
    day = datetime.now(_JAPAN).date() if spelling is None else _day(spelling)
    if day < _EARLIEST:
        raise UserError(f"e-Gov has the laws only from {_EARLIEST} on. Name a later date.")
    folder = f"statutes/{day}"
    files = [
        Download(_ADDRESS.format(law_id, day), f"{folder}/{name}.xml", partial(_check, title))
        for name, (title, law_id) in _CODES.items()
    ]
    credit = (
        f"The Constitution, the Civil Code and the Penal Code as in force on {day}, from e-Gov, "
        "by the Digital Agency, Japan. Licence: the terms of use of laws.e-gov.go.jp."
    )
    return Release(files, credit, {"statutes": folder})


def _day(spelling: str) -> date:
    match = re.fullmatch(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?", text := folded(spelling))
    with suppress(ValueError):
        return date(*map(int, match.groups())) if match else date.fromisoformat(text)
    raise UserError(f"'{spelling}' is not a date. Name a day, such as 2024-01-01.")


def _check(title: str, file: SourceFile) -> None:
    if (found := read_law_xml(file)[0][0].law) != title:
        raise UserError(f"{file.name}: is {found}, and not {title}.")
