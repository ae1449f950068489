"""A SOCKS5 proxy on loopback, which connects every host name to that port on loopback."""

import select
import socket
import socketserver
import threading


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        client = self.request
        self._take(self._take(2)[1])
        client.sendall(b"\x05\x00")
        *_, kind, length = self._take(5)
        assert kind == 3, "the client must leave the name for the proxy to look up"
        self.server.hosts.append(self._take(length).decode())
        with socket.create_connection(("127.0.0.1", int.from_bytes(self._take(2)))) as target:
            client.sendall(b"\x05\x00\x00\x01" + bytes(6))
            peers = {client: target, target: client}
            while data := (source := select.select(peers, [], [])[0][0]).recv(65536):
                peers[source].sendall(data)

    def _take(self, size):
        return self.request.recv(size, socket.MSG_WAITALL)


class SocksProxy(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.url = f"socks5://127.0.0.1:{self.server_address[1]}"
        self.hosts = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
