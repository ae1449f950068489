"""`[methods.NAME]`."""

import json

import pytest

from tests.support.manual import config_in
from tests.support.model_server import prompt_of
from tests.support.project import endpoint

TEST = "text,label,the topic\nIt rains. So it rains.,true,rain\nIt snows. So it hails.,false,snow\n"
TRAIN = "text,label\nIT RAINS.  So it rains,true\nA. So A.,true\nB. So B.,true\nC. So D.,false\n"


@pytest.fixture
def config(project, server):
    project.write("test.csv", TEST)
    project.write("train.csv", TRAIN)
    project.write("prompts/terse.txt", "{{ argument }} Does it follow, True or False?")
    model = endpoint(server, params={"max_tokens": 9, "top_p": 0.5})
    project.config = {"models.big": model, **config_in("how-to/your-prompts.md")}
    return project.config


def only(config, **keys):
    config["methods.terse"] |= keys
    config["logic.mine"]["methods"] = ["terse"]


def test_the_manuals_methods_stand_side_by_side(project, server, config):
    finished = project.run()
    assert "overrides no prompt" not in finished.err
    assert "train.csv, line 2: is a test item too" in finished.err
    assert len(server.requests) == 2 * (1 + 5 + 1)
    terse = [body for body in server.requests if body["messages"][0]["role"] == "system"]
    assert {body["messages"][0]["content"] for body in terse} == {"You are a logician."}
    assert prompt_of(terse[0]).endswith("Does it follow, True or False?")

    one, other = (body for body in server.requests if len(body["messages"]) == 5)
    assert (one["max_tokens"], one["top_p"]) == (200, 0.5)
    assert one["messages"][:4] == other["messages"][:4]
    shown = {
        asked["content"].partition("Argument: ")[2][:2]: answered["content"]
        for asked, answered in (one["messages"][:2], one["messages"][2:4])
    }
    assert shown.pop("C.") == "Answer: False"
    assert shown in ({"A.": "Answer: True"}, {"B.": "Answer: True"})

    server.requests.clear()
    project.write("prompts/terse.txt", "{{ the_topic }}: {{ input }}")
    project.run()
    assert {prompt_of(body)[:8] for body in server.requests} == {"rain: It", "snow: It"}
    assert len(server.requests) == 2 * 5
    assert project.ran()["logic.generate big terse"] == "prompt prompts/terse.txt changed"


def test_an_example_outside_the_limit_is_still_a_test_item(project, server, config):
    config["logic.mine"] |= {"limit": 1, "methods": ["taught"]}
    config["methods.taught"] |= {"examples": "test.csv", "shots": 1}
    assert "the data set has none" in project.run(status=2).err
    assert not server.requests


def test_a_template_may_lay_out_its_examples(project, server, config):
    project.write(
        "prompts/terse.txt", "{% for e in examples %}{{ e.text }}={{ e.answer }};{% endfor %}"
    )
    only(config, like="naive", shots=3, examples="train.csv")
    project.run()
    assert len(server.requests[0]["messages"]) == 2
    assert sorted(prompt_of(server.requests[0]).split(";")) == [
        *("", "A. So A.=True", "B. So B.=True", "C. So D.=False")
    ]


def test_a_pattern_finds_the_answer_and_the_sources_words_are_read(project, server, config):
    only(config, answer_pattern=r"答え[:：]\s*(\S+)")
    config["logic.mine"]["labels"] = {"true": "True", "false": "False", "成立": "True"}
    server.script = lambda body: (
        "答え：False いや、答え：成立 です" if "rains" in prompt_of(body) else "False"
    )
    project.run()
    assert project.rows("select status, predicted from logic_answers order by status") == [
        ("ok", "True"),
        ("unparsed", None),
    ]


def test_a_translating_method_is_judged_by_z3_and_taught_by_gold_formulas(project, server, config):
    header = "premises,conclusion,label,premises-FOL,conclusion-FOL\n"
    project.write("train.csv", header + "Owls fly.,Owls fly.,True,Fly(owl),Fly(owl)\n")
    only(config, like="fol", shots=1, examples="train.csv")
    config["logic.mine"]["methods"] = ["terse+repair"]
    server.script = lambda body: "P\n∴ P" if len(body["messages"]) > 4 else "Hm"
    project.run()
    assert project.rows("select distinct verdict from logic_answers") == [("entailed",)]
    repair = max((body["messages"] for body in server.requests), key=len)
    assert [each["role"][0] for each in repair] == [*"suauau"]
    assert repair[2]["content"] == "Premises:\nFly(owl)\nConclusion:\nFly(owl)"


def test_an_exam_method_takes_its_shots_from_the_training_years(project, server, config):
    project.write("prompts/terse.txt", "{{ format }}\n{{ subject }}: {{ question }}")
    config["methods.terse"] |= {"like": "zero_shot", "shots": 2}
    del config["logic.mine"]
    config["exam.mock"] = {"models": ["big"], "methods": ["terse"], "limit": 1}
    project.run()
    [body] = server.requests
    assert (len(body["messages"]), body["temperature"]) == (6, 0.4)
    assert body["messages"][2]["content"].isdigit()


@pytest.mark.parametrize(
    ("template", "keys", "message"),
    [
        ("{{ label }}", {}, "'label' is undefined. It can use: argument, examples, input"),
        ("Valid?", {}, "every item would get the same prompt"),
        ("{{ argument", {}, "prompts/terse.txt, line 1"),
        ("{{ examples }}", {}, "Give the method `shots`"),
        ("{{ input }}", {"prompt": "absent.txt"}, "There is no prompt file absent.txt"),
        ("{{ input }}", {"like": "zero_shot"}, "is like 'zero_shot', which it cannot be here"),
        ("{{ input }}", {"answer_pattern": "("}, "not a regular expression"),
        ("{{ input }}", {"shots": 9, "examples": "train.csv"}, "only 3 examples can be shown"),
        ("{{ input }}", {"params": {"model": "x"}}, "'model' is set by Proofmill"),
    ],
)
def test_a_wrong_method_is_explained_before_anything_is_sent(
    project, server, config, template, keys, message
):
    project.write("prompts/terse.txt", template)
    only(config, **keys)
    assert message in project.run(status=2).err
    assert not server.requests


def test_a_lean_method_has_its_own_prompt_and_system(project, server):
    built_in = project.call("prompts", "lean_direct").out
    project.write("mine.txt", f"In French. {built_in}")
    project.config = {
        "models.a": endpoint(server),
        "methods.french": {"like": "direct", "prompt": "mine.txt", "system": "Be brief."},
        "lean.samples": {"models": ["a"], "methods": ["french"], "limit": 1},
    }
    project.run()
    openings = [[each["content"][:9] for each in body["messages"]] for body in server.requests]
    assert openings.count(["Be brief.", "In French"]) == 1  # The others describe definitions.
    assert {each[0] for each in openings} == {"Be brief."}
    assert project.rows("select method from informal_proofs") == [("french",)]


def test_a_list_column_is_a_list_and_no_other_label_is_a_variable(project, server, config):
    record = {"premises": ["A.", "B."], "conclusion": "C.", "gold": "true", "label": "valid"}
    project.write("test.csv", json.dumps(record))
    project.write("prompts/terse.txt", "{% for p in premises %}-{{ p }}{% endfor %} {{ premises }}")
    only(config)
    config["logic.mine"]["columns"] = {"label": "gold"}
    project.run()
    assert prompt_of(server.requests[0]).endswith("-A.-B. A.\nB.")
    project.write("prompts/terse.txt", "{{ label }}")
    assert "'label' is undefined" in project.run(status=2).err


def test_an_invalid_twin_has_its_own_conclusion(project, server, config):
    record = {"premise": "Tom is a cat.", "conclusion": "So Tom is a cat."}
    record |= {"split_extended": "a cat.", "split_inversed": "not a cat."}
    project.write("test.csv", json.dumps(record))
    project.write("prompts/terse.txt", "{{ conclusion }}")
    only(config)
    project.run()
    sent = {body["messages"][-1]["content"] for body in server.requests}
    assert sent == {"So Tom is a cat.", "So Tom is not a cat."}


def test_a_methods_settings_hold_for_its_modifiers_requests(project, server, config):
    config["methods.terse"] = {"like": "zero_shot", "system": "S", "params": {"temperature": 0}}
    del config["logic.mine"]
    config["exam.mock"] = {"models": ["big"], "methods": ["terse+verify"], "limit": 1}
    project.run()
    sent = [(body["temperature"], body["messages"][0]["content"]) for body in server.requests]
    assert sent == [(0, "S")] * 2
