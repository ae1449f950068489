"""`+statutes` through the command line, on a made-up code and a model that knows none of it."""

import json

import pytest

from tests.support.model_server import ModelServer
from tests.support.project import Project, endpoint

pytestmark = pytest.mark.slow

ARTICLES = {
    "1": "井戸を掘った者は、地下水を汲むことができる。",
    "2": "前条の規定は、温泉について準用する。",
    "3": "逃げた蜜蜂は、捕らえた者に属する。",
    "4": "漂流物を拾った者は、市町村長に届ける。" * 20,
    "5": "{{ 灯台 }}は、国が守る。",
}
# Each question with the article that it needs. The points are powers of two, so a sum names them.
QUESTIONS = [
    ("Ａは地下水を汲めるか。", "1", 1),  # By search.
    ("温泉はどうなるか。", "1", 2),  # By 前条.
    ("民法第５条は何を言うか。", "5", 4),  # By name.
    ("漂流物はどうするか。", "4", 8),  # It does not fit.
    ("ミツバチはどうなるか。", "3", 16),  # It shares no term.
]
PLAIN = ["zero_shot", "few_shot", "multi_agent", "own", "zero_shot+verify"]
OPEN = [
    *(f"{each}+statutes" for each in PLAIN),
    "zero_shot+statutes+vote",
    "mumbling+statutes+repair",
]


def script(body):
    said = [each["content"] for each in body["messages"]]
    if said[0] == "Mumble." and len(said) == 2:
        return "難問です。"
    needed = [article for text, article, _ in QUESTIONS if text in "".join(said)]
    return "1" if needed and ARTICLES[needed[0]] in "".join(said) else "2"


def lines(records):
    return "\n".join(json.dumps(each, ensure_ascii=False) for each in records)


@pytest.fixture(scope="module")
def server():
    with ModelServer(script) as scripted:
        yield scripted


@pytest.fixture(scope="module")
def project(tmp_path_factory, server):
    exam = {"source": "exam.jsonl", "statutes": "code.jsonl", "statute_characters": 200}
    config = {
        "models.a": endpoint(server),
        "methods.own": {"like": "zero_shot", "prompt": "own.txt", "shots": 1},
        "methods.mumbling": {"like": "zero_shot", "system": "Mumble."},
        "exam.e": {**exam, "models": ["a"], "methods": PLAIN + OPEN, "votes": 2},
    }
    project = Project(tmp_path_factory.mktemp("open_book"), config)
    rows = [("昔の問題。", 2023, 1), *((text, 2024, points) for text, _, points in QUESTIONS)]
    project.write(
        "exam.jsonl",
        lines(
            {"question": text, "answer": "1", "point": points, "type": "民法", "year": year}
            for text, year, points in rows
        ),
    )
    code = ({"law": "民法", "article": number, "text": text} for number, text in ARTICLES.items())
    project.write("code.jsonl", lines(code))
    project.write("own.txt", "Q: {{ question }}")
    project.run()
    return project


def test_the_points_are_those_of_the_articles_that_can_be_shown(project):
    points = project.rows("select method, sum(points)::int from exam_answers group by all")

    assert dict(points) == dict.fromkeys(PLAIN, 0) | dict.fromkeys(OPEN, 1 + 2 + 4)


def test_the_table_says_what_was_found_and_shown(project):
    assert project.rows("""
        select question, statement, rank, article, found_by, shown from exam_retrievals
        where question > 1 and (rank = 1 or found_by = 'reference') order by all
    """) == [
        (2, "", 1, "2", "search", True),
        (2, "", 2, "1", "reference", True),
        (3, "", 1, "5", "named", True),
        (4, "", 1, "4", "search", False),
    ]


def test_the_articles_come_once_and_right_before_the_question(project, server):
    open_book = [each["messages"] for each in server.requests if "参考条文" in str(each)]

    assert open_book
    for messages in open_book:
        [turn] = [each["content"] for each in messages if "参考条文" in each["content"]]
        assert turn.count("参考条文") == 1
        assert any(text in turn for text, _, _ in QUESTIONS)
        assert "過去問の番号" not in turn


def test_other_cells_neither_see_statutes_nor_depend_on_them(project, server, tmp_path):
    closed_book = {json.dumps(each) for each in server.requests if "参考条文" not in str(each)}
    bare = Project(tmp_path, json.loads(json.dumps(project.config)))
    for name in ("exam.jsonl", "code.jsonl", "own.txt"):
        bare.write(name, (project.root / name).read_bytes())
    bare.config["exam.e"] = {"source": "exam.jsonl", "models": ["a"], "methods": PLAIN}
    before = len(server.requests)
    bare.run()

    assert {json.dumps(each) for each in server.requests[before:]} < closed_book

    bare.config["exam.e"] |= {"statutes": "code.jsonl"}
    bare.run()

    assert "exam.retrieve" in bare.ran()
    assert not [each for each in bare.ran() if "generate" in each]
