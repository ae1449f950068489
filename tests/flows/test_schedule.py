import json
import signal
import socket
import time
import urllib.request

import pytest

from proofmill.toolchain.processes import free_port
from tests.manual.slow_commands import arguments_of, runs
from tests.support.decoys import plant_decoys
from tests.support.model_server import HANG
from tests.support.prefect_api import listed
from tests.support.project import Project, endpoint

pytestmark = pytest.mark.slow

PAGE = "how-to/nightly.md"
EVERY_TWO_SECONDS = "* * * * * */2"
KEY = "key-of-the-scripted-model"
HEADLINES = {"logic-accuracy"}


@pytest.fixture
def project(tmp_path, server):
    config = {
        "models.a": endpoint(server, api_key_env="SCRIPTED_KEY"),
        "logic.aac": {"models": ["a"], "methods": ["naive"], "limit": 6},
    }
    return Project(tmp_path / "it's [a] 論理=100%", config)


@runs(PAGE, "proofmill schedule")
def test_a_schedule_fires_again_and_again_on_its_own_server(project, server, tmp_path):
    """One story, because a server with a scheduler is costly to start."""
    port = free_port()
    address = f"http://127.0.0.1:{port}"
    api = f"{address}/api"
    env = {"PREFECT_API_URL": None, "PREFECT_HOME": None, "PROOFMILL_HOME": tmp_path / "home"}
    env["PYTHONSAFEPATH"] = None
    imported = plant_decoys(project.root)
    arguments = arguments_of(PAGE, "proofmill schedule", {"0 2 * * *": EVERY_TWO_SECONDS})
    arguments += ["--port", str(port)]
    project.config["models.a"]["price"] = {"input": 2, "output": 8}

    def eventually(look):
        deadline = time.monotonic() + 400
        while not (seen := look()):
            assert process.poll() is None, process.stderr.read()
            assert time.monotonic() < deadline
            time.sleep(0.5)
        return seen

    def flow_runs(state):
        wanted = {"state": {"type": {"any_": [state]}}}
        return listed(api, "flow_runs", flow_runs=wanted, sort="START_TIME_ASC")

    def of(run, kind):
        return listed(api, kind, flow_runs={"id": {"any_": [run["id"]]}})

    with project.start(*arguments, env=env | {"SCRIPTED_KEY": KEY}) as process:
        try:
            banner = "".join(process.stdout.readline() for _ in range(5))
            assert f"Prefect UI: {address}\n" in banner, banner or process.stderr.read()
            assert banner.count("+0900") == 3
            with urllib.request.urlopen(address) as page:
                assert b"<title>Prefect" in page.read()

            first, second, *_ = eventually(
                lambda: flow_runs("COMPLETED")[1:] and flow_runs("COMPLETED")
            )
            assert len(server.requests) == 6
            assert server.headers[0]["Authorization"] == f"Bearer {KEY}"
            assert KEY not in json.dumps(listed(api, "deployments"))
            assert first["end_time"] < second["start_time"]
            assert flow_runs("CANCELLED"), "firings during a run are dropped"
            assert "logic.generate aac/a/naive" in {task["name"] for task in of(first, "task_runs")}
            assert of(second, "task_runs") == []
            for run in (first, second):
                assert {artifact["key"] for artifact in of(run, "artifacts")} == HEADLINES

            project.config["logic.aac"]["limit"] = "many"
            project.save()
            eventually(
                lambda: any("limit" in run["state"]["message"] for run in flow_runs("FAILED"))
            )

            server.script = lambda body: HANG
            project.config["logic.aac"]["limit"] = 7
            project.save()
            eventually(lambda: len(server.requests) > 6)
        finally:
            process.send_signal(signal.SIGTERM)
            _, err = process.communicate(timeout=120)

    assert process.returncode == 0, err
    assert imported() == []
    assert "error: proofmill.toml" in err
    assert "Traceback" not in err, err
    recorded = project.rows("select run_id, status, requests_sent from runs order by run_id")
    assert recorded[:2] == [(first["name"], "complete", 6), (second["name"], "complete", 0)]
    assert recorded[-1][1] == "interrupted"
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give one schedule"),
        (["nightly"], "'nightly' is not a cron schedule"),
        (["--cron", "0 2 30 2 *"], "'0 2 30 2 *' is not a cron schedule that ever fires"),
        (["0 2 * * *", "--timezone", "Asia/Tokio"], "Did you mean 'Asia/Tokyo'?"),
        (["0 2 * * *", "--only", "acc"], "Did you mean 'aac'?"),
        (["0 2 * * *", "--budget", "1"], "models.a has no price"),
        (["0 2 * * *"], "is in use"),
    ],
)
def test_bad_usage_is_refused_before_a_server_starts(project, monkeypatch, arguments, message):
    monkeypatch.delenv("PREFECT_API_URL", raising=False)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        finished = project.call("schedule", "--timezone", "UTC", "--port", port, *arguments)

    assert finished.status == 2
    [line] = finished.err.splitlines()
    assert message in line
