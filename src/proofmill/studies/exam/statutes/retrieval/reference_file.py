"""The stage that reads `references`: the articles behind the statements of questions.

`references` names a table with `year`, `subject`, `question`, `law`, `articles` and optionally
`statement` (such as ア). Finding any one of a row's articles is a hit.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from proofmill.errors import Problem
from proofmill.extend.job import Job, Tables
from proofmill.extend.tables import INPUTS
from proofmill.reading.bad_records import skip_if_bad
from proofmill.reading.records import read_records
from proofmill.reading.sources import SourceFile
from proofmill.reading.unicode import normalize
from proofmill.reading.values import whole_number
from proofmill.studies.exam.datasets.question_table import bad_value, positive, subject_of, year_of
from proofmill.studies.exam.statutes.numbers import article_number, law_title
from proofmill.studies.exam.statutes.tables import REFERENCES, RETRIEVALS, STATUTES
from proofmill.studies.exam.tables import item_id

_COLUMNS = {
    "year": ["年", "年度"],
    "subject": ["type", "科目"],
    "question": ["number", "question_number", "問題番号"],
    "statement": ["記述", "肢"],
    "law": ["法令", "法令名"],
    "articles": ["article", "条", "条番号"],
}
_ARTICLE = re.compile(r"[^\s,、;・|\[\]'\"]+")


class Wanted(NamedTuple):
    year: int
    subject: str
    question: int
    item_id: str
    statement: str
    law: str
    article: str


def load_references(job: Job) -> Tables:
    """Fills `exam_references`, and warns of a reference that retrieval can only miss."""
    sat = {name for (name,) in job.columns(INPUTS, "item_id")}
    articles = set(job.columns(STATUTES, "law", "article"))
    labels = defaultdict(set)
    for name, statement in job.columns(RETRIEVALS, "item_id", "statement"):
        labels[name].add(statement)
    kept = []
    for file in job.files:
        listed, problems = read_references(file)
        for wanted, place in listed.items():
            if wanted.item_id not in sat:
                continue
            # A question that is not split has one list, which serves all of its statements.
            if wanted.statement and labels[wanted.item_id].isdisjoint({"", wanted.statement}):
                fault = f"nothing was retrieved for '{wanted.statement}' of {wanted.item_id}"
                problems.append(_doubt(file, place, f"{fault}. Check the statement's label."))
            if (wanted.law, wanted.article) not in articles:
                fault = f"the statutes lack {wanted.law} {wanted.article}, so it is never found."
                problems.append(_doubt(file, place, f"{fault} Check the law and the number."))
            kept.append(wanted)
        if not sat & {wanted.item_id for wanted in listed}:
            fault = "names no question that is sat. Check `test_years` and `limit`."
            problems.append(_doubt(file, "", fault))
        job.report(dict.fromkeys(problems))
    return {REFERENCES: [wanted._asdict() for wanted in sorted(set(kept))]}


def _doubt(file: SourceFile, place: str, message: str) -> Problem:
    return Problem(file.name, place, message, warning=True)


def read_references(file: SourceFile) -> tuple[dict[Wanted, str], list[Problem]]:
    """Each reference, with its place in the file."""
    required = [name for name in _COLUMNS if name != "statement"]
    records, problems = read_records(file, _COLUMNS, required)
    found = {}
    for record in records:
        fields = record.fields
        with skip_if_bad(file, record, problems):
            year, subject = year_of(fields["year"]), subject_of(fields["subject"], "subject")
            question = year, subject, positive(fields, "question")
            statement = _text(fields.get("statement")).strip("().")
            if not (law := law_title(_text(fields["law"]))):
                raise bad_value("law", None, "its title, such as 民法")
            for article in _articles(fields):
                found[Wanted(*question, item_id(*question), statement, law, article)] = record.place
    return found, problems


def _text(value: object) -> str:
    return "" if value is None else normalize("NFKC", str(whole_number(value) or value)).strip()


def _articles(fields: Mapping[str, object]) -> list[str]:
    value = fields["articles"]
    cells = value if isinstance(value, list) else [value]
    numbers = [article_number(each) for cell in cells for each in _ARTICLE.findall(_text(cell))]
    if not numbers or None in numbers:
        raise bad_value("articles", value, "their numbers, such as 709 or 3-2, 95")
    return [each for each in numbers if each]
