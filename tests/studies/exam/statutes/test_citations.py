"""Citations and hit rates. Expected figures come from what the server was told to say."""

import json

import pytest

from proofmill.extend import Item
from proofmill.reading.sources import find_sources
from proofmill.studies.exam.statutes.citations.mentions import Reference
from proofmill.studies.exam.statutes.citations.replies import Statutes, checked
from proofmill.studies.exam.statutes.retrieval.reference_file import read_references
from tests.support.model_server import completion, prompt_of
from tests.support.project import endpoint


def articles(law, numbers):
    return [(law, str(number), "削除" if number == 200 else "本文") for number in numbers]


STATUTES = Statutes(
    articles("刑法", [*range(1, 73), *range(77, 265)])
    + articles("民法", range(1, 175))
    + articles("日本国憲法", [1, 9, 103])
    + articles("少年法", [1, 2, 3])
)


@pytest.mark.parametrize(
    ("law", "article", "exists"),
    [
        ("刑法", "199", True),
        ("刑法", "199-2", False),
        ("刑法", "999", False),
        ("刑法", "200", None),
        ("刑法", "74", None),
        ("刑法", "74-2", None),
        ("民法", "90", True),
        ("民法", "709", None),
        ("日本国憲法", "21", None),
        ("少年法", "1-2", False),
        ("少年法", "61", None),
        ("会社法", "1", None),
        (None, "999", None),
    ],
)
def test_only_a_whole_law_shows_that_an_article_is_invented(law, article, exists):
    assert STATUTES.has(Reference(law, article)) is exists


@pytest.mark.parametrize(
    ("question", "exists"), [("殺人について", False), ("刑法300条", None), ("関税法300条", None)]
)
def test_an_article_from_the_question_is_not_invented(question, exists):
    item = Item("q", question, fields={"subject": "criminal"})

    assert [found for _, found in checked(item, ["300条による", "第三百条"], STATUTES)] == [exists]


def test_references_are_read_as_people_type_them(tmp_path):
    rows = ["R5,民法,1,ｱ．,民法,第三条の二、95", "2023,civil,2,,憲法,9", "2023,civil,3,1,民法,不明"]
    header = "year,subject,question,statement,law,articles"
    (tmp_path / "a.csv").write_text("\n".join([header, *rows]))

    found, problems = read_references(*find_sources(["a.csv"], tmp_path, [".csv"]))

    assert [each[3:] for each in found] == [
        ("2023-civil-1", "ア", "民法", "3-2"),
        ("2023-civil-1", "ア", "民法", "95"),
        ("2023-civil-2", "", "日本国憲法", "9"),
    ]
    assert [(each.place, "'articles'" in each.message) for each in problems] == [("line 4", True)]


TEXTS = {199: "人を殺した者", 235: "他人の財物を窃取した者<b>", 246: "人を欺いて交付させた者"}
QUESTIONS = [
    "正しいものはどれか。\nア．人を殺した者は処罰する。\nイ．他人の財物を窃取した者は処罰する。",
    "誤っているものはどれか。\nア．人を欺いて交付させた者は処罰する。\nイ．人を殺した者は処罰しない。",
]


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def reply(body):
    prompt = prompt_of(body)
    if "先ほどの答案" in prompt:
        return completion("刑法10条も見た。\n答え: 1")
    if "誤っている" in prompt:
        return completion("答え: 2")
    filler = "検討する。" * 60
    cited = "刑法199条、999条、会社法5条"
    return completion(f"<think>刑法888条</think>{filler}{cited}。{filler}\n答え: 1")


@pytest.mark.slow
def test_citations_and_hit_rates_of_a_run(project, server):
    statutes = [{"law": "刑法", "article": n, "text": TEXTS.get(n, "雑則")} for n in range(1, 265)]
    exam = {"year": 2024, "subject": "criminal"}
    project.write("law.jsonl", lines(statutes))
    project.write(
        "exam.jsonl", lines({**exam, "question": q, "answer": 1, "points": 2} for q in QUESTIONS)
    )
    wanted = [
        (1, "ア", [199]),
        (1, "イ", [5, 235]),
        (2, "ア", [246]),
        (2, "イ", [7]),
        (9, "ア", [1]),
    ]
    names = ("question", "statement", "articles")
    project.write(
        "wanted.jsonl",
        lines({**exam, "law": "刑法", **dict(zip(names, row, strict=True))} for row in wanted),
    )
    server.script = reply
    project.config = {
        "models.m": endpoint(server),
        "exam.open": {
            "source": "exam.jsonl",
            "statutes": "law.jsonl",
            "references": "wanted.jsonl",
            "models": ["m"],
            "methods": ["zero_shot+statutes", "zero_shot+verify"],
            "repeats": 1,
        },
    }

    project.run()

    columns = "method, law, article, article_exists, shown"
    assert project.rows(
        f"select {columns} from exam_citations where question = 1 order by all"
    ) == [
        ("zero_shot+statutes", "会社法", "5", None, False),
        ("zero_shot+statutes", "刑法", "199", True, True),
        ("zero_shot+statutes", "刑法", "999", False, False),
        ("zero_shot+verify", "会社法", "5", None, False),
        ("zero_shot+verify", "刑法", "10", True, False),
        ("zero_shot+verify", "刑法", "199", True, False),
        ("zero_shot+verify", "刑法", "999", False, False),
    ]
    columns = "answers, citing, n, unchecked, shown, invented, invented_share"
    assert project.rows(f"select {columns} from invented_citations order by method") == [
        (2, 1, 2, 1, 1, 1, 0.5),
        (2, 2, 4, 1, 0, 1, 0.25),
    ]
    assert project.rows(
        "select * exclude (experiment, model) from retrieval_hits order by all"
    ) == [
        ("zero_shot+statutes", 4, 0.75, 0.75, 0.75, 0.75, 1, 1.0, 1, 0.0),
        ("zero_shot+verify", 4, 0.75, 0.75, 0.75, 0.75, 1, 1.0, 1, 1.0),
    ]
    shown = project.call("show", "2024-criminal-1").out
    assert "刑法999条  [invented]" in shown
    assert shown.count("Articles that +statutes shows") == 1
    assert project.call("report", "--output", "page.html").status == 0
    page = (project.root / "page.html").read_text()
    assert "Hit rates" in page and "share invented" in page
    assert TEXTS[235] not in page  # It holds a tag.
    assert page.count(f'"{TEXTS[199]}"') == 1

    project.write(
        "law.jsonl", lines([*statutes, {"law": "刑法", "article": "264-2", "text": "追加"}])
    )
    project.run()

    assert "exam.citations m zero_shot+verify" in (ran := project.ran())
    assert "exam.generate m zero_shot+verify" not in ran
