import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from proofmill.progress import Reporter
from proofmill.toolchain.prefect_server import prefect_server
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
