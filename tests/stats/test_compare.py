import csv
import json
import urllib.request

import pytest

from tests.support.model_server import failure, prompt_of
from tests.support.project import endpoint

pytestmark = pytest.mark.slow


def compared(project, *arguments, status=0):
    finished = project.call("compare", *arguments, "--format", "json")
    assert finished.status == status, finished.err
    return json.loads(finished.out)


def refusal(project, *arguments):
    finished = project.call("compare", *arguments)
    assert finished.status == 2, finished.err
    return finished.err


def state_in_prefect(api_url, run_id):
    query = json.dumps({"flow_runs": {"name": {"any_": [run_id]}}}).encode()
    headers = {"Content-Type": "application/json"}
    request = urllib.request.Request(f"{api_url}/flow_runs/filter", query, headers)
    with urllib.request.urlopen(request) as response:
        [run] = json.load(response)
    return run["state"]


def test_the_gate_finds_a_drop_that_is_spread_over_two_nights(project, server, prefect_api):
    rows = [{"text": f"Argument <{n}>.", "label": True} for n in range(30)]
    project.write("own.jsonl", "\n".join(map(json.dumps, rows)))
    project.config["logic.aac"] = {"source": "own.jsonl", "models": ["a"], "methods": ["naive"]}
    assert "proofmill run" in refusal(project)
    project.run("--gate")
    assert compared(project, "--gate") == []
    assert "no previous run" in refusal(project, "previous", "latest")

    def wrong_on_ten(body, answered):
        number = int(prompt_of(body).partition("Argument <")[2].partition(">")[0])
        return str(number % 3 > 0) if number < answered else failure(400)

    project.config["models.a"]["model"] = "worse"
    server.script = lambda body: wrong_on_ten(body, answered=15)
    assert "regression" not in project.run("--gate", status=1).err
    [half] = compared(project)
    assert (half["n"], half["left_out"], half["verdict"]) == (15, 15, "unclear")
    assert "15 items left out" in project.call("compare").err
    assert "the gate compares" in project.call("cache", "prune", "--keep-runs=1", "--yes").err

    server.script = lambda body: wrong_on_ten(body, answered=30)
    assert "regression: aac/a/naive: correct is 0.667" in project.run("--gate", status=1).err
    first, _, third = (row[0] for row in project.rows("select run_id from runs"))
    state = state_in_prefect(prefect_api, third)  # A schedule concludes its runs by the same code.
    assert state["type"] == "FAILED"
    assert "1 significant regression" in state["message"]

    unchanged = project.spawn("run", "--gate", env={"PYTHONPROFILEIMPORTTIME": 1})
    assert unchanged.status == 0
    assert "proofmill.stats" in unchanged.err and "scipy" not in unchanged.err

    [drop] = compared(project, "--gate", status=1)
    assert (drop["a"], drop["n"], drop["verdict"]) == (first, 30, "worse")
    wrong = project.rows("select sample_id from logic_answers where not correct order by all")
    assert [(flip["item_id"],) for flip in drop["flips"]] == wrong
    assert wrong[0][0] in project.call("compare").out
    assert compared(project, third, first[:-1], "--gate")[0]["verdict"] == "better"
    assert compared(project, "previous", "latest")[0]["n"] == 15
    assert "Give more of the id" in refusal(project, "2", "latest")


def test_the_config_turns_the_gate_on_and_the_flag_off(project, server):
    rows = [{"text": f"Argument {n}.", "label": True} for n in range(8)]
    project.write("own.jsonl", "\n".join(map(json.dumps, rows)))
    project.config["logic.aac"] = {"source": "own.jsonl", "models": ["a"], "methods": ["naive"]}
    server.script = lambda body: str(body["model"] == "scripted")
    save, config = project.save, project.root / "proofmill.toml"
    project.save = lambda: (save(), config.write_text("gate = true\n" + config.read_text()))

    def night(model, *flags):
        project.config["models.a"]["model"] = model
        return project.call("run", *flags).status

    nights = [("scripted",), ("worse",), ("scripted",), ("worse", "--no-gate")]
    assert [night(*each) for each in nights] == [0, 1, 0, 0]


def test_models_and_methods_are_compared_in_every_study(project, server):
    step = {"tactic": "simp", "state_before": "⊢ 1 = 1", "state_after": "no goals"}
    theorems = [{"full_name": n, "file_path": "A.lean", "traced_tactics": [step] * 2} for n in "tu"]
    project.write("trace.json", json.dumps(theorems))
    project.write("points.jsonl", json.dumps({"theorem": "t", "points": ["It is clear."]}))
    both = {"models": ["a", "b"]}
    project.config |= {
        "models.b": endpoint(server, "other"),
        "models.j": endpoint(server, "judge"),
        "logic.aac": {**both, "methods": ["naive", "cot"], "limit": 6, "repeats": 2},
        "exam.mock": {**both, "methods": ["zero_shot"], "limit": 3},
        "lean.book": {**both, "source": "trace.json", "key_points": "points.jsonl", "judge": "j"},
    }

    def script(body):
        if body["model"] == "judge":
            return "Verdict: met" if "It is clear." in prompt_of(body) else "Verdict: correct"
        return str(body["model"] == "scripted")

    server.script = script
    project.run()
    found = compared(project, "a", "b")
    assert [(row["experiment"], row["measure"], row["n"], row["clusters"]) for row in found] == [
        ("aac", "correct", 6, 3),
        ("aac", "correct", 6, 3),
        ("book", "key_points:judge", 1, 1),
        ("book", "step_correct:judge", 4, 2),
        ("book", "step_explained", 4, 2),
        ("book", "step_unflagged", 4, 2),
        ("mock", "correct", 3, 3),
        ("mock", "points_share", 3, 3),
    ]
    assert (found[0]["difference"], len(found[0]["flips"])) == (0, 6)
    assert [row["mean_b"] for row in found if "judge" in row["measure"]] == [1, 1]
    assert len(compared(project, "a", "b", "--only", "exam")) == 2

    sheet = project.call("compare", "naive", "cot", "--format", "csv").out.splitlines()
    assert [(row["model"], row["verdict"]) for row in csv.DictReader(sheet)] == [
        ("a", "same"),
        ("b", "same"),
    ]
    assert "Did you mean 'naive'" in refusal(project, "nave", "cot")
    assert "'a' is a model and 'cot' is a method" in refusal(project, "a", "cot")
    assert "No experiment has both" in refusal(project, "naive", "zero_shot")
    assert "Give two" in refusal(project, "a")
    assert "Did you mean 'exam'" in refusal(project, "--only", "exams")
