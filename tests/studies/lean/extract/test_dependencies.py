"""The tables of a Lake project, against what a second Lean program reads from its build."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.project import Project, endpoint

pytestmark = pytest.mark.slow

WRITTEN = {
    "Goods": "Size Item Size.price Size.weight total price_pos demand promised on_demand",
    "Till": "helper empty_till never_free heavy sells",
    "Books": "helper distinct audited one_item idle unfinished",
}
LABELS = {f"Shop.{file} {name}" for file, names in WRITTEN.items() for name in names.split()}
DECLARED = """
    select file, theorem, rests_on_sorry, axioms from lean_theorems
    union all select file, name, rests_on_sorry, axioms from lean_definitions
"""


def label(file, name):
    return f"Shop.{Path(file).stem} {name}"


def test_the_tables_say_what_the_environment_does(lean, tmp_path, server, prefect_api):
    shop = shutil.copytree(Path(__file__).with_name("project"), tmp_path / "shop")
    variables = os.environ | {"PATH": lean.environment["PATH"], "WRITTEN": ",".join(LABELS)}

    def lake(*arguments):
        command = [lean.program("lake"), *arguments]
        return subprocess.check_output(command, cwd=shop, env=variables, text=True)

    lake("build")
    oracle = [json.loads(line) for line in lake("env", "lean", "Oracle.lean").splitlines()]
    assert {each["name"] for each in oracle} == LABELS

    server.script = lambda _: "It holds."
    experiment = {"source": "shop/Shop", "models": ["a"], "methods": ["direct"]}
    project = Project(tmp_path, {"models.a": endpoint(server), "lean.shop": experiment})
    project.run()

    rows = project.rows("select file, name, uses_file, uses, in_statement from lean_dependencies")
    assert {(label(*row[:2]), label(*row[2:4]), row[4]) for row in rows} == {
        (each["name"], used, used in each["stated"]) for each in oracle for used in each["uses"]
    }
    assert {label(*row[:2]): row[2:] for row in project.rows(DECLARED)} == {
        each["name"]: ("sorryAx" in each["axioms"], [a for a in each["axioms"] if a == "demand"])
        for each in oracle
    }
    assert project.rows("select line, text from lean_module_docs") == [(5, "# Goods")]
    premises = project.value("select premises from lean_steps where theorem = 'empty_till'")
    assert {each["name"]: each["own"] for each in json.loads(premises)}.items() >= {
        ("lent", False),
        ("helper", True),
    }
