import time

import pytest

from tests.support.prefect_api import of_run

pytestmark = pytest.mark.slow


def test_each_stale_stage_is_one_task_of_a_prefect_flow(project, prefect_api):
    project.run()
    run_id = project.value("select run_id from runs")
    stages = project.value("select count(*) from stage_runs")

    for _ in range(300):  # The server records tasks in the background.
        tasks = of_run(prefect_api, "task_runs", run_id)
        if [task["state_type"] for task in tasks] == ["COMPLETED"] * stages:
            break
        time.sleep(0.1)

    assert [task["state_type"] for task in tasks] == ["COMPLETED"] * stages
    assert "logic.generate aac/a/naive" in {task["name"] for task in tasks}
    assert [run["state_type"] for run in of_run(prefect_api, "flow_runs", run_id)] == ["COMPLETED"]
    keys = {artifact["key"] for artifact in of_run(prefect_api, "artifacts", run_id)}
    assert keys == {"logic-accuracy"}
