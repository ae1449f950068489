import json

import pytest

from tests.support.manual import block_in, config_in
from tests.support.model_server import prompt_of
from tests.support.project import endpoint

pytestmark = pytest.mark.slow

PAGE = "how-to/offline.md"
FORMULAS = "Premises:\nOwl(ada)\nConclusion:\nOwl(ada)"


@pytest.fixture
def project(project):
    project.config["models.a"] = {"model": "scripted"}
    project.config["logic.aac"]["limit"] = 3
    return project


def export(project, *arguments):
    finished = project.call("requests", "export", "in.jsonl", *arguments)
    assert finished.status == 0, finished.err
    lines = (project.root / "in.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines], finished.err


def answer(request, text="True"):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    body = {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}
    response = {"status_code": 200, "body": body}
    return {"custom_id": request["custom_id"], "response": response, "error": None}


def take_in(project, lines, status=0):
    project.write("out.jsonl", "".join(json.dumps(line) + "\n" for line in lines))
    finished = project.call("requests", "import", "out.jsonl")
    assert finished.status == status, finished.err
    return finished


def test_the_manuals_config_goes_round_twice(project):
    project.config = config_in(PAGE)
    first, said = export(project)
    assert (len(first), "another round" in said) == (60, True)
    assert {each["body"]["model"] for each in first} == {"Qwen/Qwen3-8B"}
    least = json.loads(block_in(PAGE, "json"))
    said = take_in(project, [least | {"custom_id": each["custom_id"]} for each in first]).err
    assert "Another round is needed, for 30 requests" in said

    repairs, _ = export(project)
    assert {each["body"]["messages"][1]["content"] for each in repairs} == {"Answer: True"}
    assert "No other round" in take_in(project, [answer(each, FORMULAS) for each in repairs]).err
    project.run()
    assert project.rows("select status, count(*) from llm_calls group by all") == [("ok", 90)]
    left, said = export(project)
    assert (left, "Nothing is left" in said) == ([], True)


@pytest.mark.parametrize("study", ["logic", "exam", "lean"])
def test_the_rounds_hold_just_what_a_live_run_sends(project, server, request, study):
    keys = {
        "logic": {"methods": ["naive+verify+vote"], "limit": 2, "repeats": 2},
        "exam": {"methods": ["multi_agent"], "limit": 2},
        "lean": {"methods": ["stepwise"], "judge": "a"},
    }[study]
    if study == "lean":
        keys["source"] = request.getfixturevalue("reference_data") / "lean/leandojo-excerpt.json"
    del project.config["logic.aac"]
    project.config[f"{study}.x"] = {"models": ["a"], **keys}
    server.script = lambda body: f"1, of {len(prompt_of(body))} letters."
    rounds = []
    while lines := export(project)[0]:
        rounds.append([each["body"] for each in lines])
        take_in(project, [answer(each, server.script(each["body"])) for each in lines])

    project.config["models.a"] = endpoint(server)
    project.run()
    exported = [json.dumps(body, sort_keys=True) for bodies in rounds for body in bodies]
    assert sorted(exported) == sorted(json.dumps(body, sort_keys=True) for body in server.requests)
    assert len(rounds) > 1


def test_a_draw_that_lacks_its_reply_holds_back_no_other(project):
    project.config["logic.aac"] |= {"methods": ["naive+verify+vote"], "limit": 1, "votes": 3}
    draws, _ = export(project)
    assert len({each["custom_id"] for each in draws}) == 3
    take_in(project, [answer(draws[1])])
    assert sorted(len(each["body"]["messages"]) for each in export(project)[0]) == [1, 1, 3]


def test_one_file_may_hold_several_rounds_in_any_order(project):
    project.config["logic.aac"]["methods"] = ["naive+verify"]
    first = [*map(answer, export(project)[0])]
    take_in(project, first)
    second = [*map(answer, export(project)[0])]
    (project.root / "cache").rename(project.root / "lost")
    assert take_in(project, second + first).out == "Read 6 lines: 6 stored.\n"


def test_bad_lines_are_reported_and_cost_no_other(project):
    good, failing, other = export(project)[0]
    expired = {"custom_id": failing["custom_id"], "response": None, "error": {"message": "Late"}}
    assert "failed: out.jsonl, line 1: Late." in take_in(project, [expired], status=1).err

    lines = [answer(good), answer(good, "False"), expired, answer({"custom_id": "x"}), 7]
    finished = take_in(project, [*lines, answer(other)], status=2)
    assert finished.out == "Read 6 lines: 2 stored, 1 repeated, 1 failed, 1 foreign, 1 broken.\n"
    for fate, number in (("repeated", 2), ("failed", 3), ("foreign", 4), ("broken", 5)):
        assert f"{fate}: out.jsonl, line {number}: " in finished.err
    assert export(project)[0] == [failing]


def test_several_models_are_exported_one_at_a_time(project, server):
    project.config["models.hot"] = {"model": "scripted", "params": {"temperature": 1.5}}
    project.config["models.b"] = endpoint(server, "org/other", api_key_env="NOT_SET_HERE")
    project.config["logic.aac"]["models"] = ["a", "hot", "b"]
    lines, said = export(project)
    assert (len(lines), "--model org/other, --model scripted" in said) == (9, True)

    lines, said = export(project, "--model", "a")
    assert ([each["body"]["model"] for each in lines], "warning" in said) == (
        ["scripted"] * 6,
        False,
    )
    assert "for 3 requests to org/other" in take_in(project, map(answer, lines)).err
    assert "Other models lack replies" in export(project, "--model", "a")[1]
    take_in(project, map(answer, export(project, "--model", "org/other")[0]))
    assert server.paths == []
    assert "mean 'hot'" in project.call("requests", "export", "in.jsonl", "--model", "hat").err


def test_only_keeps_both_commands_to_one_experiment(project):
    project.config["logic.other"] = {"models": ["a"], "methods": ["cot"], "source": "gone.csv"}
    lines, _ = export(project, "--only", "aac")
    project.write("out.jsonl", "\n".join(json.dumps(answer(each)) for each in lines))
    assert project.call("requests", "import", "out.jsonl", "--only", "aac").status == 0

    project.config["logic.aac"]["limit"] = 4
    finished = project.call("requests", "export", "in.jsonl")
    assert (finished.status, finished.out) == (2, "Wrote 1 request to in.jsonl.\n")
    assert finished.err.count("gone.csv") == 1


def test_an_export_never_replaces_a_file_of_replies(project):
    take_in(project, map(answer, export(project)[0]))
    before = (project.root / "out.jsonl").read_bytes()
    finished = project.call("requests", "export", "out.jsonl")
    assert (finished.status, "Name a new file" in finished.err) == (2, True)
    assert (project.root / "out.jsonl").read_bytes() == before


def test_a_model_without_an_address_from_its_first_run_to_its_first_address(project, server):
    project.config["models.a"]["price"] = {"input": 2.0, "output": 8.0}
    planned = json.loads(project.call("plan", "--format", "json").out)
    assert (planned["requests"], planned["cost_usd"], planned["offline"]) == (3, 0, ["a"])
    assert project.run(status=1).err.count("proofmill requests export FILE") == 1

    *early, late = export(project)[0]
    take_in(project, map(answer, early))
    assert project.call("cache", "prune", "--replies", "--keep-runs=1", "--yes").status == 0
    project.run(status=1)
    assert project.value("select count(*) from llm_calls where status = 'ok'") == 2

    project.config["models.a"] |= endpoint(server)
    assert 'add same_as = ["offline"]' in project.call("plan").out
    project.config["models.a"]["same_as"] = "offline"
    take_in(project, [answer(late)])
    project.run()
    assert server.paths == []
    assert project.value("select max(cost_usd) from llm_calls") == pytest.approx(280e-6 / 2)


def test_an_edited_prompt_keeps_the_last_tables_until_its_replies_come(project):
    take_in(project, map(answer, export(project)[0]))
    project.run()
    project.write("prompts/naive.txt", "Well? {{ argument }}")
    assert "keeps its last tables. Write the requests" in project.run(status=1).err
    assert project.rows("select distinct status from llm_calls") == [("ok",)]


def test_recorded_replies_need_no_request_and_spoil_no_pruning(project):
    project.write("items.csv", "id,text,label\none,Ada is an owl. So Ada is an owl.,True\n")
    project.write("replies.jsonl", '{"id": "one", "reply": "True"}\n{"id": "two", "reply": "?"}\n')
    project.config["models.old"] = {"replies": "replies.jsonl"}
    project.config["logic.aac"] |= {
        "source": "items.csv",
        "columns": {"id": "id"},
        "models": ["a", "old"],
    }
    finished = project.call("plan")
    assert (finished.status, "1 id that aac lacks" in finished.err) == (0, True)
    assert "logic.check" not in finished.err, "scoring is left to the run"
    [request], _ = export(project)
    take_in(project, [answer(request)])
    project.run()
    assert project.call("cache", "prune", "--replies", "--keep-runs=1", "--yes").status == 0
    assert "Cache: 1 reply" in project.call("cache", "stats").out

    project.config["logic.aac"]["models"] = ["old"]
    project.run()
    assert project.call("cache", "prune", "--replies", "--keep-runs=1", "--yes").status == 0
    assert "Cache: 0 replies" in project.call("cache", "stats").out


def test_a_budget_needs_no_price_for_a_model_without_an_address(project):
    said = project.run("--budget", "1", status=1).err
    assert "has no price" not in said and "requests export" in said
