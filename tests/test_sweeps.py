"""Sweeps from end to end, beginning with the manual's example."""

import asyncio
import csv
import re
from itertools import product

import pytest

from proofmill.report import figures
from proofmill.report.opening.overview import what_it_cost
from proofmill.warehouse.query import Snapshot
from proofmill.warehouse.store import Store
from tests.stats.test_compare import compared, refusal
from tests.support.manual import block_in, config_in
from tests.support.model_server import ModelServer, prompt_of
from tests.support.project import Project, endpoint

pytestmark = pytest.mark.slow

PAGE = "how-to/sweeps.md"
MODELS = [f"big@temperature={each}" for each in (1.0, 0.5, 0.0)]
METHODS = ["terse", "careful", "sceptical"]
CELLS = list(product(["en", "ja"], MODELS, METHODS))
ITEMS = 24


def arguments():
    rows = ["number,english,japanese,valid,form"]
    for n in range(ITEMS):
        english = f"Every box in room {n} is red. This box is in that room. So this box is red."
        japanese = f"部屋{n}の箱はみな赤い。この箱はその部屋にある。だからこの箱は赤い。"
        rows.append(f"q{n},{english},{japanese},True,{'ponens' if n < 12 else 'barbara'}")
    return "\n".join(rows)


def script(body):
    """Always wrong when hot, and in Japanese wrong on one form as well."""
    room, number = re.search(r"(room |部屋)(\d+)", prompt_of(body)).groups()
    return f"Answer: {body['temperature'] < 1 and (room == 'room ' or int(number) >= 12)}"


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    with ModelServer(script) as server:
        project = Project(tmp_path_factory.mktemp("swept"), config_in(PAGE))
        project.config["models.big"]["base_url"] = server.url
        project.config["logic.en"] |= {"methods": METHODS, "by": "form"}
        project.config["logic.ja"] |= {"methods": METHODS}
        project.write("arguments.csv", arguments())
        for method in METHODS:
            project.config[f"methods.{method}"] = {"like": "cot", "prompt": f"{method}.txt"}
            project.write(f"{method}.txt", f"Be {method}.\n{{{{ argument }}}}")
        project.printed, project.requests = project.run().out, server.requests
        yield project


def test_each_cell_is_asked_once(swept):
    sent = {(body["temperature"], prompt_of(body)) for body in swept.requests}
    assert len(sent) == len(swept.requests) == len(CELLS) * ITEMS
    assert swept.rows(block_in(PAGE, "sql")) == [
        *(("en", 0, 1), ("en", 0.5, 1), ("en", 1, 0)),
        *(("ja", 0, 0.5), ("ja", 0.5, 0.5), ("ja", 1, 0)),
    ]


def test_marts_and_the_terminal_keep_the_order_of_the_config(swept):
    for mart in ("logic_accuracy", "llm_usage"):
        assert swept.rows(f"select experiment, model, method from {mart}") == CELLS
    assert swept.rows("select model, method, value from accuracy_by") == list(
        product(MODELS, METHODS, ["barbara", "ponens"])
    )
    printed = re.findall(r"^(en|ja) +(big\S+) +(\w+)", swept.printed, re.MULTILINE)
    assert printed[: len(CELLS)] == CELLS


def test_the_report_keeps_the_order_of_the_config(swept):
    snapshot = Snapshot(Store(swept.root / "warehouse"))
    (_, section), _ = figures.sections(snapshot)
    rows = [row[0].text for row in section.parts[0].numbers.rows]
    assert rows == [f"{model} · {method}" for model, method in product(MODELS, METHODS)]
    cells = dict.fromkeys(item.key[:2] for item in section.items(None))
    assert list(cells) == list(product(MODELS, METHODS))
    [costs] = what_it_cost(snapshot, snapshot.manifest).listings
    assert [row[0].text for row in costs.rows] == MODELS


def test_a_swept_name_ranks_its_combinations(swept):
    hot, warm, cold = MODELS
    found = compared(swept, "big", "--only", "en")
    assert [(row["method"], row["rank"], row["name"], row["tied_with"]) for row in found] == [
        (method, *standing)
        for method in METHODS
        for standing in ((1, warm, [cold]), (1, cold, [warm]), (3, hot, []))
    ]
    assert [(each["value"], each["rank"], each["n"]) for each in found[2]["breakdown"]] == [
        ("barbara", 3, 12),
        ("ponens", 3, 12),
    ]
    printed = " ".join(swept.call("compare", "big").out.split())
    assert f"en/terse correct 1 {warm} 24 1.000 {cold}" in printed
    assert f"en/terse correct form ponens 3 {hot} 12 0.000" in printed
    assert compared(swept, cold, hot, "--gate", status=1)[0]["verdict"] == "worse"
    assert "a ranking has no baseline" in refusal(swept, "big", "--gate")


def test_any_number_of_methods_is_ranked(swept):
    sheet = swept.call("compare", *METHODS, "--format", "csv").out.splitlines()
    rows = list(csv.DictReader(sheet))
    assert [(row["experiment"], row["model"], row["name"]) for row in rows] == CELLS
    assert {row["rank"] for row in rows} == {"1"}
    assert "Runs cannot be ranked" in refusal(swept, "latest", "latest", "latest")
    assert "'en' is an experiment" in refusal(swept, "terse", "careful", "en")


def test_two_languages_are_compared_item_by_item(swept):
    found = compared(swept, "en", "ja")
    assert [(row["model"], row["method"]) for row in found] == list(product(MODELS, METHODS))
    assert [row["verdict"] for row in found] == ["same"] * 3 + ["worse"] * 6
    last = found[-1]
    assert (last["experiment"], last["a"], last["n"], last["difference"]) == (None, "en", 24, -0.5)
    assert [(each["value"], each["difference"], each["verdict"]) for each in last["breakdown"]] == [
        ("barbara", 0, "same"),
        ("ponens", -1, "worse"),
    ]
    assert last["flips"][0]["item"].startswith("部屋0の箱")
    printed = " ".join(swept.call("compare", "ja", "en").out.split())
    assert "form ponens 12 0.000 1.000" in printed
    assert "q0 0.000 1.000 Every box in room 0 is red. This box is in that room. So th…" in printed


def own_table(project, name="aac", **keys):
    project.write("arguments.csv", arguments())
    columns = {"id": "number", "text": "english", "label": "valid"}
    table = {"source": "arguments.csv", "columns": columns, "models": ["a"], "methods": ["naive"]}
    project.config[f"logic.{name}"] = table | keys


def test_experiments_that_cannot_be_paired_are_refused(project):
    own_table(project, "own", limit=2)
    own_table(project, "other", limit=2, methods=["cot"])
    project.run()
    assert "'aac' and 'own' share no item id" in refusal(project, "aac", "own")
    assert "No model and method has scores in both" in refusal(project, "own", "other")


def test_an_exam_question_is_printed_with_its_first_words(project, server):
    del project.config["logic.aac"]
    project.config["models.b"] = endpoint(server, "other")
    project.config["exam.mock"] = {"models": ["a", "b"], "methods": ["zero_shot"], "limit": 2}
    project.run()
    questions = project.rows("select text, answer from exam_questions")
    project.config["models.b"]["model"] = "knowing"
    server.script = lambda body: next((a for q, a in questions if q in prompt_of(body)), "?")
    project.run()
    flips = compared(project, "a", "b")[0]["flips"]
    openings = [text.split()[0][:10] for text, _ in questions]
    assert flips and all(each["item"].startswith(tuple(openings)) for each in flips)


def test_a_drop_in_one_group_is_shown_and_does_not_close_the_gate(project, server):
    def first_half_only(body):
        is_first = int(re.search(r"room (\d+)", prompt_of(body))[1]) < 12
        return str(is_first == (body["model"] == "scripted"))

    server.script = first_half_only
    own_table(project, by="form")
    project.run()
    project.config["models.a"]["model"] = "other"
    project.run("--gate")
    [found] = compared(project, "--gate")
    assert found["verdict"] == "unclear"
    assert [each["verdict"] for each in found["breakdown"]] == ["better", "worse"]
    header = project.call("compare", "--format", "csv").out.splitlines()[0]
    assert header == (
        "experiment,model,method,measure,a,b,n,left_out,clusters,mean_a,mean_b,difference,"
        "ci_low,ci_high,p,p_holm,verdict,test"
    )


def test_swept_values_are_columns_and_history_outlives_a_change(project, server):
    project.config["models.b"] = endpoint(server, params={"reasoning_effort": "none"})
    project.run()
    sweep = {"reasoning_effort": ["low"], "temperature": [0.5], "seed": [7], "stop": [["。"]]}
    project.config["models.a"]["sweep"] = sweep | {"think": [True]}
    project.run()
    assert project.rows("select reasoning_effort, temperature, seed, stop, think from models") == [
        ("low", 0.5, 7, '["。"]', True),
        ("none", None, None, None, None),
    ]
    assert "models.a has no price" in project.run("--budget", "1", status=2).err

    project.config["models.a"]["sweep"] = {"temperature": [1, 0]}
    project.run()
    past = "select temperature from history.models where model ^@ 'a' order by run_id, model"
    assert project.rows(past) == [(None,), (0.5,), (0,), (1,)]


def test_a_new_value_or_order_sends_only_what_is_new(project, server):
    project.config["models.a"]["sweep"] = {"seed": [1, 2]}
    project.run()
    project.config["models.a"]["sweep"] = {"seed": [2, 1]}
    project.run()
    assert project.rows("select model from logic_accuracy") == [("a@seed=2",), ("a@seed=1",)]
    project.config["models.a"]["sweep"] = {"seed": [2, 3, 1]}
    project.run()
    assert [body["seed"] for body in server.requests[12:]] == [3] * 6


def test_combinations_share_their_models_concurrency(project, server):
    async def slowly(body):
        await asyncio.sleep(0.05)
        return "True"

    server.script = slowly
    project.config["models.a"] |= {"sweep": {"seed": [1, 2, 3]}, "concurrency": 2}
    project.run()
    assert (len(server.requests), server.peak_in_flight) == (18, 2)
