import pytest

from tests.support.project import Project

COMMANDS = [
    ("finetune", "tuned", "--export"),
    ("report", "--output"),
    ("export", "select 1", "--format", "csv", "--output"),
    ("export", "select 1", "--format", "parquet", "--output"),
]
OWN_FILES = [
    "proofmill.toml",
    "cache/replies/cache.db",
    "cache/../warehouse/proofmill.duckdb",
    "warehouse/labels/human.csv",
]


@pytest.fixture
def folder(tmp_path):
    return Project(tmp_path, {"logic.aac": {"models": ["a"]}})


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("name", OWN_FILES)
def test_no_output_replaces_the_config_or_a_store(folder, command, name):
    path = folder.write(name, "")
    folder.save()
    before = path.read_bytes()
    (folder.root / "link").symlink_to(path)
    for spelling in (name, "link"):
        finished = folder.call(*command, spelling)
        assert (finished.status, path.read_bytes()) == (2, before)
        assert "nothing was written" in finished.err


def test_an_output_may_lie_beside_the_warehouse_s_own_files(folder):
    path = folder.write("warehouse/runs.jsonl", "last night's")
    assert folder.call("export", "select 1 as n", "--output", path).status == 0
    assert path.read_text() == '{"n": 1}\n'
