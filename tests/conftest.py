import gc
import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from proofmill.engine.workers.local import LocalWorkers
from proofmill.extend.job import compute
from proofmill.progress import Reporter
from proofmill.toolchain.prefect_server import prefect_server
from proofmill.warehouse.sql.selects import Select
from tests.support.model_server import ModelServer
from tests.support.project import Project, endpoint

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A job that a shell puts in the background ignores Ctrl-C, which some tests send.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def reference_data():
    folder = os.environ.get("PROOFMILL_REFERENCE_DATA")
    if not folder:
        pytest.skip("set PROOFMILL_REFERENCE_DATA to the folder of outside test data")
    return Path(folder)


@pytest.fixture(scope="session")
def prefect_api():
    """One real Prefect server for all runs of a test process.

    PROOFMILL_TEST_PREFECT_URL names one that is already up, which saves its start in daily work.
    """
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PREFECT_API_URL", os.environ.get("PROOFMILL_TEST_PREFECT_URL", ""))
        with prefect_server(Reporter()) as server:
            patch.setenv("PREFECT_API_URL", server.api_url)
            yield server.api_url


@pytest.fixture(autouse=True)
def light_runs(request, monkeypatch):
    """Starting a worker, and recording a Prefect task for each mart, take most of a small run.

    Tests marked `whole_run` skip neither, nor does any command that is a process of its own.
    """
    if "prefect_api" not in request.fixturenames or request.node.get_closest_marker("whole_run"):
        return
    from proofmill.flows.tasks import Tasks

    as_a_task = Tasks.execute

    async def in_this_process(self, stage, job, ingredients):
        return compute(stage.function, job)

    async def execute(self, work, produce):
        return await (
            produce() if isinstance(work.step, Select) else as_a_task(self, work, produce)
        )

    monkeypatch.setattr(LocalWorkers, "compute", in_this_process)
    monkeypatch.setattr(Tasks, "execute", execute)


@pytest.fixture
def server():
    with ModelServer(lambda body: "True") as scripted:
        yield scripted


@pytest.fixture
def project(tmp_path, server, prefect_api):
    """A small logic experiment on a scripted model, in a folder with an awkward name."""
    config = {
        "models.a": endpoint(server),
        "logic.aac": {"models": ["a"], "methods": ["naive"], "limit": 6},
    }
    return Project(tmp_path / "it's [a] 論理=1", config)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "prefect_api" in item.fixturenames:
            item.add_marker(pytest.mark.slow)
        if {"workers", "flows"}.intersection(item.nodeid.split("/")[:-1]):
            item.add_marker(pytest.mark.whole_run)


def pytest_collection_finish():
    # Otherwise each garbage collection searches every library that the tests have imported.
    gc.freeze()
