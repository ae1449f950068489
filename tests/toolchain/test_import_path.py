"""The private Prefect server, a schedule and a cluster meet the decoys in their own tests."""

import os

import pytest

import proofmill
from tests.support.decoys import plant_decoys


@pytest.fixture
def imported(project, monkeypatch):
    monkeypatch.delenv("PYTHONSAFEPATH", raising=False)  # A command run in this process sets it.
    return plant_decoys(project.root)


def test_no_command_imports_from_the_workspace(project, imported, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    # What `export PYTHONPATH=$PYTHONPATH:lib` leaves, if it was unset.
    run = project.spawn("run", env={"PYTHONPATH": f"{os.pathsep}lib"})
    monkeypatch.chdir(project.root)
    report = project.spawn("report")

    assert imported() == []
    assert (run.status, report.status) == (0, 0), run.err + report.err
    assert "Traceback" not in run.err
    assert len(report.err.splitlines()) == 1, "no library complains on the way out"


def test_nor_does_a_run_from_python(project, imported, monkeypatch):
    project.save()
    monkeypatch.chdir(project.root)

    assert proofmill.open().run().ok
    assert imported() == []
