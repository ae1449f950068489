"""Builds the HTTP client: aiohttp under the SDK, with TCP keep-alive and proxy support.

The variables `https_proxy`, `http_proxy`, `all_proxy` and `no_proxy` are followed, and may name an
HTTP or a SOCKS proxy. Loopback addresses are always reached directly.
"""

import os
import socket
import ssl
import urllib.request
from contextlib import suppress
from functools import cache, partial
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit
from weakref import WeakSet

import aiohttp
import httpx2
import openai
from aiohttp.connector import Connection
from aiohttp_socks import ProxyConnector
from httpx_aiohttp.httpx2 import AiohttpTransport

from proofmill.errors import UserError

_CONNECT_SECONDS = 15
# Servers close idle connections after about five seconds, and a request on a closed one is lost.
_IDLE_SECONDS = 4
PROBE_SECONDS = 30
"""Seconds between TCP keep-alive probes, which stop a gateway from dropping a long generation."""
_PROBE_OPTIONS = [
    getattr(socket, name)
    for name in ("TCP_KEEPIDLE", "TCP_KEEPALIVE", "TCP_KEEPINTVL")
    if hasattr(socket, name)
]
_SOCKS_SCHEMES = {
    "socks": "socks5",
    "socks5": "socks5",
    "socks5h": "socks5",
    "socks4": "socks4",
    "socks4a": "socks4",
}


_probed: WeakSet[object] = WeakSet()


class _Connector(aiohttp.TCPConnector):
    """Turns on TCP keep-alive for each new connection, also for one through a SOCKS proxy."""

    async def connect(self, *arguments: Any, **keywords: Any) -> Connection:
        connection = await super().connect(*arguments, **keywords)
        if connection.transport and connection.protocol not in _probed:
            _probed.add(connection.protocol)
            link = connection.transport.get_extra_info("socket")
            with suppress(OSError):  # It has closed already, which the request will find.
                link.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
                for option in _PROBE_OPTIONS:
                    link.setsockopt(socket.IPPROTO_TCP, option, PROBE_SECONDS)
        return connection


class _SocksConnector(_Connector, ProxyConnector):
    pass


def open_client(base_url: str, slots: int) -> httpx2.AsyncClient:
    tls = _tls(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))
    session = partial(_session, _proxy_for(base_url), tls, slots)
    return openai.DefaultAsyncHttpxClient(
        transport=AiohttpTransport(verify=tls, client=session),
        timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
        trust_env=False,
        follow_redirects=False,
    )


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        address = ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


@cache
def _tls(*_trusted: str | None) -> ssl.SSLContext:
    """Reading the certificates costs as much as dozens of requests, so all clients share them.

    The arguments are the variables that httpx2 finds them by, so that a change is noticed.
    """
    return httpx2.create_ssl_context()


def _proxy_for(url: str) -> str | None:
    parts, proxies = urlsplit(url), urllib.request.getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or is_loopback(url) or urllib.request.proxy_bypass(parts.netloc):
        return None
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    if urlsplit(proxy).scheme not in ("http", "https", *_SOCKS_SCHEMES):
        # The address is not quoted, since it may hold a password.
        raise UserError(
            f"{parts.scheme}_proxy or all_proxy names an unknown kind of proxy. "
            "Write http://HOST:PORT or socks5://HOST:PORT."
        )
    return proxy


def _session(proxy: str | None, tls: ssl.SSLContext, slots: int) -> aiohttp.ClientSession:
    settings: dict[str, Any] = {"ssl": tls, "limit": slots, "keepalive_timeout": _IDLE_SECONDS}
    parts = urlsplit(proxy or "")
    if scheme := _SOCKS_SCHEMES.get(parts.scheme):
        address = parts._replace(scheme=scheme).geturl()
        # The proxy looks up the name, since this machine may not know it.
        connector = _SocksConnector.from_url(address, rdns=True, **settings)
        return aiohttp.ClientSession(connector=connector)
    return aiohttp.ClientSession(connector=_Connector(**settings), proxy=proxy)
