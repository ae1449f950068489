import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

from tests.support.manual import DOCS
from tests.support.model_server import prompt_of
from tests.support.plugins import install

# The page gives `dataset` for the reader to use in a study like this one.
WITH_A_TABLE = """
from proofmill.extend import Evaluation, EvaluationSettings
from sums import METHODS
from sums.tables import dataset

class Settings(EvaluationSettings):
    column_names = ("sum", "total")

STUDY = Evaluation("listed", dataset, METHODS, settings=Settings).study()
"""
CONFIG = """
[logic.added]
models = ["big"]
methods = ["second_look"]
limit = 2

[listed.mine]
source = "mine.csv"
columns = { sum = "question" }
models = ["big"]
methods = ["direct"]
"""


def answer(body):
    words = prompt_of(body).replace("?", "").split()
    return str(int(words[2]) + int(words[4])) if words[:2] == ["What", "is"] else "True"


def set_up(page):
    def pip(command, editable, folder):
        project = tomllib.loads(Path(folder, "pyproject.toml").read_text())["project"]
        project["entry-points"]["proofmill.studies"]["listed"] = "listed:STUDY"
        install(Path(folder), project["entry-points"])
        paths = [Path(folder).resolve(), DOCS.parent]
        page.monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, paths)))

    def proofmill(*arguments):
        """Plugins are found once in a process, so each command needs a new one."""
        script = "from tests.support.in_process import run_command; run_command()"
        command = [sys.executable, "-c", script, *arguments]
        page.printed[arguments[0]] = subprocess.check_output(command, text=True)

    page.programs |= {"pip": pip, "proofmill": proofmill}
    page.server.script = answer
    page.add_models("big")
    page.configure(CONFIG)
    page.write("plugin/listed.py", WITH_A_TABLE)
    page.write("mine.csv", "question,total\n1 + 2,3\n")


def check(page):
    assert page.printed["greet"] == "Hello, Ada.\n"
    query = (
        "select overall_accuracy from (from sum_accuracy union all by name from listed_accuracy)"
    )
    assert json.loads(page.sql(query)) == [{"overall_accuracy": 1}] * 3
    assert "second_look" in page.printed["run"]
