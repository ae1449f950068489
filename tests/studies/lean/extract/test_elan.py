"""Lean through the real elan, with the toolchain at hand linked into an elan home of its own."""

import asyncio
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from proofmill.errors import UserError
from proofmill.progress import Reporter
from proofmill.reading.sources import SourceFile
from proofmill.studies.lean.extract.checkup import check_lean
from proofmill.studies.lean.extract.extraction import extract_file
from proofmill.studies.lean.extract.toolchain import lean_version, prepare, toolchain_for
from tests.support.project import Project

UNPACKED = Path(__file__).parents[4] / ".venv/elan/usr/bin"
ELAN = shutil.which("elan") or shutil.which("elan", path=UNPACKED)

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not ELAN, reason="elan is not installed")]


@pytest.fixture
def work(lean, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(ELAN).parent}{os.pathsep}{os.defpath}")
    monkeypatch.setenv("ELAN_HOME", str(tmp_path / "elan"))
    monkeypatch.delenv("ELAN_TOOLCHAIN", raising=False)
    subprocess.run([ELAN, "toolchain", "link", "linked", lean.prefix], check=True)
    return Project(tmp_path / "work")


def extracted(path):
    file = SourceFile(path, path.name)
    asyncio.run(prepare([file], Reporter()))
    return extract_file(file)


def test_a_project_is_checked_with_the_toolchain_that_it_pins(lean, work):
    work.write("lean-toolchain", "linked\n")
    work.write("lakefile.toml", 'name = "pinned"\n\n[[lean_lib]]\nname = "Base"\n')
    work.write("Base.lean", "theorem base : 1 < 2 := by decide\n")
    path = work.write("Use.lean", "import Base\ntheorem use : 1 < 2 := by exact base\n")
    subprocess.run(["lake", "build", "Base"], cwd=work.root, check=True)
    [theorem] = extracted(path)
    assert (theorem.status, theorem.uses) == ("ok", ("base",))
    assert toolchain_for(path).version == lean.version


def test_a_loose_file_needs_a_default_and_follows_it(work):
    path = work.write("Loose.lean", "theorem loose : 1 = 1 := rfl\n")
    with pytest.raises(UserError, match=r"(?s)is not a working Lean 4.*no default toolchain"):
        extracted(path)
    before = lean_version(path)
    subprocess.run([ELAN, "default", "linked"], check=True)
    assert lean_version(path) != before
    assert [theorem.name for theorem in extracted(path)] == ["loose"]
    [finding] = check_lean([SourceFile(path, path.name)])
    assert "launcher" in finding.text
