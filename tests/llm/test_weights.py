import importlib
import json
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from proofmill.config.settings import Model
from proofmill.errors import UserError
from proofmill.llm.weights import local_identity, local_weights
from proofmill.progress import Reporter

FILES = ["config.json", "model.safetensors", "README.md", "onnx/model.onnx", "small.gguf"]


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.server.down:
            return
        info = {"id": "a/b", "sha": self.server.commit}
        info["siblings"] = [{"rfilename": name} for name in FILES]
        body = json.dumps(info).encode() if self.path.startswith("/api/") else b"GGUF"
        self.send_response(200 if "/a/b/" in self.path else 404)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", '"1"')
        self.send_header("X-Repo-Commit", self.server.commit)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def do_HEAD(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    # Loaded later, the library would keep the stand-in's address for the tests that follow.
    importlib.import_module("huggingface_hub.constants")
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.commit, server.down = "1" * 40, False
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
    return lambda local: local_weights(Model(local=local), tmp_path, tmp_path / "cache", Reporter())


def test_a_workspace_keeps_its_first_revision(hub, identity):
    first = identity("a/b")
    hub.commit = "2" * 40
    assert identity("a/b") == first
    assert first["revision"] == "1" * 40
    assert identity("a/b", cache="other")["revision"] == "2" * 40


def test_a_recorded_revision_needs_no_hub_library(tmp_path, identity):
    identity("a/b")
    script = (
        "import sys, pathlib, proofmill.llm.weights as w;"
        "w.local_identity(w.Model(local='a/b'), pathlib.Path(), pathlib.Path('cache'));"
        "sys.exit('huggingface_hub' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0


def test_only_the_needed_files_are_downloaded(download):
    assert sorted(path.name for path in download("a/b").glob("[!.]*")) == FILES[:2]
    assert download("a/b/small.gguf").read_bytes() == b"GGUF"
    with pytest.raises(UserError, match=r"Did you mean 'small\.gguf'"):
        download("a/b/smal.gguf")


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
        ("a/typo", "x", "no such model"),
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
