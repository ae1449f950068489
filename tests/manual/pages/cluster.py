from pathlib import Path

from proofmill.config.loading import load_config
from proofmill.extend.registry import installed_studies
from tests.engine.workers import test_cluster


def set_up(page):
    page.leave_to(
        test_cluster.test_a_run_says_that_it_waits_for_a_worker_and_ctrl_c_ends_lean_there
    )


def check(page):
    config = load_config(Path("proofmill.toml"), installed_studies())
    [worker] = [command for command in page.left if command.startswith("dask worker")]
    assert config.nightly.cluster.scheduler in worker.split()
