import asyncio
import hashlib
import json
import tarfile

import pytest

from proofmill.errors import UserError
from proofmill.progress import Reporter
from proofmill.toolchain import conda


class Notes(Reporter, list):
    note = list.append


@pytest.fixture(autouse=True)
def channel(tmp_path, monkeypatch):
    """A channel on disk that holds one real package."""
    index = {"name": "tool", "version": "1", "build": "0", "build_number": 0, "subdir": "noarch"}
    contents = {"info/index.json": json.dumps(index), "info/files": "bin/tool", "bin/tool": "hi"}
    package = tmp_path / "channel/noarch/tool-1-0.tar.bz2"
    package.parent.mkdir(parents=True)
    with tarfile.open(package, "w:bz2") as archive:
        for name, text in contents.items():
            (tmp_path / "member").write_text(text)
            archive.add(tmp_path / "member", name)
    index["sha256"] = hashlib.sha256(package.read_bytes()).hexdigest()
    package.with_name("repodata.json").write_text(json.dumps({"packages": {package.name: index}}))
    monkeypatch.setenv("PROOFMILL_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(conda, "CHANNEL", (tmp_path / "channel").as_uri())


def test_concurrent_installs_happen_once():
    notes = Notes()

    async def twice():
        return await asyncio.gather(*(conda.install("tool", "tool==1", notes) for _ in range(2)))

    assert conda.installed("tool") is None
    first, second = asyncio.run(twice())
    assert first == second == conda.installed("tool")
    assert (first / "bin/tool").read_text() == "hi"
    assert len(notes) == 1


def test_an_unfinished_install_is_redone():
    prefix = asyncio.run(conda.install("tool", "tool==1", Reporter()))
    (prefix / ".installed").unlink()
    (prefix / "bin/tool").unlink()
    assert conda.installed("tool") is None
    asyncio.run(conda.install("tool", "tool==1", Reporter()))
    assert (prefix / "bin/tool").read_text() == "hi"


def test_a_missing_version_is_explained():
    with pytest.raises(UserError, match="has no 'tool==2'"):
        asyncio.run(conda.install("tool", "tool==2", Reporter()))


@pytest.mark.parametrize("lost", ["repodata.json", "tool-1-0.tar.bz2"])
def test_a_failed_download_is_explained(tmp_path, lost):
    (tmp_path / "channel/noarch" / lost).unlink()
    with pytest.raises(UserError, match="Check the network"):
        asyncio.run(conda.install("tool", "tool==1", Reporter()))
    assert conda.installed("tool") is None
