import importlib
import json
import re
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from proofmill.config.settings import Model
from proofmill.errors import UserError
from proofmill.llm.local.weights import local_identity, local_weights
from proofmill.progress import Reporter
from proofmill.toolchain.checkpoints import files_of

FILES = ["config.json", "model.safetensors", "README.md", "onnx/model.onnx", "small.gguf"]
OLD, NEW = "1" * 40, "2" * 40
INDEX = "model.safetensors.index.json"


class Hub(BaseHTTPRequestHandler):
    """The repository a/b. As a mirror, it lists the files of a branch and not of a commit."""

    def do_GET(self):
        if self.server.down:
            return
        commit, body = self.page()
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(body)))
        if body:
            self.send_header("ETag", '"1"')
            self.send_header("X-Repo-Commit", commit)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def page(self):
        hub = self.server
        if asked := re.fullmatch(r"/api/models/a/b/revision/(\w+)", self.path):
            commit = hub.commit if asked[1] == "main" else None if hub.is_mirror else asked[1]
            if commit in hub.files:
                siblings = [{"rfilename": name} for name in hub.files[commit]]
                info = {"id": "a/b", "sha": commit, "siblings": siblings}
                return commit, json.dumps(info).encode()
        if asked := re.fullmatch(r"/a/b/resolve/(\w+)/(.+)", self.path):
            commit = hub.commit if hub.ignores_commits else asked[1]
            return commit, hub.files.get(commit, {}).get(asked[2], b"")
        return None, b""

    def do_HEAD(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    # Loaded later, the library would keep the stand-in's address for the tests that follow.
    importlib.import_module("huggingface_hub.constants")
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.commit = OLD
        server.down = server.is_mirror = server.ignores_commits = False
        server.files = {OLD: dict.fromkeys(FILES, b"GGUF"), NEW: dict.fromkeys(FILES, b"newer")}
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("PROOFMILL_HOME", str(tmp_path / "home"))
        yield server
        server.shutdown()


@pytest.fixture
def identity(tmp_path):
    return lambda local, cache="cache", **keys: local_identity(
        Model(local=local, **keys), tmp_path, tmp_path / cache
    )


@pytest.fixture
def download(tmp_path):
    return lambda local, **keys: local_weights(
        Model(local=local, **keys), tmp_path, tmp_path / "cache", Reporter()
    )


on_hub_and_mirror = pytest.mark.parametrize("is_mirror", [False, True], ids=["hub", "mirror"])


def test_a_workspace_keeps_its_first_revision(hub, identity):
    first = identity("a/b")
    hub.commit = NEW
    assert identity("a/b") == first
    assert first["revision"] == OLD
    assert identity("a/b", cache="other")["revision"] == NEW


def test_a_recorded_revision_needs_no_hub_library(tmp_path, identity):
    identity("a/b")
    script = (
        "import sys, pathlib, proofmill.llm.local.weights as w;"
        "w.local_identity(w.Model(local='a/b'), pathlib.Path(), pathlib.Path('cache'));"
        "sys.exit('huggingface_hub' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0


@on_hub_and_mirror
def test_only_the_needed_files_are_downloaded(hub, download, is_mirror):
    hub.is_mirror = is_mirror
    assert sorted(path.name for path in download("a/b").glob("[!.]*")) == FILES[:2]
    assert download("a/b/small.gguf").read_bytes() == b"GGUF"
    with pytest.raises(UserError, match=r"Did you mean 'small\.gguf'"):
        download("a/b/smal.gguf")


@on_hub_and_mirror
@pytest.mark.parametrize("revision", [None, OLD])
def test_a_pinned_commit_is_downloaded_after_its_branch_has_moved_on(
    hub, identity, download, is_mirror, revision
):
    needed = ["config.json", "model-1.safetensors", "model-2.safetensors", "tokenizer.json"]
    hub.is_mirror, hub.files[OLD] = is_mirror, dict.fromkeys(needed, b"older")
    hub.files[OLD][INDEX] = json.dumps({"weight_map": {"x": needed[1], "y": needed[2]}}).encode()
    identity("a/b", revision=revision)
    hub.commit = NEW

    files = files_of(download("a/b", revision=revision))
    assert {path.name: path.read_bytes() for path in files} == dict.fromkeys(needed, b"older")


@on_hub_and_mirror
def test_a_failure_says_what_was_asked(hub, identity, download, is_mirror):
    hub.is_mirror = is_mirror
    with pytest.raises(UserError, match=r"127\.0\.0\.1:.* files at revision 'v2', and .* 404"):
        download("a/b", revision="v2")
    with pytest.raises(UserError, match=r"no files of 'a/b' at commit 3{40}\. Check"):
        download("a/b", revision="3" * 40)
    hub.files[OLD]["model.safetensors"] = b""
    with pytest.raises(UserError, match=f"for model.safetensors at commit {OLD}, and .* 404"):
        download("a/b")
    hub.commit, _ = NEW, hub.files.pop(OLD)
    with pytest.raises(UserError, match=f"at commit {OLD}. This workspace keeps that commit"):
        download("a/b")


def test_another_commits_files_never_pass_for_the_pinned_ones(hub, download):
    hub.commit, hub.is_mirror, hub.ignores_commits = NEW, True, True
    with pytest.raises(UserError, match=f"at commit {OLD}, and offers that of {NEW}"):
        download("a/b", revision=OLD)


def test_offline_a_downloaded_revision_serves(hub, identity, download):
    folder = download("a/b")
    hub.down = True
    assert identity("a/b", cache="other") == identity("a/b")
    assert download("a/b") == folder
    with pytest.raises(UserError, match="Check the network"):
        identity("a/b", revision="v2")


def test_a_folder_is_known_by_its_content_and_settings(tmp_path, identity, download):
    shutil.copytree(download("a/b"), tmp_path / "one")
    shutil.copytree(tmp_path / "one", tmp_path / "two")
    (tmp_path / "two/README.md").write_text("notes")
    first = identity("one")
    assert identity("two", concurrency=4) == first
    for keys in ({"context": 64}, {"quantize": "q8_0"}, {"template": "x"}):
        assert identity("one", **keys) != first
    (tmp_path / "one/model.safetensors").write_text("retrained")
    assert identity("one") != first


@pytest.mark.parametrize(
    ("local", "file", "message"),
    [
        ("a/typo", "x", "Check the name"),
        ("./gone", "x", "is not found"),
        ("m.gguf", "m.gguf", "not a GGUF file"),
        ("m", "m/adapter_config.json", "only an adapter"),
        ("m", "m/q4.gguf", "Name one"),
        ("m", "m/pytorch_model.bin", "lacks config"),
        ("a/b", "cache/local-models.json", "damaged"),
    ],
)
def test_an_unusable_model_is_explained(tmp_path, identity, local, file, message):
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).touch()
    with pytest.raises(UserError, match=message):
        identity(local)
