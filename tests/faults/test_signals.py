import signal
import subprocess
from contextlib import contextmanager

import pytest

from tests.support.faults import wait_until
from tests.support.model_server import HANG

pytestmark = pytest.mark.slow

# Far below the ten minutes for which a hung request is waited for.
PROMPTLY = 60


@contextmanager
def stuck_run(project, server, env=None):
    """After a whole run of 6, a run of 12 that gets two replies and waits for the other four."""
    project.run()
    project.config["logic.aac"]["limit"] = 12
    project.config["models.a"]["concurrency"] = 2
    server.script = lambda body: "True" if len(server.requests) <= 8 else HANG
    with project.start("run", env=env) as process:
        try:
            wait_until(lambda: len(server.requests) == 10, process)
            yield process
        finally:
            process.kill()


def parents():
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,stat="], text=True)
    rows = map(str.split, listing.splitlines())
    return {int(pid): int(parent) for pid, parent, state in rows if not state.startswith("Z")}


def descendants(pid, table):
    children = {child for child, parent in table.items() if parent == pid}
    return children.union(*(descendants(child, table) for child in children))


def assert_the_next_run_goes_on(project, server):
    assert project.value("select n from logic_accuracy") == 6
    server.script = lambda body: "True"
    project.run()
    assert len(server.requests) == 14
    assert project.value("select n from logic_accuracy") == 12


@pytest.mark.parametrize(
    ("sent", "env"),
    [(signal.SIGINT, None), (signal.SIGTERM, {"PREFECT_API_URL": None})],
    ids=["ctrl-c", "sigterm-with-a-private-prefect"],
)
def test_a_signal_keeps_replies_stops_children_and_marks_the_run(project, server, sent, env):
    with stuck_run(project, server, env) as process:
        children = descendants(process.pid, parents())
        process.send_signal(sent)
        _, err = process.communicate(timeout=PROMPTLY)

    assert process.returncode == 130, err
    assert "Interrupted" in err
    assert "Traceback" not in err
    marks = "select status, finished_at is not null, requests_sent from runs"
    assert project.rows(marks) == [("complete", True, 6), ("interrupted", True, 4)]
    assert_the_next_run_goes_on(project, server)
    assert children
    assert not children & parents().keys()


def test_a_live_run_holds_the_workspace_and_a_killed_one_shows_as_interrupted(project, server):
    with stuck_run(project, server) as process:
        run_id = project.value("select run_id from runs where status = 'running'")
        for command in (["run"], ["cache", "prune", "--yes"]):
            refused = project.call(*command)
            assert refused.status == 2
            assert f"in use by run {run_id} (process {process.pid} on " in refused.err

    assert project.rows("select status from runs") == [("complete",), ("interrupted",)]
    assert_the_next_run_goes_on(project, server)
