import json
import time
import urllib.request

import pytest

pytestmark = pytest.mark.slow


def listed(api, kind, run_id):
    body = json.dumps({"flow_runs": {"name": {"any_": [run_id]}}}).encode()
    request = urllib.request.Request(
        f"{api}/{kind}/filter", body, {"Content-Type": "application/json"}
    )
    with urllib.request.urlopen(request) as response:
        return json.load(response)


def test_each_stale_stage_is_one_task_of_a_prefect_flow(project, prefect_api):
    project.run()
    run_id = project.value("select run_id from runs")
    stages = project.value("select count(*) from stage_runs")

    for _ in range(300):  # The server records tasks in the background.
        tasks = listed(prefect_api, "task_runs", run_id)
        if [task["state_type"] for task in tasks] == ["COMPLETED"] * stages:
            break
        time.sleep(0.1)

    assert [task["state_type"] for task in tasks] == ["COMPLETED"] * stages
    assert "logic.generate aac/a/naive" in {task["name"] for task in tasks}
    assert [run["state_type"] for run in listed(prefect_api, "flow_runs", run_id)] == ["COMPLETED"]
    keys = {artifact["key"] for artifact in listed(prefect_api, "artifacts", run_id)}
    assert keys == {"logic-accuracy"}
