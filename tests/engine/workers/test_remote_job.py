"""What a worker checks before it computes. The real cluster is in tests/flows."""

import pickle
import shutil

import pytest

from proofmill.engine.fingerprints.fingerprint import Fingerprinter
from proofmill.engine.graph import Graph
from proofmill.engine.workers.cluster import suits_a_cluster
from proofmill.engine.workers.remote_job import Order, UnfitWorker, answer
from proofmill.errors import UserError
from proofmill.extend.job import Job, Produced
from proofmill.llm.prompts import Prompts
from proofmill.progress import Reporter
from proofmill.workspace import Workspace
from tests.support.project import Project

pytestmark = pytest.mark.slow  # Lean is installed, if it is not yet.


def stages_of(project):
    project.save()
    return Graph(Workspace(project.root, Reporter())).stages


@pytest.fixture
def workspace(tmp_path):
    model = {"base_url": "http://127.0.0.1:1/v1", "model": "m", "api_key_env": "THE_KEY"}
    lean = {"source": "One.lean", "models": ["a"]}
    project = Project(tmp_path / "shared", {"models.a": model, "lean.mine": lean})
    project.write("One.lean", "theorem one : 1 = 1 := rfl\n")
    (project.root / "warehouse").mkdir()
    return project


def order_in(project):
    [stage] = (each for each in stages_of(project) if suits_a_cluster(each))
    job = Job(stage.id, project.root / "warehouse", {}, stage.outputs, stage.files, Prompts({}))
    return Order.of(stage, [job], Fingerprinter().of_stage(stage, {}, []))


def outcome_of(order, folder):
    (folder / "order").write_bytes(pickle.dumps(order))
    answer(folder / "order", folder / "outcome")
    return pickle.loads((folder / "outcome").read_bytes())


def test_a_fit_worker_is_told_nothing_of_the_models(workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("THE_KEY", "a secret")
    order = order_in(workspace)
    assert [type(each) for each in outcome_of(order, tmp_path)] == [Produced]
    assert not any(word in pickle.dumps(order) for word in (b"a secret", b"THE_KEY", b"127.0"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda project, _: shutil.rmtree(project.root), "cannot see"),
        (lambda _, order: order.expected.update({"tool lean": "older"}), "in: tool lean."),
    ],
)
def test_an_unfit_worker_computes_nothing(workspace, tmp_path, change, message):
    order = order_in(workspace)
    change(workspace, order)
    outcome = outcome_of(order, tmp_path)
    assert isinstance(outcome, UnfitWorker) and message in str(outcome)
    assert not (workspace.root / "warehouse/data").exists()


def test_a_file_that_was_edited_meanwhile_is_no_fault_of_the_worker(workspace, tmp_path):
    order = order_in(workspace)
    workspace.write("One.lean", "")
    outcome = outcome_of(order, tmp_path)
    assert type(outcome) is UserError
    assert str(outcome).startswith("One.lean: it changed while it was being read")


def test_built_in_samples_and_labels_stay_on_this_machine(workspace):
    del workspace.config["lean.mine"]["source"]
    workspace.config["exam.mock"] = {"models": ["a"], "methods": ["zero_shot"]}
    workspace.config["logic.aac"] = {"models": ["a"], "methods": ["naive", "jsonfol"]}
    assert [str(each.id) for each in stages_of(workspace) if suits_a_cluster(each)] == [
        "logic.check aac/a/jsonfol",
        "logic.locate aac/a/jsonfol",
    ]
