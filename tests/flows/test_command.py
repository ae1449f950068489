import pytest

from tests.support.cluster import eventually
from tests.support.prefect_api import of_run

pytestmark = pytest.mark.slow


def assert_tasks(project, api, expected):
    run_id = project.value("select max(run_id) from runs")

    def states():
        return sorted(
            (task["name"], task["state_type"]) for task in of_run(api, "task_runs", run_id)
        )

    eventually(lambda: states() == sorted(expected.items()))  # The server records them later.
    return run_id


def test_each_stale_stage_is_a_task_of_a_prefect_flow_and_the_marts_share_one(project, prefect_api):
    project.run()

    cell = ["logic.generate aac/a/naive", "logic.check aac/a/naive"]
    names = ["models", "logic.ingest aac", *cell, "marts"]
    run_id = assert_tasks(project, prefect_api, dict.fromkeys(names, "COMPLETED"))
    assert [run["state_type"] for run in of_run(prefect_api, "flow_runs", run_id)] == ["COMPLETED"]
    keys = {artifact["key"] for artifact in of_run(prefect_api, "artifacts", run_id)}
    assert keys == {"logic-accuracy"}


def test_the_small_cells_of_a_sweep_share_a_task_which_fails_if_one_does(project, prefect_api):
    project.config["models.a"]["sweep"] = {"seed": list(range(9))}
    project.run()
    names = ["models", "logic.ingest aac", "logic.generate aac", "logic.check aac", "marts"]
    assert_tasks(project, prefect_api, dict.fromkeys(names, "COMPLETED"))
    assert project.value("select count(*) from stage_runs where stage = 'logic.check'") == 9

    project.write("sql/broken.sql", "select error('on purpose') as x from logic_answers")
    project.run(status=2)
    assert_tasks(project, prefect_api, {"marts": "FAILED"})
