"""Everything about fine-tuning that needs no training library."""

import json
import re
import shutil
import sys
import tomllib
from pathlib import Path

import pytest

from proofmill.studies.logic.fol.jsonfol import Argument
from tests.support.project import Project, endpoint

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def tuning(tmp_path):
    """Its base is a folder that looks like a model, so nothing is downloaded."""
    project = Project(tmp_path)
    project.write("base/config.json", "{}")
    project.write("base/model.safetensors", "weights")
    project.config = {
        "models.tiny": {"local": "base"},
        "finetune.tuned": {"base": "tiny", "experiment": "aac"},
        "logic.aac": {"models": ["tuned"], "methods": ["jsonfol"], "limit": 4},
    }
    return project


def exported(project):
    finished = project.call("finetune", "tuned", "--export", "set.jsonl")
    assert finished.status == 0, finished.err
    lines = (project.root / "set.jsonl").read_text().splitlines()
    return [[message["content"] for message in json.loads(line)["messages"]] for line in lines]


def plan(project):
    finished = project.call("plan", "--format", "json")
    assert finished.status == 0, finished.err
    return json.loads(finished.out)


@pytest.fixture
def nine_rows(tuning, reference_data):
    tables = tomllib.loads((EXAMPLES / "exam-paper.toml").read_text())
    base = tuning.config["models.tiny"]
    tuning.config = {
        f"{kind}.{name}": keys for kind in tables for name, keys in tables[kind].items()
    }
    tuning.config["models.base"] = base
    shutil.copytree(reference_data / "exam" / "2024", tuning.root / "exams" / "2024")
    past = (reference_data / "exam" / "questions-2019-2023.jsonl").read_bytes()
    tuning.write("exams/past.jsonl", past)
    return tuning


def test_the_logic_set_pairs_every_scheme_with_its_gold(tuning):
    tuning.config["logic.aac"]["train_per_scheme"] = 2
    examples = exported(tuning)
    assert len({prompt for prompt, _ in examples}) == 142
    assert all(Argument.model_validate_json(answer).premises for _, answer in examples)
    assert not (tuning.root / "warehouse" / "runs").exists()


def test_built_in_vocabulary_shares_no_name_or_relation_with_the_test(tuning, reference_data):
    config = reference_data / "aac" / "conf_syllogistic_corpus-02.json"
    tuning.config["logic.aac"] |= {
        "source": reference_data / "aac" / "aac-test-domains.jsonl",
        "train_source": config,
        "train_vocabulary": "built-in",
        "train_per_scheme": 12,
    }
    text = " ".join(prompt for prompt, _ in exported(tuning))
    for domain in json.loads(config.read_text())["domains"]:
        relations = [each.removesuffix("${name}") for each in domain["relations"]]
        for words in (*domain["subjects"], *domain["objects"], *relations, *domain["intros"]):
            assert f" {words}" not in text


@pytest.mark.parametrize("with_config", [False, True])
def test_the_wide_vocabulary_seldom_repeats_a_relation(tuning, request, with_config):
    tuning.config["logic.aac"] |= {"train_vocabulary": "wide", "train_per_scheme": 4}
    if with_config:
        aac = request.getfixturevalue("reference_data") / "aac"
        tuning.config["logic.aac"]["train_source"] = aac / "conf_syllogistic_corpus-02.json"
    answers = " ".join(answer for _, answer in exported(tuning))
    assert len(set(re.findall(r'"predicate":"([a-z -]+) [A-Z]', answers))) > 400


def test_a_training_argument_in_the_test_set_is_an_error(tuning):
    tuning.config["logic.aac"]["train_per_scheme"] = 1
    argument = exported(tuning)[0][0].splitlines()[1]
    tuning.write("mine.jsonl", json.dumps({"text": argument, "label": True}))
    tuning.config["logic.aac"]["source"] = "mine.jsonl"
    finished = tuning.call("finetune", "tuned", "--export", "other.jsonl")
    assert (finished.status, "holds 1 training argument" in finished.err) == (2, True)
    assert not (tuning.root / "other.jsonl").exists()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"base": "tony"}, "finetune.tuned.base: 'tony' is not a local model. Did you mean 'tiny'"),
        ({"experiment": "aad"}, "finetune.tuned.experiment: unknown experiment 'aad'"),
        ({"format": "decomposed"}, "finetune.tuned.format: unknown format 'decomposed'"),
        ({"epoch": 2}, "Did you mean 'epochs'"),
        ({"params": {"stream": True}}, "finetune.tuned.params: 'stream' is set by Proofmill"),
    ],
)
def test_a_bad_entry_is_named(tuning, keys, message):
    tuning.config["finetune.tuned"] |= keys
    finished = tuning.call("plan")
    assert finished.status == 2
    assert message in finished.err


def test_without_the_extra_the_message_gives_the_command(tuning, prefect_api, monkeypatch):
    monkeypatch.setitem(sys.modules, "peft", None)
    tuning.config["logic.aac"]["train_per_scheme"] = 1
    assert "pip install '.[train]'" in tuning.run(status=2).err


def test_the_export_for_2024_holds_exactly_the_earlier_questions(nine_rows):
    nine_rows.config["finetune.tuned"] = nine_rows.config["finetune.whole"]
    lines = (nine_rows.root / "exams/past.jsonl").read_text().splitlines()
    past = [json.loads(line)["question"].strip() for line in lines]
    prompts = [prompt for prompt, _ in exported(nine_rows)]
    assert len(prompts) == len(past) == 383
    assert all(any(question in prompt for prompt in prompts) for question in past)


def test_the_papers_nine_rows_plan_with_finetunes_and_run_on_endpoints(
    nine_rows, server, prefect_api
):
    for name, keys in nine_rows.config.items():
        if name.startswith("exam."):
            keys |= {"limit": 5, "repeats": 1}
    stages = plan(nine_rows)["stages"]
    tuned = {name.partition(".")[2] for name in nine_rows.config if name.startswith("finetune.")}
    trained = [each for each in stages if each["stage"] == "finetune.train"]
    assert ({each["model"] for each in trained}, len(tuned)) == (tuned, 6)
    assert not any(each["reused"] for each in trained)
    planned = {
        (each["experiment"], each["model"], each["method"]): each["requests"]
        for each in stages
        if each["stage"] == "exam.generate"
    }
    assert len(planned) == 9
    assert {planned[cell] for cell in planned if cell[2] != "multi_agent"} == {5}

    server.script = lambda body: "1"
    for name in tuned:
        del nine_rows.config[f"finetune.{name}"]
    nine_rows.config |= {f"models.{name}": endpoint(server, name) for name in (*tuned, "base")}
    nine_rows.run()
    assert set(nine_rows.rows("select experiment, model, method from exam_results")) == set(planned)
    assert {body["model"] for body in server.requests} == {*tuned, "base"}
