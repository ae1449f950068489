"""The plugin that came with the first release, unchanged, and plugins that are broken."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest

from tests.support.model_server import prompt_of
from tests.support.plugins import install, stale
from tests.support.project import Project, endpoint

PLUGIN = Path(__file__).with_name("released_plugin")
MORE_METHODS = """
import json

async def jsonfol_fixed(text, ask):
    atom = {"predicate": "P", "args": [{"const": "a"}]}
    return json.dumps({"premises": [atom], "conclusion": atom})

async def mute(text, ask):
    return "No idea."

async def terse(text, ask):
    return await ask("Digits only: " + text)

def plain(text, ask):
    return "True"
"""
SCORED = """
from dataclasses import replace
from proofmill.extend import Headline, Measure

STUDY = replace(
    STUDY,
    headlines=[Headline("Sums that were right", "from sum_accuracy")],
    measures=[Measure("right_sum", "select *, item_id cluster, correct score from sum_answers")],
)
"""


@pytest.fixture
def site(tmp_path, monkeypatch):
    site = tmp_path / "site"
    shutil.copytree(PLUGIN / "sums", site / "sums")
    (site / "more.py").write_text(MORE_METHODS)
    points = tomllib.loads((PLUGIN / "pyproject.toml").read_text())["project"]["entry-points"]
    points["proofmill.methods.logic"] |= {"jsonfol_fixed": "more:jsonfol_fixed"}
    points["proofmill.methods.exam"] = {"terse": "more:terse", "mute": "more:mute"}
    install(site, points)
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=":")
    return site


@pytest.mark.slow
def test_a_study_may_have_headlines_and_measures(site, tmp_path, server, prefect_api):
    with (site / "sums/__init__.py").open("a") as source:
        source.write(SCORED)
    config = {
        "models.a": endpoint(server),
        "models.b": endpoint(server, "other"),
        "sums.small": {"models": ["a", "b"], "methods": ["direct"], "limit": 4},
    }
    project = Project(tmp_path / "workspace", config)
    assert "Sums that were right" in project.spawn("run").out
    assert "right_sum" in project.spawn("compare", "a", "b").out


@pytest.mark.slow
def test_a_study_and_methods_from_outside_are_planned_cached_and_queried(
    site, tmp_path, server, prefect_api
):
    def script(body):
        words = prompt_of(body).replace("?", "").split()
        if words[0] == "What":
            return str(int(words[2]) + int(words[4]) * (words[4] != "3"))
        return "1" if words[0] == "Digits" else "True"

    server.script = script
    config = {
        "models.a": endpoint(server),
        "sums.small": {"models": ["a"], "methods": ["direct"], "limit": 4},
        "logic.aac": {"models": ["a"], "methods": ["second_look", "jsonfol_fixed"], "limit": 2},
        "exam.mock": {"models": ["a"], "methods": ["terse", "mute"], "limit": 2},
    }
    project = Project(tmp_path / "workspace", config)
    assert stale(project)["sums.generate", "direct"]["requests"] == 4

    finished = project.spawn("run")
    assert finished.status == 0, finished.err
    assert len(server.requests) == 4 + 2 * 2 + 2
    assert "mock/a/mute: 2 of 2 replies cannot be read" in finished.err
    assert "One of them: No idea." in finished.err
    assert project.rows("select model, accuracy from sum_accuracy") == [("a", 0.75)]
    assert project.rows(
        "select distinct method, verdict, predicted from logic_answers order by 1"
    ) == [
        ("jsonfol_fixed", "entailed", "True"),
        ("second_look", None, "True"),
    ]
    assert project.value("select count(*) from exam_answers where method = 'terse'") == 2

    def append(line):
        for name in ("methods.py", "__init__.py"):
            with (site / "sums" / name).open("a") as source:
                source.write(line)

    append('# A comment.\n"""A docstring."""\n')
    assert not stale(project)
    append("EDITED = True\n")
    asking = {key: each for key, each in stale(project).items() if "generate" in key[0]}
    assert set(asking) == {("logic.generate", "second_look"), ("sums.generate", "direct")}
    assert (
        asking["logic.generate", "second_look"]["reason"]
        == "code sums.methods changed, code sums changed"
    )
    assert [(each["requests"], each["cache_hits"]) for each in asking.values()] == [(0, 4)] * 2

    (site / "sums" / "__init__.py").write_text("import absent_library\n")
    project.config["logic.aac"]["methods"] = ["jsonfol_fixed"]
    finished = project.spawn("run", "--only", "small", "--only", "mock")
    assert finished.status == 2
    assert finished.err.count("No module named 'absent_library'") == 1
    assert "subject_points" in finished.out
    assert project.value("select count(*) from sum_answers") == 4


def test_each_broken_plugin_gets_one_message_and_stops_nothing_else(site, tmp_path, server):
    study = "from dataclasses import replace\nfrom sums import *\n"
    study += "CLASH = replace(STUDY, tables=[replace(ANSWERS, name='llm_calls')])\n"
    study += "RAISES = replace(STUDY, tables=[], marts=None, stages=lambda _: 1 / 0)\n"
    study += "LOST = replace(RAISES, stages=lambda b: [Stage(b.id('x'), 'absent:f', [])])\n"
    (site / "odd.py").write_text(study)
    (site / "unfinished.py").write_text("def (")
    faults = {
        "odd:CLASH": "the name of its table 'llm_calls' is taken",
        "odd:RAISES": "could not declare its stages: ZeroDivisionError",
        "odd:LOST": "no source file holds absent:f",
        "odd:ID": "it is not a proofmill.extend.Study",
        "unfinished:STUDY": "SyntaxError",
    }
    studies = {f"s{number}": value for number, value in enumerate(faults)}
    install(
        site,
        {
            "proofmill.studies": {**studies, "logic": "odd:ID"},
            "proofmill.methods.logic": {"plain": "more:plain"},
        },
    )
    config = {f"{name}.{name}": {"models": ["a"], "methods": ["direct"]} for name in studies}
    config["models.a"] = endpoint(server)
    config["logic.broken"] = {"models": ["a"], "methods": ["plain"]}
    config["logic.sound"] = {"models": ["a"], "methods": ["naive"], "limit": 2}

    finished = Project(tmp_path / "workspace", config).spawn("plan", "--format", "json")

    plan = json.loads(finished.out)
    assert (finished.status, plan["requests"]) == (2, 2)
    expected = [*faults.values(), "nor `async def name(text, ask)`"]
    assert [sum(text in error for error in plan["errors"]) for text in expected] == [1] * 6
    assert len(plan["errors"]) == 6
