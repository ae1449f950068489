"""Where to download the Ministry's papers. No checksums are known, so each one is parsed."""

from functools import partial

from proofmill.errors import UserError
from proofmill.extend.downloads import Download, Release
from proofmill.reading.sources import SourceFile
from proofmill.studies.exam.papers.booklet import parse_booklet
from proofmill.studies.exam.papers.key import parse_key
from proofmill.studies.exam.papers.pdf import read_pdf
from proofmill.studies.exam.question import SUBJECTS, Subject
from proofmill.studies.exam.years import year_in

_ADDRESS = "https://www.moj.go.jp/content/{:09}.pdf"
# The ids of the constitution's booklet and key. Those of civil and criminal law follow them.
_FIRST_IDS = {2020: (1326053, 1328380), 2024: (1421187, 1422232), 2025: (1443620, 1444424)}


def exam(spelling: str | None) -> Release:
    year = year_in(spelling or "")
    if year is None or year not in _FIRST_IDS:
        raise UserError(
            f"Name a year whose addresses are known: {', '.join(map(str, _FIRST_IDS))}. For "
            "another, save its six PDFs from the Ministry's site into a folder named by the year."
        )
    folder = f"exam/{year}"
    first_booklet, first_key = _FIRST_IDS[year]
    found_on = f"the Ministry's pages for the {year} exam (司法試験, 短答式) at www.moj.go.jp"
    files = []
    for offset, subject in enumerate(SUBJECTS):
        booklet, key = _ADDRESS.format(first_booklet + offset), _ADDRESS.format(first_key + offset)
        for kind, url, check in (
            ("booklet", booklet, partial(_check_booklet, subject)),
            ("key", key, partial(_check_key, subject, year)),
        ):
            files.append(Download(url, f"{folder}/{subject}-{kind}.pdf", check, found_on))
    credit = (
        f"The {year} short-answer test, by the Ministry of Justice, Japan. "
        "Licence: the terms of use of www.moj.go.jp."
    )
    return Release(files, credit, {"source": folder})


def _check_booklet(subject: Subject, file: SourceFile) -> None:
    if (found := parse_booklet(read_pdf(file)).subject) != subject:
        raise UserError(f"{file.name}: is the {found} booklet, and not the {subject} one.")


def _check_key(subject: Subject, year: int, file: SourceFile) -> None:
    key = parse_key(read_pdf(file))
    if key.subject != subject or (key.years and year not in key.years):
        raise UserError(f"{file.name}: is not the {subject} answer key of {year}.")
