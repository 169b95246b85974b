"""Which machine a page's address leads to, and the clients that go there."""

import asyncio
import socket
from importlib.metadata import version
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

import httpx2

from research_core.errors import WrongCall

USER_AGENT = f"research-graph/{version('research-graph')}"
_NAT64 = ip_network("64:ff9b::/96")
_IPV6_UNICAST = ip_network("2000::/3")
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")  # older Pythons take most of these for global

Ip = IPv4Address | IPv6Address


async def resolve(host: str) -> list[Ip]:
    """Raises `OSError` for a name that nobody knows."""
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(ip_address(entry[4][0]) for entry in found))


def is_public(ip: Ip) -> bool:
    if isinstance(ip, IPv4Address):
        return ip.is_global and not ip.is_multicast and ip not in _PROTOCOL_ASSIGNMENTS
    # Some IPv6 addresses only wrap an IPv4 one.
    wrapped = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
    return is_public(wrapped) if wrapped else ip.is_global and ip in _IPV6_UNICAST


def page_client(*, direct: bool) -> httpx2.AsyncClient:
    """`direct` is for the user's own network, which a proxy cannot reach."""
    # Connections are pooled by IP, so a kept one would skip the next host's certificate check.
    limits = httpx2.Limits(max_keepalive_connections=0)
    transport = httpx2.AsyncHTTPTransport(limits=limits) if direct else None
    return client("A page", limits=limits, transport=transport)


def client(service: str, **options: Any) -> httpx2.AsyncClient:
    """Trusts the system's certificates, obeys its proxy and follows no redirect. This blocks."""
    try:
        return httpx2.AsyncClient(timeout=None, **options)
    except (ImportError, OSError, ValueError, httpx2.InvalidURL):
        raise WrongCall(
            f"{service} cannot be reached with the proxy or certificates that are set; "
            "check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE."
        ) from None


async def body_of(response: httpx2.Response, most_bytes: int) -> bytes:
    """Stops soon after `most_bytes`, counted unpacked, so a longer body means there was more."""
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > most_bytes:
            break
    return bytes(body)
