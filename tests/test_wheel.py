"""The wheel, built from the tracked files and installed away from the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from tests.support.project import endpoint, toml

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
PLACES = {"src/proofmill/": "proofmill/", "flows/": "proofmill/flows/", "sql/": "proofmill/sql/"}
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


def call(*command, cwd):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def tracked():
    if not (ROOT / ".git").exists():
        pytest.skip("it needs a git checkout, to know which files are tracked")
    names = call("git", "ls-files", "-z", cwd=ROOT).split("\0")[:-1]
    return [name for name in names if not (ROOT / name).is_symlink()]


@pytest.fixture(scope="module")
def wheel(tracked, tmp_path_factory):
    """Built in a copy, since an old build/ or egg-info would bring in files of its own."""
    source = tmp_path_factory.mktemp("source")
    for name in tracked:
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(ROOT / name, source / name)
    call(*PIP, "wheel", "--no-deps", "--no-build-isolation", "--no-index", ".", cwd=source)
    [path] = source.glob("*.whl")
    return path


def test_the_wheel_holds_every_tracked_file_of_the_package(wheel, tracked):
    expected = {
        place + name.removeprefix(folder)
        for name in tracked
        for folder, place in PLACES.items()
        if name.startswith(folder)
    }
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    assert {name for name in names if name.startswith("proofmill/")} == expected
    assert any(name.endswith("licenses/LICENSE") for name in names)


def test_the_installed_wheel_runs_every_study_and_reports(wheel, tmp_path, server, prefect_api):
    environment = tmp_path / "venv"
    venv.create(environment, symlinks=True)
    python, command = environment / "bin" / "python", environment / "bin" / "proofmill"
    call(*PIP, "--python", python, "install", "--no-deps", "--no-index", wheel, cwd=tmp_path)
    # A folder named in a .pth file lends its packages, but not its own .pth: the editable install.
    [site] = environment.glob("lib/*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib") + "\n")
    where = "import proofmill.sql, proofmill.flows as f; print(f.__file__)"
    assert call(python, "-c", where, cwd=tmp_path).startswith(str(site))

    call(command, "init", "study", cwd=tmp_path)
    config = tmp_path / "study" / "proofmill.toml"
    keys = "".join(f"{key} = {toml(value)}\n" for key, value in endpoint(server).items())
    starter = config.read_text("utf-8")
    config.write_text(re.sub(r"(?m)^local = .+\nquantize = .+\n", keys, starter), "utf-8")
    call(command, "run", cwd=config.parent)
    call(command, "report", "--output", "report.html", cwd=config.parent)

    query = "select distinct experiment from llm_calls where status = 'ok' order by all"
    rows = json.loads(call(command, "sql", query, "--format", "json", cwd=config.parent))
    assert [row["experiment"] for row in rows] == ["aac", "mock", "samples"]
    assert "zero_shot+verify" in (config.parent / "report.html").read_text("utf-8")
