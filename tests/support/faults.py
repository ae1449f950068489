"""What the fault tests share."""

import shutil
import time

from proofmill.progress import Reporter
from proofmill.warehouse.views import RUN_TABLES
from proofmill.workspace import Workspace
from tests.support.project import Project

PATIENCE = 300


def wait_until(condition, process):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert process.poll() is None, process.communicate()[1]
        assert time.monotonic() < deadline, "the run got stuck"
        time.sleep(0.005)


def twin_of(project):
    project.save()
    return Project(shutil.copytree(project.root, project.root.with_name("twin")), project.config)


def tables_of(project):
    """Every row of every table, but for what tells how long things took."""
    snapshot = Workspace(project.root, Reporter()).snapshot()
    untimed = "select columns(lambda name: name not like '%seconds') from {} order by all"
    names = snapshot.tables.keys() - RUN_TABLES.keys()
    return {name: snapshot.query(untimed.format(name)).rows for name in names}
