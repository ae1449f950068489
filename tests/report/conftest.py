from itertools import product
from types import SimpleNamespace

import pytest

from tests.support.filled_workspace import FilledWorkspace
from tests.support.model_server import ModelServer
from tests.support.project import Project, endpoint, proofmill


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """Two nights of all three studies, with markup in a reply, a file name and a model name."""
    markup = '</script><img src=x onerror="window.broken=1">\'&amp;'
    model = f"b{markup}"
    workspace = FilledWorkspace(tmp_path_factory.mktemp("report") / "<i>論理", {"a": 0.2, model: 0})
    workspace.logic(per_scheme=2)
    workspace.lean(theorems=2, file=f"{markup}.lean")
    workspace.exam(repeats=1)
    workspace.publish(days_ago=1)
    workspace.logic_cell("a", "cot", skill=-0.3)
    tables = workspace.logic_cell(model, "naive", skill=0, failing=3)
    tables["llm_calls"][-1]["reply"] = f"needle {markup} <!-- \x1b"
    workspace.put(("logic.check", "aac", model, "naive"), tables)
    problem = {"file": f"{markup}.jsonl", "place": "line 2", "message": "No.", "warning": False}
    workspace.put(("logic.problems", "aac"), {"input_problems": [problem]})
    workspace.publish(requests_sent=284, cost_usd=1.25)
    finished = proofmill("-C", workspace.root, "report")
    assert finished.status == 0, finished.err
    return SimpleNamespace(
        store=workspace.store, file=workspace.root / "report.html", markup=markup, model=model
    )


@pytest.fixture(scope="session")
def dozen(tmp_path_factory):
    """A run of two sweeps, which make 12 models with names of 50 characters. One has a price."""
    stem = "a-laboratory-instruct-2025-v"
    sweep = {"temperature": [1.0, 0.0, 0.5], "reasoning_effort": ["low", "max"]}
    with ModelServer(lambda body: f"Answer: {body['temperature'] < 1}") as server:
        price = {"input": 1, "output": 4}
        config = {
            f"models.{stem}01": endpoint(server, "one") | {"sweep": sweep, "price": price},
            f"models.{stem}02": endpoint(server, "two") | {"sweep": sweep},
            "logic.own": {
                "models": [f"{stem}01", f"{stem}02"],
                "methods": ["naive"],
                "source": "own.csv",
            },
        }
        project = Project(tmp_path_factory.mktemp("dozen"), config)
        project.write("own.csv", "text,label\nSo one.,True\nSo two.,True\nSo three.,False\n")
        project.run()
    assert project.call("report").status == 0
    models = [
        f"{stem}{version}@temperature={temperature}@{effort}"
        for version, temperature, effort in product(("01", "02"), *sweep.values())
    ]
    assert {len(each) for each in models} == {50}
    return SimpleNamespace(project=project, file=project.root / "report.html", models=models)
