import asyncio
import gzip
import json
import socket
import ssl
from contextlib import aclosing

import httpx2
import psutil
import pytest
import trustme

from proofmill.config.settings import Model
from proofmill.llm.http import transport
from proofmill.llm.http.connection import Connection
from proofmill.llm.http.credentials import Credentials
from tests.support.model_server import ModelServer, failure

PAYLOAD = {"model": "m", "messages": [{"role": "user", "content": "hi"}]}


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("MY_KEY", "sk-1")


def connect(url):
    credentials = Credentials(Model(base_url=url, model="m", api_key_env="MY_KEY"))
    return aclosing(Connection(url, credentials, 1, 30))


def over(url, exchange=lambda connection: connection.chat(PAYLOAD)):
    async def once():
        async with connect(url) as connection:
            return await exchange(connection)

    return asyncio.run(once())


@pytest.fixture
def secure(tmp_path):
    """A server whose certificate comes from an authority of its own, kept in ca.pem."""
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with ModelServer(lambda body: "secret", tls) as server:
        yield server


def test_an_authority_named_in_the_environment_is_trusted(secure, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    assert "secret" in over(secure.url).body


def test_nothing_is_sent_to_a_server_with_an_unknown_certificate(secure):
    response = over(secure.url)
    assert (response.status, response.connected, secure.paths) == (None, False, [])
    assert "certificate" in response.body


@pytest.mark.parametrize(
    ("body", "status"), [(gzip.compress(b"whole"), 200), (b"broken", None)], ids=["whole", "broken"]
)
def test_a_compressed_body_is_unpacked_or_counts_as_lost(body, status):
    with ModelServer(lambda _: failure(200, body, {"Content-Encoding": "gzip"})) as server:
        response = over(server.url)
    assert response.status == status
    assert (response.body == "whole") == (status == 200)


def test_a_request_names_its_host_and_its_length():
    with ModelServer(lambda body: "ok") as server:
        over(server.url)
    [headers] = server.headers
    assert server.url == f"http://{headers['Host']}/v1"
    assert headers["Content-Length"] == str(len(json.dumps(PAYLOAD)))
    assert "Transfer-Encoding" not in headers


def test_a_response_that_the_client_stumbles_over_counts_as_lost():
    async def respond(reader, writer):
        await reader.readuntil(b"}]}")
        writer.write("HTTP/1.1 503 Non prêt\r\nContent-Length: 0\r\n\r\n".encode("latin-1"))
        writer.close()

    async def once():
        async with await asyncio.start_server(respond, "127.0.0.1") as server:
            url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
            async with connect(url) as connection:
                return await connection.chat(PAYLOAD)

    response = asyncio.run(once())
    assert (response.status, response.connected) == (None, True)


def test_a_waiting_connection_is_kept_alive():
    def options_of_the_client(body):
        port = int(server.url.split(":")[2].removesuffix("/v1"))
        [client] = [
            each for each in psutil.Process().net_connections() if each.raddr[1:] == (port,)
        ]
        with socket.fromfd(client.fd, client.family, client.type) as link:
            alive = link.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)
            return f"<{bool(alive)} {link.getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPINTVL)}>"

    with ModelServer(options_of_the_client) as server:
        assert f"<True {transport.PROBE_SECONDS}>" in over(server.url).body


@pytest.mark.parametrize("variable", ["http_proxy", "all_proxy"])
def test_an_http_proxy_in_the_environment_is_used(monkeypatch, variable):
    for name in ("http_proxy", "HTTP_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with ModelServer(lambda body: "by proxy") as proxy:
        monkeypatch.setenv(variable, proxy.url.removesuffix("/v1"))
        assert "by proxy" in over("http://model.invalid/v1").body


def test_the_sdk_sends_only_the_named_key(monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "ambient")

    def post(sdk):
        return sdk.post("/chat/completions", cast_to=httpx2.Response, body=PAYLOAD)

    with ModelServer(lambda body: "ok") as server:
        over(server.url, lambda connection: connection.attempt(post))
    [headers] = server.headers
    assert headers["Authorization"] == "Bearer sk-1"
    assert "ambient" not in repr(headers)
