"""The public flow, in scripts such as a user would write, on a real Prefect server."""

import json
import os
import signal
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from tests.manual.slow_commands import runs, take
from tests.support.cluster import eventually
from tests.support.model_server import HANG, failure
from tests.support.prefect_api import listed, of_run

PREFECT = Path(sys.executable).with_name("prefect")

SUBFLOWS = """
import asyncio, json, sys
from prefect import flow
from prefect.exceptions import FailedRun
from proofmill.flows import run_workspace

def failure(*arguments, **options):
    try:
        run_workspace(*arguments, **options)
    except FailedRun as error:
        return str(error)

@flow
def plain(path):
    return run_workspace(path, only="aac")

@flow
async def asynchronous(path):
    return run_workspace(path, only=["more"])

@flow
def failing(path):
    return [failure(path), failure(path, budget=1), failure(path + "/nowhere")]

path = sys.argv[1]
print(json.dumps([plain(path), asyncio.run(asynchronous(path)), failing(path)]))
"""

STOPPED = """
import sys
from prefect import flow
from proofmill.flows import run_workspace

@flow
def nightly(path):
    run_workspace(path, return_state=True)
    print("It went on.")

nightly(sys.argv[1])
"""

DEPLOY = """
import sys
from prefect import get_client
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.deployments import run_deployment
from prefect.workers.process import ProcessWorker

pool, from_the_manual = sys.argv[1:]
template = ProcessWorker.get_default_base_job_template()
with get_client(sync_client=True) as client:
    client.create_work_pool(WorkPoolCreate(name=pool, type="process", base_job_template=template))
exec(from_the_manual)
print(run_deployment(f"{run_workspace.name}/{pool}", timeout=0).id)
"""

IMPORT = """
import logging, os
from prefect import flow
from prefect.settings import get_current_settings

def settings():
    levels = [handler.level for handler in logging.getLogger().handlers]
    return dict(os.environ), get_current_settings().model_dump(), levels

before = settings()
from proofmill.flows import run_workspace
assert settings() == before
"""


@pytest.fixture
def as_a_user(tmp_path, prefect_api):
    """Arguments for a process with none of the settings that earlier commands left here."""
    ours = ("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "PYTHONSAFEPATH")
    env = {name: value for name, value in os.environ.items() if name not in ours}
    return {"env": env | {"PREFECT_HOME": str(tmp_path / "prefect")}, "cwd": tmp_path, "text": True}


def output_of(*command, **options):
    finished = subprocess.run(command, capture_output=True, timeout=600, **options)
    assert finished.returncode == 0, finished.stderr
    return finished.stdout


def assert_recorded(api, run_id, task):
    eventually(lambda: task in {each["name"] for each in of_run(api, "task_runs", run_id)})
    assert {each["key"] for each in of_run(api, "artifacts", run_id)} == {"logic-accuracy"}
    [flow_run] = of_run(api, "flow_runs", run_id)
    assert flow_run["state_type"] == "COMPLETED"
    return flow_run


def test_it_is_a_subflow_of_plain_and_async_flows_and_fails_when_the_command_would(
    project, server, prefect_api, as_a_user
):
    server.script = lambda body: failure(400) if len(server.requests) > 12 else "True"
    project.config["logic.more"] = {"models": ["a"], "methods": ["cot"], "limit": 6}
    project.config["logic.refused"] = {"models": ["a"], "methods": ["jsonfol"], "limit": 2}
    project.save()

    printed = output_of(sys.executable, "-c", SUBFLOWS, project.root, **as_a_user)

    first, second, (partial, unpriced, missing) = json.loads(printed)
    recorded = project.rows("select run_id, status, requests_sent from runs order by run_id")
    assert recorded[:2] == [(first, "complete", 6), (second, "complete", 6)]
    for run_id, cell in [(first, "aac/a/naive"), (second, "more/a/cot")]:
        assert assert_recorded(prefect_api, run_id, f"logic.generate {cell}")["parent_task_run_id"]
    assert partial == "The run is partial."
    assert "models.a has no price" in unpriced
    assert "There is no proofmill.toml" in missing
    [failed] = of_run(prefect_api, "flow_runs", recorded[2][0])
    logs = listed(prefect_api, "logs", logs={"flow_run_id": {"any_": [failed["id"]]}})
    assert failed["state_type"] == "FAILED"
    assert any("2 requests failed" in each["message"] for each in logs)


def test_sigterm_keeps_the_replies_and_stops_the_calling_flow_too(project, server, as_a_user):
    project.config["models.a"]["concurrency"] = 1
    server.script = lambda body: "True" if len(server.requests) <= 2 else HANG
    project.save()

    command = [sys.executable, "-c", STOPPED, project.root]
    with subprocess.Popen(command, stdout=subprocess.PIPE, **as_a_user) as process:
        try:
            eventually(lambda: len(server.requests) == 3 or process.poll() is not None, 600)
            process.send_signal(signal.SIGTERM)
            assert process.communicate(timeout=120)[0] == ""
        finally:
            process.kill()

    assert project.rows("select status, finished_at is not null from runs") == [
        ("interrupted", True)
    ]
    assert json.loads(project.call("plan", "--format", "json").out)["requests"] == 4


@runs("how-to/nightly.md", "to_deployment")
def test_a_process_worker_runs_it_from_a_deployment(project, prefect_api, as_a_user):
    project.config["models.a"]["price"] = {"input": 2, "output": 8}
    project.save()
    pool = f"pool-{uuid.uuid4().hex}"
    # The schedule is left out, since the worker must find only the run that is queued here.
    ours = {"my-evals": pool, "my-pool": pool, "/srv/evals": project.root, '"0 2 * * *"': None}
    code = take("how-to/nightly.md", "to_deployment", ours)
    queued = output_of(sys.executable, "-c", DEPLOY, pool, code, **as_a_user).strip()

    worker = ("worker", "start", "--pool", pool, "--run-once", "--install-policy", "never")
    log = output_of(PREFECT, *worker, **as_a_user)

    assert project.rows("select status, requests_sent from runs") == [("complete", 6)], log
    run_id = project.value("select run_id from runs")
    assert assert_recorded(prefect_api, run_id, "logic.generate aac/a/naive")["id"] == queued


def test_importing_it_changes_no_setting_and_no_variable(as_a_user, tmp_path):
    as_a_user["env"].pop("PREFECT_API_URL")
    as_a_user["env"]["PROOFMILL_HOME"] = str(tmp_path / "home")

    output_of(sys.executable, "-c", IMPORT, **as_a_user)

    assert not (tmp_path / "home").exists()
