import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofmill.errors import UserError
from proofmill.studies.exam.papers.booklet import parse_booklet
from proofmill.studies.exam.papers.pdf import Document, PdfPage, Word

LEAD = "正しいものを選びなさい。"
ASK = f"{LEAD}（解答欄は、［No.１］）"
HEADING = "〔第１問〕（配点：２）"
FULL = "あ" * 38


def page(number, *lines, printed=None):
    words = [[Word(text, 0, len(text) * 10, row * 15, 10)] for row, text in enumerate(lines)]
    return PdfPage(number, words, printed)


def booklet(*lines, cover="短答式試験問題集［民法］"):
    return parse_booklet(Document("b.pdf", [page(1, cover), page(2, "［民法］", *lines)]))


def question(*lines):
    (only,) = booklet(HEADING, *lines).questions
    return only


@pytest.mark.parametrize(
    "heading",
    [[HEADING], ["〔第 1 問〕 (配点:2)"], ["[第1問]（配点２）"], ["〔第１問〕", "（配点：２）"]],
)
def test_headings(heading):
    (only,) = booklet(*heading, ASK).questions
    assert (only.number, only.points, only.text) == (1, 2, LEAD)


@pytest.mark.parametrize(
    ("instruction", "slots"),
    [
        ("[№３]", (3,)),
        ("アからウの順に［No.９］から[No.11]", (9, 10, 11)),
        ("［№32］，［Ｎｏ．３３］順不同", (32, 33)),
    ],
)
def test_a_line_may_break_anywhere_in_the_instruction(instruction, slots):
    text = f"{LEAD}（解答欄は、{instruction}）"
    for cut in range(1, len(text)):
        found = question(text[:cut], text[cut:], "ア．甲。")
        assert (found.slots, found.text) == (slots, f"{LEAD}\nア．甲。"), cut
        assert found.any_order == ("順不同" in instruction)


@pytest.mark.parametrize(
    "lines",
    [
        [f"１．{FULL}", "２．５倍になる。"],
        [f"ア．{FULL}", "１０日が過ぎた。"],
        [f"ア．{FULL}", "インクで書いた。"],
        [f"ア．{FULL}。", "この場合、①となる。"],
        [f"学生Ａ．{FULL}（ａ．必要・", "ｂ．不要）です。"],
        [f"ア．{FULL}", "【事例】の甲である。"],
        [f"ア．{FULL}", "〔第２問〕の甲である。"],
    ],
)
def test_a_wrapped_line_is_joined_whatever_it_begins_with(lines):
    assert question(ASK, *lines).text == f"{LEAD}\n{''.join(lines)}"


def test_captions_paragraphs_and_statutes_keep_their_lines():
    lines = [
        "【事 例】",
        "甲は来た。",
        "乙は去った。",
        "（参照条文）民法",
        "第１条 甲。",
        "教授．何か。",
    ]
    assert question(ASK, *lines).text.splitlines() == [LEAD, *lines]


@given(st.integers(1, 8))
def test_each_option_gets_a_line(per_row):
    options = [f"{digit}．ア〇 イ○ ①" for digit in "１２３４５６７８"]
    rows = [" ".join(options[start : start + per_row]) for start in range(0, 8, per_row)]
    assert question(ASK, *rows).text.splitlines() == [LEAD, *options]


def test_a_slot_mark_stays_only_where_it_is_a_blank():
    found = question("甲は［No.１］である。", "ア．乙である。［No.", "２］")
    assert (found.text, found.slots) == ("甲は［No.１］である。\nア．乙である。", (1, 2))


def test_furigana_are_left_out():
    body = page(2, HEADING, ASK, "ア．甲は", "幇助した。")
    body.lines.insert(3, [Word("ほう", 0, 10, 38, 5)])
    found = parse_booklet(Document("b.pdf", [page(1, "［刑法］"), body]))
    assert found.questions[0].text == f"{LEAD}\nア．甲は幇助した。"


def test_only_the_cover_makes_a_mock():
    assert booklet(HEADING, ASK, cover="模擬試験［民法］").mock
    assert not booklet(HEADING, ASK, "ア．模擬裁判をした。").mock


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([HEADING, LEAD], "question 1: names no answer slot"),
        ([HEADING, ASK, "〔第２問〕", ASK], "question 2: has no points"),
        ([HEADING, ASK, HEADING, ASK], "question 1: is printed twice"),
        ([HEADING, ASK, "ア．甲。［No.２］"], "question 1: marks slot No.2"),
        ([HEADING, f"後記１から３までのうち{ASK}", "１．甲 ２．乙"], "question 1: is cut short"),
        ([HEADING, ASK, *[FULL] * 600], "question 1: is over the limit"),
    ],
)
def test_faults_name_the_question(lines, message):
    with pytest.raises(UserError, match=f"b.pdf, {message}"):
        booklet(*lines)


def test_a_lost_page_is_noticed():
    pages = [page(1, "［民法］", HEADING, ASK, printed=1), page(2, "オ．甲。", printed=3)]
    with pytest.raises(UserError, match="page 2: is numbered 3 but follows 1"):
        parse_booklet(Document("b.pdf", pages))


def test_a_booklet_of_several_subjects_is_refused():
    with pytest.raises(UserError, match="is not the short-answer booklet"):
        booklet(HEADING, ASK, cover="短答式試験問題集［民法・商法・民事訴訟法］")
