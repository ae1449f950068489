"""The articles here are made up, and so are the questions."""

import json

import pytest

from proofmill.reading.sources import find_sources
from proofmill.studies.exam.datasets.sources import load_questions
from proofmill.studies.exam.statutes.law.source import read_statutes
from proofmill.studies.exam.statutes.retrieval.queries import queries_of
from proofmill.studies.exam.statutes.retrieval.retriever import Retriever

CODE = [
    ("民法", "1", "井戸の利用", "井戸を掘った者は、地下水を汲むことができる。"),
    ("民法", "2", None, "前条の権利は、二十年で消える。"),
    ("民法", "3", "温泉", "第一条の規定は、温泉について準用する。"),
    ("民法", "3-2", "蜜蜂", "逃げた蜜蜂は、捕らえた者に属する。"),
    ("民法", "4", None, "削除"),
    ("民法", "5", "漂流物", "漂流物を拾った者は、市町村長に届ける。" * 20),
    ("刑法", "1", "蜜蜂", "逃げた蜜蜂は、捕らえた者に属する。"),
]


def retriever_of(code):
    names = ("position", "law", "article", "caption", "text")
    return Retriever(dict(zip(names, (n, *row), strict=True)) for n, row in enumerate(code, 1))


@pytest.fixture(scope="module")
def retriever():
    return retriever_of(CODE)


def listed(hits):
    return [(*hit.article, hit.found_by) for hit in hits]


@pytest.mark.parametrize(
    ("question", "labels"),
    [
        ("どれか。\nア．井戸の話。\nイ. 温泉の話。\n１．ア イ\n２．１個", ["ア", "イ"]),
        ("どれか。\n１．井戸の話。\n２．温泉の話。", ["1", "2"]),
        ("どれか。\n(ｱ) 井戸の話。\n（イ）温泉の話。", ["ア", "イ"]),
        (
            "教授：井戸は。\n学生：ア．掘削できます。\n教授：では。\n学生イ：温泉です。",
            ["ア", "イ"],
        ),
        ("【会 話】\n学生Ａ．井戸は（①）だ。\n１．①ａ ②ｃ\n２．①ｂ ②ｄ", [""]),
        ("井戸は（①）だ。\n【語句群】\nア．動産\nイ．土地", [""]),
        ("", [""]),
    ],
)
def test_statements_are_found_in_any_layout(question, labels):
    assert list(queries_of(question).statements) == labels


def test_each_statement_has_its_own_search(retriever):
    lists = retriever.retrieve("どれか。\nア．Ａは地下水を汲める。\nイ．蜜蜂が逃げた。", "civil")

    assert listed(lists["ア"])[0] == ("民法", "1", "search")
    assert listed(lists["イ"]) == [("民法", "3-2", "search"), ("刑法", "1", "search")]


def test_the_subjects_own_code_comes_first(retriever):
    assert listed(retriever.retrieve("蜜蜂が逃げた。", "criminal")[""])[0][0] == "刑法"


@pytest.mark.parametrize("name", ["民法第３条の２", "第三条の二", "民法3条の2"])
def test_a_named_article_leads(retriever, name):
    hits = retriever.retrieve(f"{name}と第９９条により、地下水を汲める。", "civil")[""]

    assert listed(hits)[:2] == [("民法", "3-2", "named"), ("民法", "1", "search")]


@pytest.mark.parametrize(("question", "article"), [("温泉は。", "3"), ("２０年たった。", "2")])
def test_references_are_followed(retriever, question, article):
    hits = retriever.retrieve(question, "civil")[""]

    assert listed(hits) == [("民法", article, "search"), ("民法", "1", "reference")]


def test_a_long_article_costs_no_other_statement_its_own(retriever):
    lists = retriever.retrieve("ア．漂流物。\nイ．温泉。\nウ．地下水。", "civil")
    long = len(retriever.passage(lists["ア"][0].article))

    def shown(size):
        articles = retriever.fit(lists.values(), size)
        assert sum(len(retriever.passage(each)) for each in articles) <= size
        return {each.article for each in articles}

    assert shown(long) == {"1", "3"}
    assert shown(long + 100) == {"1", "3", "5"}
    assert shown(1) == set()


@pytest.mark.parametrize("text", ["削除", "No kanji here."])
def test_statutes_without_a_term_find_nothing(text):
    assert retriever_of([("民法", "1", None, text)]).retrieve("井戸の削除。", "civil") == {"": []}


def test_the_right_articles_of_a_real_exam_are_found(reference_data):
    def files(name):
        return find_sources([name], reference_data, [])

    retriever = Retriever(read_statutes(files("statutes/articles.jsonl"))[0])
    questions, _ = load_questions(files("exam/questions-2019-2023.jsonl"))
    texts = {(each.year, each.subject, each.question): each.text for each in questions}
    lines = (reference_data / "statutes/references.expected.jsonl").read_text("utf-8").splitlines()
    found = []
    for each in map(json.loads, lines):
        text = texts[each["year"], each["subject"], each["question"]]
        hits = retriever.retrieve(text, each["subject"])[each["statement"]]
        right = {(each["law"], article) for article in each["articles"]}
        assert len(hits) >= 10
        found.append([hit.article in right for hit in hits])

    # These are the manual's figures. The aim for the first three is 59, which is 85%.
    assert len(found) == 69
    for top, floor in {1: 53, 3: 58, 10: 63}.items():
        assert sum(any(each[:top]) for each in found) >= floor
