"""One exam gives one table however it is typeset, and faulty papers are refused."""

import json
import re
from dataclasses import replace

import pdfplumber
import pytest
from reportlab.lib.pagesizes import A4
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from proofmill.reading.sources import find_sources
from proofmill.studies.exam.papers.pairing import read_papers
from proofmill.studies.exam.question import Rule
from tests.support.mock_exam import PAPERS
from tests.support.typesetting import Item, Paper, Style, write_booklet, write_exam, write_key

pytestmark = pytest.mark.slow

CRIMINAL = PAPERS[2]
BOOKLET, KEY = "criminal-booklet.pdf", "criminal-key.pdf"
STYLES = {
    "bare": Style(
        ruled=False, indents=False, hanging_punctuation=False, options_per_line=1, left_share=0.7
    ),
    "older": Style(
        heading="〔第 {number} 問〕 (配点： {points} )",
        slot_marks=("［№{}］", "[№{}]"),
        comma="，",
        options_per_line=3,
        full_width_key=True,
        key_left=40,
        columns=(32, 36, 34, 40, 104),
        block_gap=22,
        row_height=22,
    ),
    "small": Style(
        font_size=8,
        leading=10.5,
        line_width=58,
        heading="〔第{number}問〕\n（配点：{points}）",
        slot_marks=("[No.{}]", "［No.{}］", "［№{}］"),
        options_per_line=6,
        ruled=False,
        key_font_size=8,
        key_left=200,
        columns=(18, 18, 20, 20, 56),
        row_height=10,
    ),
    "large": Style(
        font_size=13,
        leading=24,
        line_width=31,
        heading="[第{number}問](配点:{points})",
        slot_marks=("[No.{}]",),
        ruled=False,
        key_font_size=14,
        key_left=20,
        columns=(45, 30, 50, 34, 100),
        block_gap=35,
        row_height=28,
        left_share=0.4,
    ),
}
# Neither name nor order tells a booklet from a key, or pairs them.
MEANINGLESS_NAMES = [f"00142{number}.pdf" for number in (2233, 1187, 1189, 2234, 2232, 1188)]


def read(folder):
    return read_papers(find_sources([folder.name], folder.parent, [".pdf"]))


def assert_reads_back(folder, papers, style):
    write_exam(folder, papers, style, MEANINGLESS_NAMES[: 2 * len(papers)])
    questions, problems = read(folder)

    assert problems == []
    expected = [(paper, item) for paper in papers for item in paper.items]
    found = {(question.subject, question.question): question for question in questions}
    assert len(questions) == len(expected)
    for paper, item in expected:
        question = found[paper.subject, item.number]
        assert (question.year, question.mock) == (int(folder.name), paper.mock)
        assert (question.points, question.slots) == (item.points, item.slots)
        assert (question.answer, question.rule) == (item.answer, item.rule)
        assert question.text == item.wording.replace("、", style.comma)


@pytest.mark.parametrize("style", STYLES)
def test_the_mock_gives_the_same_table_in_every_style(tmp_path, style):
    assert_reads_back(tmp_path / "2001", PAPERS, STYLES[style])


@pytest.mark.parametrize("line_width", range(24, 34))
def test_lines_may_break_anywhere(tmp_path, line_width):
    style = Style(line_width=line_width, indents=line_width % 2 == 0, hanging_punctuation=False)

    assert_reads_back(tmp_path / "2001", PAPERS, style)


def test_any_order_may_earn_partial_credit(tmp_path):
    paper = changed(CRIMINAL, 1, rule=Rule(any_order=True, partial=(1, 1)))

    assert_reads_back(tmp_path / "2001", [paper], Style(full_width_key=True))


@pytest.fixture(scope="module")
def real_papers(reference_data):
    """The 2024 exam, taken from its text and its list of answers, without the reader."""
    folder = reference_data / "exam"
    lines = (folder / "answer-keys.jsonl").read_text(encoding="utf-8").splitlines()
    keys = [key for key in map(json.loads, lines) if key["year"] == 2024]
    papers = []
    for name, subject in (("kenpo", "constitution"), ("minpo", "civil"), ("keiho", "criminal")):
        text = (folder / "text" / f"2024-{name}-questions.txt").read_text(encoding="utf-8")
        text = re.sub(r"(?m)^(- \d+ -|--- Page \d+ ---|)\n", "", text + "\n")
        bodies = re.split(r"(?m)^〔第\d+問〕.*\n", text)[1:]
        own = [key for key in keys if key["subject"] == name]
        items = [real_item(key, body) for key, body in zip(own, bodies, strict=True)]
        papers.append(Paper(subject, tuple(items)))
    assert [sum(item.points for item in paper.items) for paper in papers] == [50, 75, 50]
    return papers


def real_item(key, body):
    paragraphs, after_full_line = [], False
    for line in body.splitlines():
        labelled = re.match(r"([^ａ-ｚ]|学生.|教授)．|.説：|【[^】]+】$", line)
        lettered = re.match(r"[ａ-ｚ]．", line) and paragraphs[-1].endswith("。")
        if after_full_line and not labelled and not lettered:
            paragraphs[-1] += line
        else:
            paragraphs += re.split(r" (?=.．)", line)
        after_full_line = len(line) > 36
    options = []
    while re.fullmatch(r"\d．[^。]+", paragraphs[-1]):
        options.insert(0, paragraphs.pop())
    partial = key["partial"] and (key["partial"]["correct"], key["partial"]["points"])
    return Item(
        number=key["question"],
        points=key["points"],
        slots=tuple(key["slots"]),
        answer="".join(map(str, key["answers"])),
        text="\n".join(paragraphs),
        options=tuple(options),
        rule=Rule(any_order=key["unordered"], partial=partial),
    )


@pytest.mark.parametrize("style", STYLES)
def test_the_real_exam_gives_the_same_table_in_every_style(tmp_path, real_papers, style):
    assert_reads_back(tmp_path / "2024", real_papers, STYLES[style])


def changed(paper, number, **fields):
    items = [replace(item, **fields) if item.number == number else item for item in paper.items]
    return replace(paper, items=tuple(items))


@pytest.fixture
def folder(tmp_path):
    """A sound exam, of which a test spoils the criminal papers."""
    write_exam(tmp_path / "2001", PAPERS, Style())
    return tmp_path / "2001"


def assert_refused(folder, *words):
    """A message holds `words`, the spoilt subject is left out, and the others go on."""
    questions, problems = read(folder)

    messages = [str(problem) for problem in problems if not problem.warning]
    assert any(all(re.search(word, text) for word in words) for text in messages), messages
    assert [question.subject for question in questions] == ["constitution"] * 3 + ["civil"] * 4


@pytest.mark.parametrize(
    ("number", "fields", "word"),
    [
        (3, {"points": 3}, "points"),
        (3, {"slots": (9,)}, "slot"),
        (3, {"slots": (8, 9), "answer": "12"}, "slot"),
        (3, {"answer": ""}, "answer"),
        (2, {"note": "別途\n協議する"}, "別途"),
        (2, {"note": "4問正解で\n部分点2点\n又は3点"}, "又は"),
    ],
)
def test_a_key_at_odds_with_its_question_is_refused(folder, number, fields, word):
    write_key(folder / KEY, changed(CRIMINAL, number, **fields), Style())

    assert_refused(folder, KEY, f"question {number}", word)


def test_a_question_that_the_key_lacks_is_refused(folder):
    write_key(folder / KEY, replace(CRIMINAL, items=CRIMINAL.items[:2]), Style())

    assert_refused(folder, KEY, "question 3")


def test_a_question_that_the_booklet_lacks_is_refused(folder):
    write_booklet(folder / BOOKLET, replace(CRIMINAL, items=CRIMINAL.items[:2]), Style())

    assert_refused(folder, BOOKLET, "question 3")


def test_a_wrong_total_is_refused(folder):
    write_key(folder / KEY, replace(CRIMINAL, total=50), Style())

    assert_refused(folder, KEY, r"\b50\b", r"\b9\b")


@pytest.mark.parametrize(
    ("gone", "left", "word"), [(KEY, BOOKLET, "key"), (BOOKLET, KEY, "booklet")]
)
def test_a_paper_without_its_partner_is_refused(folder, gone, left, word):
    (folder / gone).unlink()

    assert_refused(folder, left, word)


def test_a_scan_is_refused(folder):
    with pdfplumber.open(folder / BOOKLET) as pdf:
        scans = [page.to_image(resolution=30).original for page in pdf.pages]
    canvas = Canvas(str(folder / BOOKLET), A4)
    for scan in scans:
        canvas.drawImage(ImageReader(scan), 0, 0, *A4)
        canvas.showPage()
    canvas.save()

    assert_refused(folder, BOOKLET, "scan")


def test_an_encrypted_paper_is_refused(folder):
    write_booklet(folder / BOOKLET, CRIMINAL, Style(), password="secret")

    assert_refused(folder, BOOKLET, "encrypted|password")


@pytest.mark.parametrize("name", [BOOKLET, KEY])
@pytest.mark.parametrize("share", [0, 0.3, 0.8])
def test_a_truncated_paper_is_refused(folder, name, share):
    whole = (folder / name).read_bytes()
    (folder / name).write_bytes(whole[: int(len(whole) * share)])

    assert_refused(folder, name, "damaged|empty")
