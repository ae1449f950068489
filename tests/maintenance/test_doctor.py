import json
import shutil
import socket
import sys
from types import SimpleNamespace

import pytest

from tests.support.file_server import file_server
from tests.support.project import Project

pytestmark = pytest.mark.slow

KEY = "sk-0123456789abcdef0123"


@pytest.fixture
def host():
    with file_server() as server:
        server.pages["/v1/models"] = json.dumps({"data": [{"id": "big"}]}).encode()
        yield server


@pytest.fixture
def here(tmp_path, host, monkeypatch):
    monkeypatch.setenv("PROOFMILL_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("A_KEY", KEY)
    monkeypatch.setenv("PATH", str(tmp_path / "tools/bin"))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=50e9))
    model = {"base_url": f"{host.url}/v1", "model": "big", "api_key_env": "A_KEY"}
    return Project(tmp_path / "w", {"models.a": model, "logic.aac": {"models": ["a"]}})


def line_about(project, subject):
    """The first line about `subject`, after checking that the status agrees with the lines."""
    finished = project.call("doctor")
    lines = [" ".join(line.split()) for line in finished.out.splitlines()]
    assert finished.status == (2 if any(line.startswith("problem") for line in lines) else 0)
    assert KEY not in finished.out + finished.err
    return next(line for line in lines if f" {subject}: " in line)


def test_a_sound_workspace_costs_one_request_and_is_left_as_it_was(here, host, tmp_path):
    finished = here.call("doctor")

    assert (finished.status, finished.out.splitlines()[-1]) == (0, "0 problems, 0 warnings.")
    assert host.requests == [("/v1/models", f"Bearer {KEY}")]
    assert f"GET {host.url}/v1/models, with the key in A_KEY" in finished.err
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["proofmill.toml"]


@pytest.mark.parametrize(
    ("page", "level", "mend"),
    [
        ((401, f"bad key {KEY}".encode()), "problem", "Check the API key"),
        ((404, b""), "warning", "usually ends in /v1"),
        ((503, b"busy"), "warning", "Try again later"),
        (b"<html>", "warning", "usually ends in /v1"),
        (b'{"data": [{"id": "big-2"}]}', "warning", "Did you mean 'big-2'?"),
        (b'{"data": [{"id": "models/big"}]}', "ok", "lists 'big'"),
    ],
)
def test_what_an_endpoint_answers(here, host, page, level, mend):
    host.pages["/v1/models"] = page
    line = line_about(here, "models.a")
    assert line.startswith(level) and mend in line


def test_a_server_that_is_down(here):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        here.config["models.a"]["base_url"] = f"http://127.0.0.1:{deaf.getsockname()[1]}/v1"
        assert line_about(here, "models.a").startswith("problem models.a: cannot connect")


def test_a_missing_key_is_a_problem_only_for_a_model_in_use(here, host, monkeypatch):
    monkeypatch.delenv("A_KEY")
    here.config["models.spare"] = here.config["models.a"]

    assert line_about(here, "models.a").startswith("problem")
    assert line_about(here, "models.spare").startswith("warning")
    assert host.requests == []


def test_local_models_and_lean_are_looked_for_and_not_installed(here, tmp_path):
    here.config["models.hub"] = {"local": "owner/repo"}
    here.config["models.file"] = {"local": here.write("m.gguf", "text")}
    here.config["lean.proofs"] = {"models": ["hub", "file"], "methods": ["stepwise"]}

    assert "`proofmill run` downloads it" in line_about(here, "models.hub")
    assert line_about(here, "models.file").startswith("problem")
    assert line_about(here, "local server").startswith("warning")
    assert line_about(here, "Lean").startswith("warning Lean: Lean is not installed")
    assert not (tmp_path / "home").exists()


def test_a_lean_launcher_is_not_started(here, tmp_path):
    here.write("../tools/bin/lean", f"#!/bin/sh\n: > '{tmp_path}/started'\n").chmod(0o755)
    here.config["lean.proofs"] = {"models": ["a"], "methods": ["stepwise"]}

    assert "was not tried" in line_about(here, "Lean")
    assert not (tmp_path / "started").exists()


def test_one_fault_hides_no_other(here, monkeypatch):
    here.config["logic.lost"] = {"models": ["a"], "source": "nowhere.jsonl"}
    here.config["models.base"] = {"local": "owner/repo"}
    here.config["finetune.tuned"] = {"base": "base", "experiment": "aac"}
    here.write("cache/replies/format", "99")
    here.write("sql/mine.sql", "selec")
    monkeypatch.setitem(sys.modules, "peft", None)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1e6))
    out = here.call("doctor").out

    problems = {line.split()[1] for line in out.splitlines() if line.startswith("problem")}
    assert problems == {"logic.lost:", "sql:", "training:", "cache:", "disk:"}


def test_a_faulty_config_names_its_key(here, host):
    here.config["logic.aac"]["modles"] = ["a"]

    assert "Did you mean 'models'?" in line_about(here, "config")
    assert host.requests == []


def test_a_cache_that_does_not_open_is_a_problem(here):
    here.write("cache/replies/cache.db", "junk" * 99)
    assert "cache export" in line_about(here, "cache")


def test_models_that_are_never_asked_cost_no_request(here, host):
    here.config["models.a"] = {"model": "big"}
    here.config["models.old"] = {"replies": "old.jsonl"}
    assert line_about(here, "models.a").startswith("ok models.a: It has no base_url")
    assert line_about(here, "models.old").startswith("warning")
    here.write("old.jsonl", '{"id": 1, "reply": "True"}\n')
    assert line_about(here, "models.old").startswith("ok models.old: Found 1 file")
    assert host.requests == []
