"""A loopback server that answers GET requests from a dictionary."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers.get("authorization")))
        page = self.server.pages.get(self.path, (404, b"no such page"))
        status, body, *headers = page if isinstance(page, tuple) else (200, page)
        self.send_response(status)
        for name, value in (headers[0] if headers else {"content-length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@contextmanager
def file_server():
    """`pages` maps a path to bytes, to (status, bytes) or to (status, bytes, headers)."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.pages, server.requests = {}, []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
