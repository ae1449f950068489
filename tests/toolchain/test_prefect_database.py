import sqlite3
from contextlib import closing

import pytest

from proofmill.toolchain.prefect_database import PrefectDatabase
from tests.support.decoys import plant_decoys
from tests.support.project import Project

NEWER = "f" * 12


def write_database(path, revision):
    path.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(path)
    database.executescript(f"""
        create table alembic_version (version_num text);
        insert into alembic_version values ('{revision}');
        create table history as select zeroblob(50000) as runs;
    """)
    return closing(database)


def empty(path):
    path.write_bytes(b"")


def zero_the_middle(path):
    with path.open("r+b") as file:
        file.seek(16384)
        file.write(bytes(8192))


def migrate_further(path):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("update alembic_version set version_num = ?", [NEWER])


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [(empty, "empty"), (zero_the_middle, "damaged"), (migrate_further, "another version")],
)
def test_an_unusable_database_is_found_out_and_succeeded(tmp_path, spoil, fault):
    with write_database(tmp_path / "prefect.db", "ours"):
        PrefectDatabase.last_used(tmp_path).record_as_migrated()
    database = PrefectDatabase.last_used(tmp_path)
    assert (database.fault(), database.migrated_to) == (None, "ours")

    spoil(database.path)

    assert fault in database.fault()
    with write_database(database.successor().path, "ours"):
        PrefectDatabase(tmp_path / "prefect-2.db").record_as_migrated()
    assert PrefectDatabase.last_used(tmp_path) == PrefectDatabase(tmp_path / "prefect-2.db", "ours")


@pytest.mark.slow
def test_a_run_leaves_a_newer_prefects_database_to_it_and_imports_no_decoy(tmp_path, monkeypatch):
    """One story, because a server with a new database is costly to start."""
    project = Project(tmp_path / "study", {"logic.aac": {"methods": ["gold"], "limit": 2}})
    imported = plant_decoys(project.root)
    monkeypatch.chdir(project.root)
    folder = tmp_path / "it's 100% $home?" / "prefect"
    env = {"PREFECT_API_URL": None, "PREFECT_HOME": None, "PROOFMILL_HOME": folder.parent}

    with write_database(folder / "prefect.db", NEWER) as in_use:
        finished = project.spawn("run", env=env | {"PYTHONSAFEPATH": None})
        in_use.execute("drop table history")  # SQLite refuses this if the file has been moved.

    assert finished.status == 0, finished.err
    assert "Traceback" not in finished.err
    assert finished.err.count("Going on with a new one") == 1
    assert imported() == []
    database = PrefectDatabase.last_used(folder)
    assert database.fault() is None
    with closing(sqlite3.connect(database.path)) as new:
        assert new.execute("select state_type from flow_run").fetchall() == [("COMPLETED",)]
        # The server writes task runs in batches, and must not be stopped before the last one.
        tasks = dict(new.execute("select name, state_type from task_run"))
    assert set(tasks.values()) == {"COMPLETED"}
    assert any(name.startswith("logic.check") for name in tasks)
