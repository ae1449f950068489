"""A full disk, damaged files and newer formats: one clear message, and readable tables."""

import random
import shutil
import subprocess

import duckdb
import pytest

from tests.support.faults import PATIENCE
from tests.support.project import COMMAND

pytestmark = pytest.mark.slow


def answers(project):
    return project.value("select n from logic_accuracy")


def with_files_limited(project, blocks, *arguments):
    """No file can grow past so many blocks of 512 bytes, as on a disk that fills up."""
    project.save()
    command = ["sh", "-c", f'ulimit -f {blocks} && exec "$@"', "sh", COMMAND, *arguments]
    return subprocess.run(
        command, cwd=project.root, capture_output=True, text=True, timeout=PATIENCE, check=False
    )


def assert_one_message(finished, *words):
    assert finished.returncode == 2, finished.stderr
    assert "Traceback" not in finished.stderr
    [message] = [line for line in finished.stderr.splitlines() if line.startswith("error: ")]
    assert all(word in message for word in words), message


def test_a_full_disk_is_explained_whichever_write_meets_it(project, server):
    project.run()
    project.config["logic.aac"]["limit"] = 8
    chance = random.Random(1)
    server.script = lambda body: f"{chance.randbytes(400_000).hex()}\nTrue"

    assert_one_message(with_files_limited(project, 0, "run"), "too large", "try again")
    assert len(server.requests) == 6
    assert_one_message(with_files_limited(project, 512, "run"), "reply cache", "free space")
    assert answers(project) == 6

    project.run()
    assert_one_message(with_files_limited(project, 512, "run", "--force"), "too large")
    assert answers(project) == 8
    assert not list(project.root.rglob("*.tmp"))
    assert project.call("cache", "verify").status == 0
    assert (
        with_files_limited(project, 0, "cache", "prune", "--keep-runs=1", "--yes").returncode == 0
    )
    assert project.rows("select status from runs")[0] == ("complete",)


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[40] ^= 1
    path.write_bytes(content)


def cut_short(path):
    path.write_bytes(path.read_bytes()[:50])


def test_a_spoilt_parquet_file_is_named_and_made_anew_without_a_request(project, server):
    project.run()
    rows = project.sql("from logic_answers")
    [path] = [
        path
        for path in project.root.glob("warehouse/data/logic_answers/*.parquet")
        if not path.name.startswith("empty")
    ]
    for spoil in (flip_a_bit, cut_short, type(path).unlink):
        spoil(path)
        refused = project.call("sql", "from logic_answers")
        assert (refused.status, refused.out) == (2, "")
        assert f"{path.name}, a part of logic_answers, is missing or damaged" in refused.err
        assert answers(project) == 6
        project.run()
        assert project.sql("from logic_answers") == rows
    assert len(server.requests) == 6


def test_history_outlives_a_damaged_newest_file_and_compare_refuses_an_older_one(project):
    folder = project.root / "warehouse/data/logic_answers"
    project.run()
    before = set(folder.iterdir())
    project.config["logic.aac"]["limit"] = 4
    project.run()
    [older] = [path for path in before if not path.name.startswith("empty")]
    [newest] = set(folder.iterdir()) - before

    flip_a_bit(older)
    refused = project.call("compare")
    assert refused.status == 2
    assert f"{older.name}, a part of logic_answers, is missing or damaged. Restore" in refused.err
    flip_a_bit(older)

    cut_short(newest)
    counted = project.call("sql", "select count(*) from history.logic_answers", "--format=csv")
    assert counted.out.split()[-1] == "6"
    assert "history.logic_answers lacks its rows" in counted.err
    assert project.call("sql", "from history.logic_answers, logic_answers").status == 2


def test_verify_frees_a_table_from_an_older_runs_damaged_file(project):
    project.run()
    files = list(project.root.glob("warehouse/data/logic_answers/*.parquet"))
    project.config["logic.aac"]["limit"] = 4
    project.run()
    for path in files:
        cut_short(path)
    assert "cache verify" in project.call("sql", "from history.logic_answers").err

    verified = project.call("cache", "verify")

    assert verified.status == 1
    assert all(f"{path.name} is damaged" in verified.out for path in files)
    with duckdb.connect(str(project.root / "warehouse/proofmill.duckdb")) as database:
        assert database.sql("select count(*) from logic_answers").fetchall() == [(4,)]
    assert project.call("cache", "prune", "--keep-runs=1", "--yes").status == 0
    assert project.call("cache", "verify").status == 0


@pytest.mark.parametrize(
    ("file", "content", "mend", "verified"),
    [("format", "2\n", "Upgrade Proofmill", 2), ("cache.db", "junk" * 99, "backup", 1)],
)
def test_an_unusable_cache_leaves_the_tables_readable(
    project, server, file, content, mend, verified
):
    project.run()
    path = project.write(f"cache/replies/{file}", content)
    project.config["logic.aac"]["limit"] = 8

    assert mend in project.run(status=2).err
    assert project.call("cache", "verify").status == verified
    assert (answers(project), len(server.requests), path.read_text()) == (6, 6, content)


def test_a_newer_warehouse_is_refused_untouched_and_its_views_still_work(project):
    def contents():
        return {path: path.read_bytes() for path in project.root.rglob("*") if path.is_file()}

    project.run()
    project.write("warehouse/format", "3\n")
    before = contents()
    for command in (
        ["run"],
        ["sql", "from runs"],
        ["cache", "verify"],
        ["cache", "prune", "--yes"],
    ):
        refused = project.call(*command)
        assert (refused.status, "Upgrade Proofmill" in refused.err) == (2, True)
    assert contents() == before
    with duckdb.connect(str(project.root / "warehouse/proofmill.duckdb")) as database:
        assert database.sql("select n from logic_accuracy").fetchall() == [(6,)]


def test_a_moved_workspace_is_readable_before_any_run(project, tmp_path):
    project.run()
    project.root = shutil.move(project.root, tmp_path / "moved")
    assert project.value("select n from history.logic_accuracy") == 6
    with duckdb.connect(str(project.root / "warehouse/proofmill.duckdb")) as database:
        assert database.sql("select n from logic_accuracy").fetchall() == [(6,)]
