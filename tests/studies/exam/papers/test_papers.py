import re
import shutil
from collections import Counter
from dataclasses import replace

import pytest
from PIL import Image
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.pdfgen.canvas import Canvas

from proofmill.reading.sources import SourceFile, find_sources
from proofmill.studies.exam.papers import pdf
from proofmill.studies.exam.papers.pairing import read_papers
from proofmill.studies.exam.question import Rule
from tests.support import typesetting
from tests.support.typesetting import Item, Paper, Style, write_booklet, write_exam, write_key

ONE = Item(1, 2, (1,), "2", "どれか。（解答欄は、［No.1］）", ("１．甲", "２．乙"))
TWO = Item(
    *(2, 3, (2, 3), "13", "２個選びなさい。（解答欄は、［No.2］、［No.3］順不同）"),
    options=("１．甲", "２．乙", "３．丙"),
    rule=Rule(any_order=True),
)
CIVIL = Paper("civil", (ONE, TWO))
BOOKLET, KEY = "R6/1.pdf", "R6/2.pdf"


@pytest.fixture
def root(tmp_path):
    papers = [CIVIL, Paper("criminal", (ONE,))]
    write_exam(tmp_path / "w/x/R6", papers, Style(), [f"{n}.pdf" for n in (1, 2, 3, 4)])
    return tmp_path / "w/x"


def read(root):
    return read_papers(find_sources(["."], root, [".pdf"]))


def faults_of_civil(root):
    questions, problems = read(root)
    assert [question.subject for question in questions] == ["criminal"]
    assert not any(problem.warning for problem in problems)
    return "\n".join(map(str, problems))


def test_papers_are_paired_by_content(root):
    questions, problems = read(root)
    assert problems == []
    assert [(q.year, q.subject, q.question, q.answer, q.file) for q in questions] == [
        (2024, "civil", 1, "2", BOOKLET),
        (2024, "civil", 2, "13", BOOKLET),
        (2024, "criminal", 1, "2", "R6/3.pdf"),
    ]
    assert questions[0].text == "どれか。\n１．甲\n２．乙"
    assert questions[1].note == "順不同（部分点なし）"


@pytest.mark.parametrize(
    ("items", "message"),
    [
        ((ONE,), "question 2: is missing from R6/2.pdf"),
        ((ONE, TWO, replace(ONE, number=3, slots=(4,))), "question 3: is missing here"),
        ((ONE, replace(TWO, points=4)), "question 2: is worth 3 points here, but 4 in R6/2.pdf"),
        ((ONE, replace(TWO, slots=(3, 4))), "question 2: has slots No.2, No.3 here, but slots"),
        ((ONE, replace(TWO, rule=Rule())), "question 2: takes its answers in any order"),
        ((ONE, replace(TWO, note="別解あり")), "R6/2.pdf, question 2: has the note '別解あり'"),
    ],
)
def test_a_disagreement_leaves_out_that_subject_alone(root, items, message):
    write_key(root / KEY, Paper("civil", items), Style())
    (fault,) = faults_of_civil(root).splitlines()
    assert message in fault


def test_the_stated_total_must_hold(root):
    write_key(root / KEY, replace(CIVIL, total=75), Style())
    assert "2.pdf: states a total (満点) of 75, but its questions add up to 5" in faults_of_civil(
        root
    )


def test_a_key_that_prints_another_year(root, monkeypatch):
    monkeypatch.setitem(typesetting.SUBJECT_NAMES, "civil", "令和５年 民法")
    write_key(root / KEY, CIVIL, Style())
    assert "2.pdf: is headed 2023, but its name or folder says 2024" in faults_of_civil(root)


@pytest.mark.parametrize(("lost", "kind"), [(KEY, "answer key"), (BOOKLET, "booklet")])
def test_a_missing_partner(root, lost, kind):
    (root / lost).unlink()
    assert f"has no readable {kind} (2024, civil)" in faults_of_civil(root)


def test_a_file_without_a_year(root):
    (root / KEY).rename(root / "001422233.pdf")
    assert "001422233.pdf: has no year. Put" in faults_of_civil(root)


def test_a_copy_is_only_a_warning(root):
    shutil.copy(root / KEY, root / "R6/copy.pdf")
    questions, (problem,) = read(root)
    assert (len(questions), problem.file, problem.warning) == (3, "R6/copy.pdf", True)


def test_two_different_keys(root):
    write_key(root / "R6/5.pdf", Paper("civil", (replace(ONE, answer="1"), TWO)), Style())
    assert "5.pdf: is a second answer key (2024, civil), and differs" in faults_of_civil(root)


def scanned(path):
    Image.new("L", (20, 20)).save(path, "PDF")


def encrypted(path):
    write_booklet(path, CIVIL, Style(), password="secret")


def cut_short(path):
    path.write_bytes(path.read_bytes()[:900])


def corrupted(path):
    data = path.read_bytes()
    at = data.rindex(b"endstream") - 60
    path.write_bytes(data[:at] + b"A" * 20 + data[at + 20 :])


def web_page(path):
    path.write_text("<html>Not found</html>")


def unrelated(path, pages=1):
    canvas = Canvas(str(path))
    for _ in range(pages):
        canvas.drawString(100, 100, "Invoice")
        canvas.showPage()
    canvas.save()


def too_long(path):
    unrelated(path, pdf.PAGE_LIMIT + 1)


def too_heavy(path):
    with path.open("ab") as stream:
        stream.truncate(pdf.SIZE_LIMIT + 1)


def inflating(path):
    canvas = Canvas(str(path))
    canvas.addLiteral(" " * 9_000_000)
    canvas.save()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (scanned, ", page 1: is a scanned image"),
        (encrypted, ": is encrypted"),
        (cut_short, ": is damaged"),
        (corrupted, ", page 2: is damaged"),
        (web_page, ": is damaged, or is not a PDF"),
        (unrelated, ": is neither"),
        (too_long, ": is over the limit of 100 pages"),
        (too_heavy, ": is over the limit of 20 MB"),
        (inflating, ": is over the limit of 8 MB"),
    ],
)
def test_an_unreadable_pdf(root, spoil, message):
    spoil(root / BOOKLET)
    assert faults_of_civil(root).startswith(BOOKLET + message)


def test_a_pdf_that_is_locked_only_against_editing_is_read(tmp_path):
    # In Latin letters, since reportlab spoils its Japanese fonts when it encrypts.
    path = tmp_path / "locked.pdf"
    canvas = Canvas(str(path), encrypt=StandardEncryption("", "owner", canModify=0))
    canvas.drawString(100, 100, "Locked")
    canvas.save()
    (page,) = pdf.read_pdf(SourceFile(path, path.name)).pages
    assert [word.text for line in page.lines for word in line] == ["Locked"]


@pytest.mark.slow
def test_the_2024_exam(reference_data):
    folder = reference_data / "exam"
    questions, problems = read_papers(find_sources(["2024"], folder, [".pdf"]))
    assert problems == []
    assert Counter(q.subject for q in questions) == {
        "constitution": 20,
        "civil": 37,
        "criminal": 20,
    }
    assert sum(len(q.slots) for q in questions) == 113
    for subject, name, points in [
        ("constitution", "kenpo", 50),
        ("civil", "minpo", 75),
        ("criminal", "keiho", 50),
    ]:
        own = [question for question in questions if question.subject == subject]
        assert sum(question.points for question in own) == points
        # Not a character of the original's text is lost, added or changed.
        original = (folder / f"text/2024-{name}-questions.txt").read_text("utf-8")
        original = re.sub(r"(?m)^-.*-$|\s", "", original)
        original = re.sub(r"[（(]解答欄は.*?）|[［\[](No|№)[.．]?\d+[］\]]", "", original)
        bodies = re.split(r"〔第\d+問〕（配点：\d）", original)[1:]
        assert [re.sub(r"\s", "", question.text) for question in own] == bodies
