import asyncio
import os
import subprocess

import pytest

from proofmill.errors import UserError
from proofmill.progress import Reporter
from proofmill.reading.sources import SourceFile
from proofmill.studies.lean.extract.extraction import ExtractionError, extract_file
from proofmill.studies.lean.extract.lake import project_of
from proofmill.studies.lean.extract.toolchain import prepare
from tests.support.project import Project

FILES = {
    "lakefile.toml": """\
name = "demo"
defaultTargets = ["Demo"]
leanOptions = { autoImplicit = false }

[[lean_lib]]
name = "Demo"
srcDir = "src"

[[require]]
name = "base"
path = "base"
""",
    "base/lakefile.toml": 'name = "base"\n\n[[lean_lib]]\nname = "Base"\n',
    "base/Base.lean": "/-- Old words. -/\ntheorem base (n : Nat) : 0 + n = n := Nat.zero_add n\n",
    "src/Demo.lean": "import Demo.Middle\n",
    "src/Demo/Middle.lean": "import Base\n",
    "src/Demo/Use.lean": """\
import Demo.Middle
theorem first (n : Nat) : 0 + n = n := by exact base n
theorem second : 0 + 1 = 1 := by exact first 1
theorem unbound : 0 + n = n := by exact base n
""",
}


@pytest.fixture
def demo(tmp_path):
    folder = Project(tmp_path / "計画 1")
    for name, text in FILES.items():
        folder.write(name, text)
    return folder


@pytest.fixture
def use(demo):
    return SourceFile(demo.root / "src/Demo/Use.lean", "Use.lean")


def lake(lean, demo, command):
    variables = os.environ | {"PATH": lean.environment["PATH"]}
    subprocess.run([lean.program("lake"), command], cwd=demo.root, env=variables, check=True)


def contents(demo):
    return {path: path.is_file() and path.read_bytes() for path in demo.root.rglob("*")}


def state(file):
    return project_of(file.path).state(file)


def test_the_nearest_project_is_taken_but_never_a_downloaded_package(demo):
    demo.write(".lake/packages/other/lakefile.lean", "import Lake\n")
    assert project_of(demo.root / "base/Base.lean").root == demo.root / "base"
    assert project_of(demo.root / ".lake/packages/other/Other.lean").root == demo.root
    assert project_of(demo.root.parent / "Loose.lean") is None


def test_another_pinned_version_is_refused_before_any_download(demo, use, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PROOFMILL_HOME", str(tmp_path / "home"))
    demo.write("lean-toolchain", "leanprover/lean4:v4.9.0-rc1\n")
    with pytest.raises(UserError, match=r"pins Lean 4\.9\.0-rc1 .* is 4\.33\.0\. Put elan"):
        asyncio.run(prepare([use], Reporter()))
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize("name", ["lakefile.toml", "lake-manifest.json", "lean-toolchain"])
def test_the_configuration_is_part_of_the_state(demo, use, name):
    before = state(use)
    demo.write(name, '{"packages": [3, {}]}')
    assert state(use)["lake project"] != before["lake project"]


@pytest.mark.parametrize(
    "header", ["import A.«b c»", "module\npublic meta import A.«b c»", "import all\n  A.«b c» -- x"]
)
def test_each_way_of_importing_is_followed(demo, header):
    file = SourceFile(demo.write("X.lean", header), "X.lean")
    before = state(file)
    demo.write(".lake/build/lib/lean/A/Other.trace", '{"depHash": "1"}')
    assert state(file) == before
    demo.write(".lake/build/lib/lean/A/b c.trace", '{"depHash": "1"}')
    assert state(file) != before


@pytest.mark.slow
def test_an_unbuilt_project_is_left_as_it_is(lean, demo, use):
    for _ in ("without a manifest", "with one"):
        before = contents(demo)
        with pytest.raises(ExtractionError, match=r"Run `lake build` in .*計画 1") as caught:
            extract_file(use)
        assert caught.value.retry
        assert contents(demo) == before
        lake(lean, demo, "update")


@pytest.mark.slow
def test_a_built_project_gives_its_imports_names_and_options(lean, demo, use):
    demo.write("lean-toolchain", f"leanprover/lean4:v{lean.version}\n")
    lake(lean, demo, "build")
    before, built = contents(demo), state(use)
    first, second, unbound = extract_file(use)
    assert contents(demo) == before
    [premise] = first.steps[0].premises
    assert (premise.name, premise.module, premise.doc.strip()) == ("base", "Base", "Old words.")
    assert [each.module for each in second.steps[0].premises] == ["Demo.Use"]
    assert unbound.status == "error"

    demo.write("base/Base.lean", FILES["base/Base.lean"].replace("Old", "New"))
    with pytest.raises(ExtractionError, match="out of date"):
        extract_file(use)
    lake(lean, demo, "build")
    assert state(use)["built imports"] != built["built imports"]
    assert extract_file(use)[0].steps[0].premises[0].doc.strip() == "New words."
