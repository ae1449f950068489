"""A loopback stand-in for Hugging Face that has one data set."""

import hashlib
import importlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

OLD, NEW = "1" * 40, "2" * 40
_PATH = re.compile(r"(/api)?/datasets/([^/]+/[^/]+)/(?:resolve|revision)/([^/]+)/?(.*)")


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(f"{self.command} {self.path}")
        if self.server.down:
            return
        status, headers, body = self.page()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers, **self.server.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def page(self):
        hub, asked = self.server, _PATH.fullmatch(urlsplit(self.path).path)
        if not asked or asked[2] != "lab/arguments":
            return 401, {"X-Error-Code": "RepoNotFound"}, b""
        if hub.token and (sent := self.headers["Authorization"]) != f"Bearer {hub.token}":
            return 401, {"X-Error-Code": "GatedRepo", "X-Error-Message": f"Refused {sent}"}, b""
        commit = hub.branches.get(unquote(asked[3]), asked[3])
        if commit not in hub.files:
            return 404, {"X-Error-Code": "RevisionNotFound"}, b""
        if asked[1]:
            siblings = [{"rfilename": name} for name in hub.files[commit]]
            return 200, {}, json.dumps({"id": asked[2], "siblings": siblings}).encode()
        if (body := hub.files[commit].get(unquote(asked[4]))) is None:
            return 404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit}, b""
        return 200, {"ETag": f'"{hashlib.sha1(body).hexdigest()}"', "X-Repo-Commit": commit}, body

    def do_HEAD(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@contextmanager
def dataset_hub(monkeypatch, home):
    """Serves lab/arguments. `files` maps a commit to its files, and a `token` makes it gated."""
    # Loaded later, the library would keep the stand-in's address for the tests that follow.
    importlib.import_module("huggingface_hub.constants")
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.files, server.branches = {OLD: {}, NEW: {}}, {"main": OLD}
        server.requests, server.headers, server.down, server.token = [], {}, False, None
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_TOKEN", "hf_made_up")
        monkeypatch.setenv("PROOFMILL_HOME", str(home))
        try:
            yield server
        finally:
            server.shutdown()
