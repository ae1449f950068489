import asyncio
import os
import shlex
import subprocess
import sys
import time

import pytest
from filelock import FileLock, Timeout

from proofmill.errors import UserError
from proofmill.progress import Reporter
from proofmill.reading.sources import SourceFile
from proofmill.studies.lean.extract import toolchain
from proofmill.studies.lean.extract.extraction import ExtractionError, extract_file
from proofmill.studies.lean.extract.toolchain import VERSION, lean_version, prepare, toolchain_for

PROOF = (
    "theorem swap (p q : Prop) (h : p ∧ q) : q ∧ p := by\n  obtain ⟨a, b⟩ := h\n  exact ⟨b, a⟩\n"
)


class Listener(Reporter):
    def __init__(self):
        self.notes, self.warnings = [], []

    def note(self, message):
        self.notes.append(message)

    def warn(self, message):
        self.warnings.append(message)


def saved(folder, content=PROOF, name="Proof.lean"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return SourceFile(path, name)


def put_on_path(monkeypatch, folder):
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


def launcher(tmp_path, monkeypatch, script):
    """Stands in for elan: a `lean` on PATH that is no toolchain itself."""
    saved(tmp_path, f"#!/bin/sh\n{script}\n", "launcher/lean").path.chmod(0o755)
    put_on_path(monkeypatch, tmp_path / "launcher")


@pytest.fixture
def small_extractor(lean, tmp_path, monkeypatch):
    """An empty home, the real Lean on PATH, and a program that compiles in a moment."""
    put_on_path(monkeypatch, lean.prefix / "bin")
    monkeypatch.setenv("PROOFMILL_HOME", str(tmp_path / "家, 1"))
    program = saved(tmp_path, 'def main : IO Unit := IO.print "built"\n', "Extractor.lean").path
    monkeypatch.setattr(toolchain, "EXTRACTOR", program)
    return program


def prepared(*files):
    async def side_by_side():
        await asyncio.gather(*(prepare([file], listener) for file in files))

    listener = Listener()
    asyncio.run(side_by_side())
    return listener


def output_of_extractor(file):
    command = toolchain_for(file.path).extractor()
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_the_version_is_found_without_running_a_launcher(tmp_path, monkeypatch):
    launcher(tmp_path, monkeypatch, f"touch {shlex.quote(str(tmp_path / 'ran'))}")
    monkeypatch.delenv("ELAN_TOOLCHAIN", raising=False)
    saved(tmp_path, "leanprover/lean4:v4.20.0\r\n", "lean-toolchain")
    assert lean_version(tmp_path / "deep" / "A.lean") == "leanprover/lean4:v4.20.0"
    assert not (tmp_path / "ran").exists()


def test_with_no_lean_the_version_is_known_before_it_is_installed(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PROOFMILL_HOME", str(tmp_path / "home"))
    assert lean_version(tmp_path / "A.lean") == VERSION
    assert not (tmp_path / "home").exists()


def test_a_broken_lean_on_path_is_named(tmp_path, monkeypatch):
    launcher(tmp_path, monkeypatch, "echo no default toolchain >&2; exit 1")
    with pytest.raises(
        UserError, match=r"(?s)launcher/lean is not a working.*no default toolchain"
    ):
        prepared(saved(tmp_path))


@pytest.mark.slow
def test_a_launcher_is_asked_for_its_toolchain(lean, tmp_path, monkeypatch):
    launcher(tmp_path, monkeypatch, f'exec {shlex.quote(str(lean.program("lean")))} "$@"')
    found = toolchain_for(saved(tmp_path).path)
    assert (found.prefix, found.version) == (lean.prefix.resolve(), lean.version)


@pytest.mark.slow
def test_the_extractor_is_compiled_once_and_again_when_it_changes(small_extractor, tmp_path):
    files = [saved(tmp_path, name=f"{name}.lean") for name in "ABC"]
    assert len(prepared(*files).notes) == 1
    assert prepared(*files).notes == []
    assert len(toolchain_for(files[0].path).extractor()) == 1
    assert output_of_extractor(files[0]) == "built"

    small_extractor.write_text('def main : IO Unit := IO.print "rebuilt"\n')
    assert len(prepared(*files).notes) == 1
    assert output_of_extractor(files[0]) == "rebuilt"


@pytest.mark.slow
@pytest.mark.usefixtures("small_extractor")
def test_with_no_c_compiler_the_extractor_is_interpreted(tmp_path, monkeypatch):
    monkeypatch.setenv("LEAN_CC", str(tmp_path / "absent"))
    file = saved(tmp_path)
    [warning] = prepared(file).warnings
    assert "No C compiler" in warning
    assert "--run" in toolchain_for(file.path).extractor()
    assert output_of_extractor(file) == "built"
    assert prepared(file).notes == []


@pytest.mark.slow
def test_a_toolchain_that_rejects_the_extractor_is_named(small_extractor, tmp_path):
    small_extractor.write_text("def main : IO Unit := removedInThisVersion\n")
    with pytest.raises(UserError, match=r"(?s)cannot compile .* extractor.*removedInThisVersion"):
        prepared(saved(tmp_path))


@pytest.mark.slow
@pytest.mark.usefixtures("lean")
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("Windows.lean", PROOF.replace("\n", "\r\n").encode()),
        ("Marked.lean", PROOF.encode("utf-8-sig")),
        ("Wide.lean", PROOF.encode("utf-16")),
        ("証明 é/it's 交換.lean", PROOF.encode()),
    ],
    ids=["crlf", "bom", "utf-16", "path"],
)
def test_files_as_people_save_them(tmp_path, name, content):
    [theorem] = extract_file(saved(tmp_path, content, name))
    assert (theorem.file, theorem.status, theorem.source) == (name, "ok", PROOF.strip())
    assert [(step.line, step.column, step.tactic) for step in theorem.steps] == [
        (2, 2, "obtain ⟨a, b⟩ := h"),
        (3, 2, "exact ⟨b, a⟩"),
    ]


@pytest.mark.slow
@pytest.mark.usefixtures("lean")
@pytest.mark.parametrize(
    ("source", "timeout", "reason", "retry"),
    [
        ("#eval IO.sleep 600000\n", 0.5, "did not finish within 0.5 s", True),
        ("#eval (IO.Process.exit 7 : IO Unit)\n", 600, "stopped early with status 7", True),
        ("import Mathlib.Tactic\n", 600, r"(?s)needs a Lake project.*Mathlib", False),
    ],
    ids=["slow", "crash", "import"],
)
def test_a_file_that_gives_nothing_says_why(tmp_path, source, timeout, reason, retry):
    with pytest.raises(ExtractionError, match=reason) as caught:
        extract_file(saved(tmp_path, source + PROOF), timeout)
    assert str(caught.value).startswith("Proof.lean: ")
    assert caught.value.retry is retry


@pytest.mark.slow
@pytest.mark.usefixtures("lean")
def test_a_file_does_not_see_api_keys(tmp_path, monkeypatch):
    monkeypatch.setenv("MY_MODEL", "made-up-key")
    source = """#eval show IO Unit from do
  IO.FS.writeFile "seen" ((← IO.getEnv "MY_MODEL").getD "nothing")
"""
    extract_file(saved(tmp_path, source))
    assert (tmp_path / "seen").read_text() == "nothing"


@pytest.mark.slow
@pytest.mark.usefixtures("lean")
def test_lean_does_not_outlive_a_killed_caller(tmp_path):
    source = """#eval do
  let held ← IO.FS.Handle.mk "held" .write
  held.lock
  IO.FS.writeFile "started" ""
  IO.sleep 600000
  held.unlock
"""
    script = (
        "import pathlib, sys; "
        "from proofmill.studies.lean.extract.extraction import SourceFile, extract_file; "
        "extract_file(SourceFile(pathlib.Path(sys.argv[1]), 'Proof.lean'))"
    )
    command, lock = [sys.executable, "-c", script, saved(tmp_path, source).path], tmp_path / "held"
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(tmp_path)}) as caller:
        try:
            while caller.poll() is None and not (tmp_path / "started").exists():
                time.sleep(0.05)
            with pytest.raises(Timeout):
                FileLock(lock).acquire(timeout=0)
        finally:
            caller.kill()
    with FileLock(lock, timeout=120) as freed:
        assert freed.is_locked
