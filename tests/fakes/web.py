"""A made-up internet: names resolve by a table, and requests reach a function, never a socket."""

from ipaddress import ip_address

import httpx2

from research_services.sources.web import network

PUBLIC = "93.184.215.14"


class FakeWeb:
    """`pages` maps an address to HTML, bytes, an `httpx2.Response` or a function that gives one."""

    def __init__(self, monkeypatch):
        self.pages = {}
        self.hosts = {}  # a name's addresses, or a function that gives them; else PUBLIC
        self.requests = []
        monkeypatch.setattr(network, "resolve", self._resolve)
        monkeypatch.setattr(network, "page_client", self._client)

    @property
    def fetched(self):
        return [_address(request) for request in self.requests]

    async def _resolve(self, host):
        ips = self.hosts.get(host, [host if host[-1].isdigit() else PUBLIC])
        return [ip_address(ip) for ip in (ips() if callable(ips) else ips)]

    def _client(self, *, direct):
        return httpx2.AsyncClient(transport=httpx2.MockTransport(self._respond))

    def _respond(self, request):
        self.requests.append(request)
        page = self.pages.get(_address(request), httpx2.Response(404))
        page = page(request) if callable(page) else page
        if isinstance(page, str):
            return httpx2.Response(200, html=page)
        return httpx2.Response(200, content=page) if isinstance(page, bytes) else page


def redirect(address):
    return httpx2.Response(302, headers={"Location": address})


def _address(request):
    return f"{request.url.scheme}://{request.headers['host']}{request.url.raw_path.decode()}"
