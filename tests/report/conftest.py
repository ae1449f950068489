from types import SimpleNamespace

import pytest

from tests.support.filled_workspace import FilledWorkspace
from tests.support.project import proofmill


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
