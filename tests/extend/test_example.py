"""examples/plugin: all that a study on the four nouns gets without code of its own."""

import shutil
import tomllib
from pathlib import Path

import pytest

from tests.support.model_server import prompt_of
from tests.support.plugins import install, stale
from tests.support.project import Project, endpoint

PLUGIN = Path(__file__).parents[2] / "examples" / "plugin"
FROM_A_FILE = """
from pathlib import Path
from proofmill.extend import Method

WORDS = Path(__file__).with_name("words.txt")

async def answer(item, ask):
    assert item.target is None
    return await ask(WORDS.read_text() + item.input)

METHOD = Method(answer, reader="fol", files=[WORDS])
"""


@pytest.fixture
def site(tmp_path, monkeypatch):
    site = tmp_path / "site"
    shutil.copytree(PLUGIN / "sums", site / "sums")
    (site / "from_file.py").write_text(FROM_A_FILE)
    (site / "words.txt").write_text("Translate: ")
    points = tomllib.loads((PLUGIN / "pyproject.toml").read_text())["project"]["entry-points"]
    points["proofmill.methods.logic"]["any_name"] = "from_file:METHOD"
    install(site, points)
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=":")
    return site


def test_the_study_is_25_lines_and_imports_only_the_public_module():
    assert len((PLUGIN / "sums/__init__.py").read_text().splitlines()) <= 25
    lines = [line for path in PLUGIN.rglob("*.py") for line in path.read_text().splitlines()]
    imported = {line.split()[1] for line in lines if line.startswith(("from ", "import "))}
    assert imported == {"proofmill.extend"}


@pytest.mark.slow
def test_the_study_gets_accuracy_modifiers_compare_and_a_report(
    site, tmp_path, server, prefect_api
):
    def script(body):
        words = body["messages"][0]["content"].replace("?", "").split()
        total = int(words[2]) + int(words[4])
        if body["model"] == "other":
            return str(total + 1)
        return str(total) if len(body["messages"]) > 1 else f"It is {total}."

    server.script = script
    methods = ["direct", "direct+repair", "direct+verify", "direct+vote+repair"]
    sums = {"models": ["a", "b"], "methods": methods, "limit": 8, "repeats": 2, "votes": 3}
    config = {"models.a": endpoint(server), "models.b": endpoint(server, "other"), "sums.x": sums}
    project = Project(tmp_path / "workspace", config)

    finished = project.spawn("run")

    assert finished.status == 0, finished.err
    assert "sum_accuracy: overall accuracy with its 95% interval" in finished.out
    assert "x/a/direct: 16 of 16 replies cannot be read" in finished.err
    assert project.rows("""
        select method, n, overall_accuracy, success_rate, round(ci_low, 2) from sum_accuracy
        where model = 'a' order by method
    """) == [
        ("direct", 16, 0, 0, 0),
        ("direct+repair", 16, 1, 1, 0.68),  # Wilson's bound for 8 items: repeats add nothing.
        ("direct+verify", 16, 1, 1, 0.68),
        ("direct+vote+repair", 16, 1, 1, 0.68),
    ]
    assert project.rows("""
        select distinct model, verification from sum_answers where verification is not null
        order by all
    """) == [("a", "mended"), ("b", "kept")]
    assert "correct" in project.spawn("compare", "a", "b").out
    assert project.spawn("report", "--output", tmp_path / "r.html").status == 0
    page = (tmp_path / "r.html").read_text()
    assert "Accuracy by model and method" in page and "a · direct+vote+repair" in page


@pytest.mark.slow
def test_an_added_method_declares_its_reader_and_files_and_takes_modifiers(
    site, tmp_path, server, prefect_api
):
    def script(body):
        first = body["messages"][0]["content"]
        if first.startswith("Translate"):
            return "P\n∴ P" if "could not be read" in prompt_of(body) else "Hm"
        return "True"

    server.script = script
    methods = ["any_name+repair", "second_look+vote"]
    logic = {"models": ["a"], "methods": methods, "limit": 2, "votes": 2}
    project = Project(tmp_path / "workspace", {"models.a": endpoint(server), "logic.x": logic})

    finished = project.spawn("run")

    assert finished.status == 0, finished.err
    assert len(server.requests) == 2 * 2 + 2 * 2 * 2
    assert project.rows(
        "select distinct method, verdict, detail from logic_answers order by 1"
    ) == [
        ("any_name+repair", "entailed", None),
        ("second_look+vote", None, "Votes of 2 draws: True 2."),
    ]
    assert project.value("select count(*) from logic_translations") == 2
    (site / "words.txt").write_text("Translate this: ")
    asking = {key: each for key, each in stale(project).items() if "generate" in key[0]}
    assert [(key[1], each["reason"]) for key, each in asking.items()] == [
        ("any_name+repair", f"file {site}/words.txt changed")
    ]
    logic["methods"] = ["second_look+schema"]
    assert "second_look does not take '+schema'" in project.spawn("plan").err
