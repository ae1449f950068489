import json

import pdfplumber
import pytest

from proofmill.reading.sources import find_sources
from proofmill.studies.exam.papers.pairing import read_papers
from tests.support.mock_exam import PAPERS, SAMPLES, YEAR, write_samples
from tests.support.typesetting import MOCK_LABEL, MOCK_NOTICE

PDFS = sorted(SAMPLES.glob("*/*.pdf"))


def pages(path):
    with pdfplumber.open(path) as pdf:
        return [page.extract_text() for page in pdf.pages]


def test_the_shipped_papers_read_back_as_their_source():
    questions, problems = read_papers(find_sources([str(YEAR)], SAMPLES, [".pdf"]))

    assert problems == []
    assert {(q.year, q.mock) for q in questions} == {(YEAR, True)}
    assert len(questions) == 10
    assert {
        (q.subject, q.question): (q.text, q.points, q.slots, q.answer, q.rule) for q in questions
    } == {
        (p.subject, i.number): (i.wording, i.points, i.slots, i.answer, i.rule)
        for p in PAPERS
        for i in p.items
    }


def test_the_shipped_files_are_what_their_source_writes(tmp_path):
    def contents(folder):
        # Not the bytes of a PDF, which change with reportlab's version.
        return {
            path.relative_to(folder): pages(path) if path.suffix == ".pdf" else path.read_bytes()
            for path in folder.rglob("*.*")
            if path.parent.name != "statutes"  # These are their own source.
        }

    write_samples(tmp_path)

    assert contents(SAMPLES) == contents(tmp_path), "run python -m tests.support.mock_exam"


@pytest.mark.parametrize("path", PDFS, ids=lambda path: path.stem)
def test_every_paper_says_that_it_is_a_mock(path):
    first_page = pages(path)[0]

    assert MOCK_LABEL in first_page
    assert MOCK_NOTICE in first_page


def test_no_training_question_gives_away_a_statement_of_the_exam():
    lines = (SAMPLES / "past.jsonl").read_text(encoding="utf-8").splitlines()
    training = "\n".join(json.loads(line)["question"] for line in lines)
    statements = [
        paragraph[2:].partition("［")[0]
        for paper in PAPERS
        for item in paper.items
        for paragraph in item.text.splitlines()
        if paragraph[1] == "．"
    ]

    assert statements
    assert [statement for statement in statements if statement in training] == []
