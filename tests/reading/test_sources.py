import os

import pytest

from proofmill.errors import UserError
from proofmill.reading.sources import SIZE_LIMIT, find_sources

TABLES = ["data/B.CSV", "data/a.csv", "data/old [1]/c.csv"]
LITTER = ["data/.a.csv", "data/~$a.csv", "data/__MACOSX/a.csv", "data/.git/a.csv", "data/a.md"]


@pytest.fixture
def root(tmp_path, monkeypatch):
    root = tmp_path / "work [x]"
    for name in TABLES + LITTER:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    monkeypatch.setenv("HOME", str(root))
    return root


@pytest.mark.parametrize(
    ("patterns", "names"),
    [
        (["data"], TABLES),
        (["**/*.csv"], TABLES),
        (["data/a.csv", "./data/../data"], TABLES),
        (["data\\*.csv"], TABLES[:2]),
        (["~/data/*.csv"], TABLES[:2]),
        (["data/old [1]/c.csv"], TABLES[2:]),
        (["data/old [1]/*.csv"], TABLES[2:]),
        (["data/a.md"], ["data/a.md"]),
    ],
)
def test_files_folders_and_globs(root, patterns, names):
    found = find_sources(patterns, root, [".csv"])
    assert [(file.name, file.path) for file in found] == [(name, root / name) for name in names]


def test_a_link_that_loops_is_followed_once(root):
    (root / "data/loop").symlink_to(root / "data")
    assert [file.name for file in find_sources(["data"], root, [".csv"])] == TABLES


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("dta/*.csv", "Did you mean 'data'"),
        ("data/a.cvs", "Did you mean 'data/a.csv'"),
        ("data", "no file ending in .pdf"),
        ("", "empty"),
    ],
)
def test_no_match_is_explained(root, pattern, message):
    with pytest.raises(UserError, match=message):
        find_sources([pattern], root, [".pdf"])


def test_an_oversized_file_is_refused(root):
    os.truncate(root / "data/a.csv", SIZE_LIMIT + 1)
    with pytest.raises(UserError, match="limit of 512 MB"):
        find_sources(["data"], root, [".csv"])
