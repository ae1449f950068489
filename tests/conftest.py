import gc
import inspect
import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from proofmill import running
from proofmill.engine.workers.local import LocalWorkers
from proofmill.progress import Reporter
from proofmill.toolchain.prefect_server import NO_TELEMETRY, prefect_server
from tests.support.in_process import compute_in_this_process
from tests.support.model_server import ModelServer
from tests.support.project import Project, endpoint

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

os.environ.update(NO_TELEMETRY)  # Some tests import Prefect as a user would.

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
    """One real Prefect server for a test process, and for the commands that it starts.

    PROOFMILL_TEST_PREFECT_URL names one that is already up, which saves its start in daily work.
    """
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PREFECT_API_URL", os.environ.get("PROOFMILL_TEST_PREFECT_URL", ""))
        with prefect_server(Reporter()) as server:
            patch.setenv("PREFECT_API_URL", server.api_url)
            yield server.api_url


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Run pipelines in the test's own process, with neither Prefect nor worker processes.

    Those two take most of a small run. A test that itself asks for `prefect_api` keeps Prefect.
    One marked `whole_run` keeps both, and so does any command that is a process of its own.
    This is a hook because a fixture would miss the runs that a module's fixtures make.
    """
    with pytest.MonkeyPatch.context() as patch:
        if not item.get_closest_marker("whole_run"):
            patch.setattr(LocalWorkers, "compute", compute_in_this_process)
            if "prefect_api" not in inspect.signature(item.function).parameters:
                patch.setattr(running, "run_on_prefect", running.run_without_prefect)
        return (yield)


@pytest.fixture
def server():
    with ModelServer(lambda body: "True") as scripted:
        yield scripted


@pytest.fixture
def without_marts(monkeypatch):
    """Leave out the marts of sql/, which take most of a small run's time."""
    monkeypatch.setattr("proofmill.engine.sql_files._built_in", lambda studies: {})


@pytest.fixture
def project(tmp_path, server, prefect_api):
    """A small logic experiment on a scripted model, in a folder with an awkward name.

    The Prefect server is there for any command that the test starts as a process.
    """
    config = {
        "models.a": endpoint(server),
        "logic.aac": {"models": ["a"], "methods": ["naive"], "limit": 6},
    }
    return Project(tmp_path / "it's [a] 論理=1", config)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"prefect_api", "reference_data"}.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)
        if {"workers", "flows"}.intersection(item.nodeid.split("/")[:-1]):
            item.add_marker(pytest.mark.whole_run)


def pytest_collection_finish():
    # Otherwise each garbage collection searches every library that the tests have imported.
    gc.freeze()
