"""Whole runs, through the command line, against servers that behave as real providers do."""

import shutil
from dataclasses import replace

import pytest

from proofmill.extend.registry import installed_studies
from proofmill.llm.batch import api as batch_api
from proofmill.llm.batch import waves as batches
from proofmill.llm.http import pacing
from tests.support.batch_server import BatchServer


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(pacing, "FIRST_BACKOFF", 0.002)
    monkeypatch.setattr(pacing, "MAX_BACKOFF", 0.05)
    monkeypatch.setattr(batches, "QUIET_SECONDS", 0.1)
    monkeypatch.setattr(batch_api, "FIRST_POLL", 0.005)


@pytest.fixture(autouse=True)
def one_mart(monkeypatch, tmp_path_factory):
    """The logic study's other marts take half of a small run's time, and show nothing more here."""
    study, folder = installed_studies()["logic"], tmp_path_factory.mktemp("marts")
    shutil.copy(study.marts / "logic_accuracy.sql", folder)
    monkeypatch.setitem(installed_studies(), "logic", replace(study, marts=folder, headlines=()))
    return study


@pytest.fixture
def all_marts(one_mart, monkeypatch):
    monkeypatch.setitem(installed_studies(), "logic", one_mart)


@pytest.fixture
def server():
    with BatchServer(lambda body: "True") as scripted:
        yield scripted


@pytest.fixture
def project(project):
    project.config["logic.aac"]["limit"] = 40
    return project
