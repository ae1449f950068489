import asyncio
import json

import pytest

from proofmill.engine.graph import Graph
from proofmill.engine.run import Options, Run
from proofmill.engine.tasks import Tasks
from proofmill.progress import Reporter
from proofmill.workspace import Workspace
from tests.support.project import Project, endpoint


@pytest.mark.slow
def test_stages_that_wait_for_a_worker_are_no_tasks_yet(tmp_path, server):
    lean = {"source": "traces", "models": ["a"], "methods": ["direct"], "limit": 1}
    project = Project(tmp_path, {"models.a": endpoint(server), "lean.many": lean})
    for number in range(30):
        trace = {"file_path": f"{number}.lean", "full_name": "t", "traced_tactics": []}
        project.write(f"traces/{number}.json", json.dumps([trace]))
    project.save()
    begun, side_by_side = set(), []

    class Counting(Tasks):
        async def alone(self, work, produce):
            begun.add(work.id)
            side_by_side.append(len(begun))
            try:
                return await produce()
            finally:
                begun.remove(work.id)

    workspace = Workspace(project.root, Reporter())
    with workspace.held():
        asyncio.run(Run(workspace, Graph(workspace), Options()).bring_up_to_date(Counting()))

    assert len(side_by_side) > 30 and max(side_by_side) <= 8
