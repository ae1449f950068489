"""The figures of one run of all three studies by models with fixed habits."""

from xml.etree import ElementTree

import pytest

from tests.support.model_server import ModelServer, prompt_of
from tests.support.project import Project, endpoint

pytestmark = pytest.mark.slow

TAUTOLOGY = (
    '{"premises": [{"predicate": "P", "args": [{"const": "a"}]}],'
    ' "conclusion": {"predicate": "P", "args": [{"const": "a"}]}}'
)


def reply(body):
    if body["model"] == "sitter":
        return "1"
    if body["model"] == "mumbler":
        return "We use the simp tactic."
    return TAUTOLOGY if '"premises"' in prompt_of(body) else "False"


@pytest.fixture(scope="module")
def studied(tmp_path_factory, prefect_api):
    with ModelServer(reply) as server:
        names = ("doubter", "mumbler", "sitter")
        config = {f"models.{name}": endpoint(server, name) for name in names} | {
            "logic.aac": {"models": list(names[:2]), "methods": ["naive", "jsonfol"], "limit": 4},
            "lean.proofs": {"source": "A.lean", "models": ["mumbler"], "methods": ["stepwise"]},
            "exam.mock": {"models": ["sitter"], "methods": ["zero_shot+verify"], "limit": 6},
        }
        project = Project(tmp_path_factory.mktemp("studied"), config)
        project.write("A.lean", "theorem same (n : Nat) : n = n := by\n  rfl\n")
        project.run()
    return project


def test_a_wrong_table_gets_a_suggestion(studied):
    assert "Did you mean 'logic_accuracy'?" in studied.call("sql", "from logic_acuracy").err


def test_every_figure_is_exported_in_both_formats(studied):
    assert studied.call("export", "figures").status == 0
    assert studied.call("export", "figures", "--format", "png", "--output", "print").status == 0
    svgs, pngs = (sorted((studied.root / name).iterdir()) for name in ("figures", "print"))

    assert [file.stem for file in svgs] == [file.stem for file in pngs]
    assert {file.name.partition("-")[0] for file in svgs} == {"aac", "mock", "proofs"}
    assert {file.read_bytes()[:4] for file in pngs} == {b"\x89PNG"}
    assert any("doubter" in "".join(ElementTree.parse(file).getroot().itertext()) for file in svgs)
