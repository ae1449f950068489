"""A model that is a file of replies."""

import json

import pytest

from tests.support.manual import config_in
from tests.support.project import endpoint

TEST = "number,text,label\n1,A. So A.,true\n2,B. So C.,false\n3,D. So D.,true\n"


@pytest.fixture
def record(project):
    project.write("test.csv", TEST)
    project.config = config_in("how-to/recorded-replies.md")

    def record(*replies, **keys):
        lines = (json.dumps({"number": number, "output": output}) for number, output in replies)
        project.write("outputs.jsonl", "\n".join(lines))
        project.config["logic.mine"] |= keys

    return record


def test_replies_are_scored_compared_and_reported_without_a_prompt(project, server, record):
    record((1, "<think>False?</think>True"), ("2", "Answer: False"), (3.0, ""))
    project.config["models.live"] = endpoint(server)
    project.config["logic.mine"]["models"].append("live")
    project.run()
    assert len(server.requests) == 3
    assert project.rows("select status, correct from logic_answers where model = 'cluster'") == [
        *[("ok", True)] * 2,
        ("unparsed", False),
    ]
    assert project.rows("""
        select reply, reasoning, messages from llm_calls where model = 'cluster' and item_id = '1'
    """) == [("True", "False?", None)]
    assert project.call("compare", "cluster", "live").status == 0
    assert project.call("report").status == 0
    assert "No price is set for live." in (project.root / "report.html").read_text("utf-8")
    project.run()
    assert project.ran() == {}


def test_a_list_gives_repeats_or_the_draws_of_a_vote(project, record):
    record(*((n, ["False", "True", "True"]) for n in (1, 2, 3)), methods=["cot", "cot+vote"])
    project.run()
    assert project.rows("select method, n, round(overall_accuracy, 2) from logic_accuracy") == [
        ("cot", 9, 0.56),
        ("cot+vote", 3, 0.67),
    ]


def test_missing_surplus_and_doubled_ids_are_reported(project, record):
    record((1, "True"), (1, "False"), (2, None), (9, "True"))
    said = project.run(status=2).err
    assert "outputs.jsonl, line 2: has another reply to '1' than outputs.jsonl, line 1" in said
    assert "lacks a reply to 2 items of mine (2, 3)" in said
    assert "has 1 id that mine lacks (9)" in said
    assert project.rows("select n, errors, overall_accuracy from logic_accuracy") == [(1, 2, 1)]
    assert project.value("select status from runs") == "partial"


def test_an_id_beyond_the_limit_is_no_surplus(project, record):
    record(*((n, "True") for n in (1, 2, 3)), limit=1)
    assert "warning" not in project.run().err


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"columns": {}}, "map `id` in `columns`"),
        ({"methods": ["cot+repair"]}, "+repair needs a model to ask"),
    ],
)
def test_what_cannot_be_joined_or_asked_is_refused(project, record, keys, message):
    record((1, "True"), **keys)
    assert message in project.run(status=2).err


def test_a_file_of_replies_cannot_be_a_role(project, server, record):
    record((1, "True"))
    exam = {"models": ["a"], "methods": ["multi_agent"], "roles": {"reasoner": "cluster"}}
    project.config |= {"models.a": endpoint(server), "exam.x": exam}
    assert "'cluster' is a file of replies, and cannot be asked" in project.call("plan").err


def test_a_printed_list_and_a_null_column_are_what_they_would_be_in_json(project, record):
    project.write(
        "outputs.csv", "number,output\n" + "".join(f"{n},\"['True', '']\"\n" for n in "123")
    )
    project.config["models.cluster"]["replies"] = "outputs.csv"
    project.run()
    assert project.rows("select n, errors, success_rate from logic_accuracy") == [(6, 0, 0.5)]

    lines = (json.dumps({"number": n, "a": "True", "b": None}) for n in (1, 2, 3))
    project.write("outputs.jsonl", "\n".join(lines))
    project.write("outputs.csv", "number,a,b\n1,True,\n2,True,\n3,True,\n")
    for name in ("outputs.jsonl", "outputs.csv"):
        columns = {"id": "number", "reply": ["a", "b"]}
        project.config["models.cluster"] = {"replies": name, "columns": columns}
        assert "lacks some of the 2 replies to 3 items" in project.run(status=2).err
        assert project.rows("select n, errors, success_rate from logic_accuracy") == [(3, 3, 1)]


def test_the_sources_labels_are_read_but_not_the_marks_of_a_list(project, record):
    project.write("test.csv", TEST.replace("true", "0").replace("false", "2"))
    steps = "1. All cats are pets.\n2. Tom is a cat.\n"
    project.config["methods.cool"] = {"like": "cot", "params": {"temperature": 0}}
    replies = (1, f"{steps}Hm."), (2, "Answer: 2"), (3, f"{steps}So the conclusion follows.")
    record(*replies, labels={"0": "True", "1": "Uncertain", "2": "False"}, methods=["cot", "cool"])
    project.run()
    assert project.rows("select distinct sample_id, predicted from logic_answers order by 1") == [
        ("1", None),
        ("2", "False"),
        ("3", "True"),
    ]
