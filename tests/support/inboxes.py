"""A real webhook and a real SMTP server on loopback, which keep what they get."""

import email
import email.policy
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller

from proofmill.toolchain.processes import free_port

TOKEN = "hook-token-5f1c9a"


class _Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.messages.append(json.loads(body))
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def webhook(status=200):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Hook) as server:
        server.messages, server.status = [], status
        server.url = f"json://127.0.0.1:{server.server_port}/{TOKEN}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class _Mailbox:
    def __init__(self, port):
        self.messages = []
        self.url = f"mailto://127.0.0.1:{port}?from=mill@lab.example&to=me@lab.example"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802 (aiosmtpd's name)
        self.messages.append(
            email.message_from_bytes(envelope.content, policy=email.policy.default)
        )
        return "250 OK"


@contextmanager
def mailbox():
    box = _Mailbox(port := free_port())
    controller = Controller(box, hostname="127.0.0.1", port=port, server_hostname="localhost")
    controller.start()
    try:
        yield box
    finally:
        controller.stop()
