import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofmill.errors import UserError
from proofmill.extend import Blueprint
from proofmill.reading.sources import find_sources
from proofmill.studies.exam.settings import ExamExperiment
from proofmill.studies.exam.statutes.law import law_xml
from proofmill.studies.exam.statutes.law.source import mock_statutes, read_statutes, statutes_stage
from proofmill.studies.exam.statutes.numbers import article_number, law_title
from proofmill.studies.exam.study import mock_exam


def paragraph(text, number=1, more=""):
    return (
        f'<Paragraph Num="{number}"><ParagraphNum/><ParagraphSentence>\n'
        f"  <Sentence>{text}</Sentence>\n</ParagraphSentence>{more}</Paragraph>"
    )


def article(number, text, more=""):
    return f'<Article Num="{number}">{paragraph(text, more=more)}</Article>'


AMENDMENT = f"<AmendProvision><NewProvision>{article(1, '新')}</NewProvision></AmendProvision>"
LAW = f"""<Law><LawBody><LawTitle>架空法</LawTitle><MainProvision><Part><Chapter>
<Article Num="1">
  <ArticleCaption>（心<Ruby>裡<Rt>り</Rt></Ruby>）</ArticleCaption>
  <ArticleTitle>第一条</ArticleTitle>
  <Paragraph Num="1">
    <ParagraphNum/>
    <ParagraphSentence>
      <Sentence Function="main">本文。</Sentence>
      <Sentence Function="proviso">ただし、例外。</Sentence>
    </ParagraphSentence>
    <Item Num="1">
      <ItemTitle>一</ItemTitle>
      <ItemSentence>
        <Column><Sentence>用語</Sentence></Column>
        <Column><Sentence>意味</Sentence></Column>
      </ItemSentence>
      <Subitem1 Num="1">
        <Subitem1Title>イ</Subitem1Title>
        <Subitem1Sentence><Sentence>細目</Sentence></Subitem1Sentence>
      </Subitem1>
    </Item>
  </Paragraph>
  {paragraph("次の項。", 2)}
</Article>
{article("1_2:1_4", "削除")}{article("2:4", "削除")}{article(5, "改める。", AMENDMENT)}
</Chapter></Part></MainProvision>
<SupplProvision>{article(1, "附則。")}{article(6, "附則。")}</SupplProvision></LawBody></Law>"""


def table(*rows):
    names = ("law", "article", "text")
    return "\n".join(json.dumps(dict(zip(names, row, strict=True))) for row in rows)


@pytest.fixture
def read(tmp_path):
    def read(**files):
        for name, text in files.items():
            (tmp_path / name.replace("_", ".")).write_text(text, "utf-8")
        return read_statutes(find_sources(["."], tmp_path, [".xml", ".jsonl"]))

    return read


@pytest.mark.parametrize(
    "envelope",
    [
        "{}",
        "<DataRoot><ApplData><LawFullText>{}</LawFullText></ApplData></DataRoot>",
        "<law_data_response><law_full_text>{}</law_full_text></law_data_response>",
    ],
)
def test_xml_gives_the_main_provisions(read, envelope):
    rows, problems = read(a_xml=envelope.format(LAW))

    assert problems == []
    assert [row["article"] for row in rows] == ["1", "1-2", "1-3", "1-4", "2", "3", "4", "5"]
    assert (rows[0]["law"], rows[0]["caption"]) == ("架空法", "心裡")
    assert rows[0]["text"] == "本文。ただし、例外。\n一　用語　意味\nイ　細目\n２　次の項。"
    assert [row["text"] for row in rows[1:]] == ["削除"] * 6 + ["改める。\n新"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<!DOCTYPE Law [<!ENTITY a "b">]>' + LAW, "DOCTYPE"),
        (LAW[:200], "not well-formed"),
        ("<error_info/>", "has no <Article>"),
        (LAW.replace("細目", "<a>" * 3000 + "</a>" * 3000), "nested too deeply"),
        (LAW + " " * 50_000, "over the limit"),
    ],
    ids=range(5),
)
def test_bad_xml_is_refused(read, monkeypatch, text, message):
    monkeypatch.setattr(law_xml, "SIZE_LIMIT", 50_000)
    with pytest.raises(UserError, match=f"a.xml.*{message}"):
        read(a_xml=text)


def test_a_table_is_put_in_order_beside_a_file_of_references(read):
    rows, problems = read(
        a_jsonl=table(("憲法", 10, "十"), ("日本国憲法", "第三条の二", "枝"), ("憲法", "３", "三")),
        b_jsonl='{"year": 2023, "question": 1, "law": "民法", "articles": ["3"]}',
    )

    assert problems == []
    assert [(row["law"], row["position"], row["article"]) for row in rows] == [
        ("日本国憲法", *each) for each in enumerate(["3", "3-2", "10"], 1)
    ]


def test_bad_rows_are_reported(read):
    bad = [
        ("民法", "2026-03-02", "日付"),
        ("民法", 2, ""),
        ("民法", 1, "別"),
        ("民法", "2:4", "文"),
    ]
    rows, problems = read(a_jsonl=table(("民法", 1, "文"), *bad))

    assert len(rows) == 1
    assert sorted(problem.place for problem in problems) == [f"line {n}" for n in (2, 3, 4, 5)]


def test_two_versions_of_a_law_are_refused(read):
    with pytest.raises(UserError, match="one version of each law"):
        read(a_xml=LAW, b_xml=LAW.replace("細目", "改正"))


def in_kanji(number):
    units = zip(f"{number:04}", ("千", "百", "十", ""), strict=True)
    return "".join(
        ("" if unit and digit == "1" else "〇一二三四五六七八九"[int(digit)]) + unit
        for digit, unit in units
        if digit != "0"
    )


@given(st.integers(1, 9999), st.integers(2, 99))
def test_every_spelling_of_a_number_is_read(main, branch):
    wide = f"第{main}条の{branch}".translate(str.maketrans("0123456789", "０１２３４５６７８９"))
    spellings = [f"{main}_{branch}", wide, f"第{in_kanji(main)}条の{in_kanji(branch)}"]

    assert {article_number(each) for each in spellings} == {f"{main}-{branch}"}


def test_what_is_no_number_or_another_law_is_not_guessed():
    assert {article_number(each) for each in (None, "", 0, 3.2, "十十", "附則第一条")} == {None}
    assert law_title("民法（明治二十九年法律第八十九号）") == "民法"
    assert law_title("大日本帝国憲法") == "大日本帝国憲法"


def test_the_mock_statutes_are_no_questions():
    rows, problems = read_statutes(mock_statutes())

    assert ({row["law"] for row in rows}, problems) == ({"日本国憲法", "民法", "刑法"}, [])
    assert not {file.path for file in mock_statutes()} & {file.path for file in mock_exam()}


@pytest.mark.slow
def test_a_run_fills_the_table_from_a_folder(project):
    del project.config["logic.aac"]
    project.config["exam.open"] = {"models": "a", "limit": 1, "statutes": "law"}
    project.write("law/LICENSE", "Free to use.")
    project.write("law/a.xml", LAW)
    project.write("law/b.csv", "法令名,条,本文\n憲法,第九条,平和\n".encode("cp932"))
    project.run()

    assert project.value("select count(*) from exam_statutes where law = '架空法'") == 8
    assert project.value("select article from exam_statutes where law = '日本国憲法'") == "9"


def test_a_real_exam_never_gets_the_mock_statutes(tmp_path):
    def stage(**keys):
        settings = ExamExperiment(models=["a"], methods=["zero_shot+statutes"], **keys)
        return statutes_stage(Blueprint("exam", "open", settings, tmp_path, library=None))

    assert stage().files == mock_statutes()
    with pytest.raises(UserError, match="fetch statutes"):
        stage(source="papers")
