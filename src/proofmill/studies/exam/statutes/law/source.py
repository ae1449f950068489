"""The stage that reads an experiment's statutes into `exam_statutes`.

A table of statutes has one row for each article, with `law`, `article`, `text` and optionally
`caption`. Numbers may be written as `3-2`, `3_2` or `第三条の二`, and 憲法 means 日本国憲法. A file
of references in the same folder is skipped. An unreadable file, or two versions of one law, stops
the experiment. `exam_statutes` shows what was read.
"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from proofmill.errors import BadFile, Problem, UserError
from proofmill.extend import Blueprint, ComputeStage
from proofmill.extend.job import Job, Tables
from proofmill.extend.sources import find_files
from proofmill.extend.study import RECORD_SUFFIXES
from proofmill.reading.bad_records import BadRecord, skip_if_bad
from proofmill.reading.lists import texts_in
from proofmill.reading.records import read_records
from proofmill.reading.sources import SourceFile, find_sources
from proofmill.studies.exam.datasets.sources import refusal
from proofmill.studies.exam.settings import ExamExperiment
from proofmill.studies.exam.statutes.law.article import Article, articles
from proofmill.studies.exam.statutes.law.law_xml import read_law_xml
from proofmill.studies.exam.statutes.numbers import law_title
from proofmill.studies.exam.statutes.tables import STATUTES

_SUFFIXES = (".xml", *RECORD_SUFFIXES)
_COLUMNS = {
    "law": ["law_title", "law_name", "法令", "法令名"],
    "article": ["article_number", "条", "条番号"],
    "caption": ["見出し"],
    "text": ["本文", "条文"],
}


def statutes_stage(blueprint: Blueprint[ExamExperiment]) -> ComputeStage | None:
    """None if the experiment neither names statutes nor needs them."""
    settings = blueprint.settings
    if settings.statutes:
        files = find_files(
            settings.statutes,
            blueprint.root,
            _SUFFIXES,
            settings.encoding,
            offline=blueprint.offline,
        )
    elif not any("statutes" in name.split("+")[1:] for name in settings.methods):
        return None
    elif settings.source is None:
        files = mock_statutes()
    else:
        raise UserError(
            "+statutes needs the law's text. Get it with `proofmill fetch statutes DATE`, and "
            'name its folder or a table of your own, as in statutes = "data/statutes".'
        )
    return ComputeStage(blueprint.id("statutes"), _load, outputs=[STATUTES], files=files)


def mock_statutes() -> list[SourceFile]:
    return find_sources(["samples/statutes"], Path(__file__).parents[2], _SUFFIXES)


def _load(job: Job) -> Tables:
    rows, problems = read_statutes(job.files)
    job.report(problems)
    return {STATUTES: rows}


def read_statutes(files: Sequence[SourceFile]) -> tuple[list[dict[str, object]], list[Problem]]:
    """The rows of `exam_statutes`. An unreadable file is an error: a law would be missing."""
    found: dict[tuple[str, str], tuple[SourceFile, Article]] = {}
    problems: list[Problem] = []
    for file in files:
        listed, faults = read_law_xml(file) if _is_xml(file) else _read_table(file)
        problems += faults
        for each in listed:
            home, first = found.setdefault((each.law, each.article), (file, each))
            if first.text.split() == each.text.split():
                continue
            again = f"has {each.law} {each.article} again, with another text than"
            if home != file:
                advice = "Let `statutes` name one version of each law."
                raise BadFile(file.name, each.place, f"{again} {home.name}. {advice}")
            advice = "It is left out; give each article once, with all its paragraphs."
            problems.append(Problem(file.name, each.place, f"{again} {first.place}. {advice}"))
    if not found:
        names = ", ".join(file.name for file in files[:3])
        raise refusal(f"`statutes` gives no article ({names}). Name the laws' text.", problems)
    return _rows([each for _, each in found.values()]), problems


def _rows(found: Sequence[Article]) -> list[dict[str, object]]:
    """In the law's own order however a table was sorted, since 前条 depends on it."""
    count: Counter[str] = Counter()
    rows: list[dict[str, object]] = []
    for each in sorted(found, key=lambda each: (each.law, [*map(int, each.article.split("-"))])):
        count[each.law] += 1
        names = {"law": each.law, "article": each.article, "position": count[each.law]}
        rows.append({**names, "caption": each.caption, "text": each.text})
    return rows


def _is_xml(file: SourceFile) -> bool:
    """By its content too, since a browser saves the API's reply under any name."""
    try:
        with file.path.open("rb") as stream:
            start = stream.read(64).lstrip(b"\xef\xbb\xbf \t\r\n")
    except OSError:
        start = b""  # The reader says why.
    return start.startswith(b"<") or file.path.suffix.lower() == ".xml"


def _read_table(file: SourceFile) -> tuple[list[Article], list[Problem]]:
    try:
        records, problems = read_records(file, _COLUMNS, ["law", "article", "text"])
    except BadFile:
        if _holds_references(file):
            return [], []
        raise
    found = []
    for record in records:
        fields = record.fields
        with skip_if_bad(file, record, problems):
            law = law_title(str(fields["law"] or ""))
            text = "\n".join(texts_in(fields, "text")).replace("\r\n", "\n")
            if not law or not text:
                raise BadRecord(f"'{'text' if law else 'law'}' is empty. Fill it in.")
            caption = str(fields.get("caption") or "")
            found += articles(law, fields["article"], caption, text, record.place)
    return found, problems


def _holds_references(file: SourceFile) -> bool:
    """The articles behind each question are often kept in the folder of the statutes."""
    try:
        return bool(read_records(file, {"year": [], "question": []}, ["year", "question"])[0])
    except BadFile:
        return False
