"""Get the bytes at an address, and go nowhere that whoever chose the address may not send us."""

import asyncio
from dataclasses import dataclass, field, replace

import httpx2
from protego import Protego

from research_core.errors import Outage, RateLimited, ResearchError, Unopened
from research_services.environment import Environment
from research_services.readers.parsed import MAX_FILE_MB
from research_services.retries import retry_after
from research_services.sources.web import network
from research_services.sources.web.caller import Caller, Recent
from research_services.sources.web.filters import Chooser, WebFilter, site_of

MAX_REDIRECTS = 5
AT_ONCE = 4  # from one host
_ROBOTS_BYTES = 500_000  # RFC 9309 lets a crawler ignore the rest
_CONNECT_SECONDS = 10  # for one of a host's addresses; the next may answer
_HEADERS = {"User-Agent": network.USER_AGENT, "Accept": "*/*", "Accept-Encoding": "gzip"}


@dataclass(frozen=True)
class Download:
    url: httpx2.URL  # after the redirects
    status: int
    headers: httpx2.Headers
    charset: str | None
    body: bytes
    is_public: bool  # else it came from the user's own network


@dataclass(frozen=True)
class _Trip:
    """The rules for one address and its redirects."""

    start: httpx2.URL
    chooser: Chooser
    sites: WebFilter
    most_bytes: int = MAX_FILE_MB * 2**20
    # A name is resolved once, so that it cannot turn private between two redirects.
    hosts: dict[str, list[network.Ip]] = field(default_factory=dict)

    def may_be_private(self, url: httpx2.URL) -> bool:
        same_server = (url.host, url.port) == (self.start.host, self.start.port)
        return self.chooser is Chooser.OPERATOR and same_server


class Downloader:
    def __init__(self, sites: WebFilter, environment: Environment) -> None:
        self._sites = sites
        self._environment = environment
        self._public = network.page_client(direct=False)
        self._private = network.page_client(direct=True)
        self._robots = Recent[Protego](seconds=3600, most=200)

    async def get(self, address: str, chooser: Chooser) -> Download:
        """Raises `Unopened` if the page is refused or missing, and `Outage` if it may come back."""
        trip = _Trip(_url(address), chooser, self._sites)

        async def attempt() -> Download:
            download = await self._follow(trip)
            if download.status != 200:
                raise _failure(download)
            if len(download.body) > trip.most_bytes:
                raise Unopened(f"it is larger than {MAX_FILE_MB} MB")
            return download

        return await Caller(trip.start.host, self._environment, AT_ONCE).call(attempt)

    async def aclose(self) -> None:
        await self._public.aclose()
        await self._private.aclose()

    async def _follow(self, trip: _Trip) -> Download:
        url = trip.start
        for _ in range(MAX_REDIRECTS + 1):
            if not trip.sites.allows(str(url), None):
                raise Unopened(f"the site filters rule out {url.host}")
            ips = await _checked_ips(url, trip)
            if trip.chooser is Chooser.MODEL and not await self._robots_allow(url):
                raise Unopened(f"the robots.txt of {url.host} does not allow it")
            download = await self._request(url, ips, trip.most_bytes)
            if download.status not in (301, 302, 303, 307, 308):
                return download
            url = _url(download.headers.get("location", ""), url)
        raise Unopened(f"it redirects more than {MAX_REDIRECTS} times")

    async def _request(self, url: httpx2.URL, ips: list[network.Ip], most_bytes: int) -> Download:
        is_public = network.is_public(ips[0])
        client = self._public if is_public else self._private
        problem = ""
        for ip in ips:
            try:
                response = await client.send(_pinned(url, ip), stream=True)
                try:
                    body = await network.body_of(response, most_bytes if response.is_success else 0)
                finally:
                    await response.aclose()
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                if "certificate" in str(error).lower():
                    raise Unopened(f"the certificate of {url.host} is not trusted") from None
                problem = type(error).__name__
            else:
                status, headers = response.status_code, response.headers
                return Download(url, status, headers, response.charset_encoding, body, is_public)
        raise Outage(f"{url.host} could not be reached ({problem}).")

    async def _robots_allow(self, url: httpx2.URL) -> bool:
        address = url.join("/robots.txt")
        rules = await self._robots.get(str(address), lambda: self._rules(address))
        return bool(await asyncio.to_thread(rules.can_fetch, str(url), network.USER_AGENT))

    async def _rules(self, address: httpx2.URL) -> Protego:
        """As RFC 9309 has it: no file allows everything, and a failing server nothing."""
        sites = replace(self._sites, include=())  # "example.com/blog" leaves out /robots.txt
        download = await self._follow(_Trip(address, Chooser.VISITOR, sites, _ROBOTS_BYTES))
        if download.status == 429 or download.status >= 500:
            raise _failure(download)
        text = download.body[:_ROBOTS_BYTES].decode("utf-8-sig", "replace")
        return await asyncio.to_thread(Protego.parse, text if download.status == 200 else "")


def _url(address: str, base: httpx2.URL | None = None) -> httpx2.URL:
    try:
        url = (base.join(address) if base else httpx2.URL(address)).copy_with(fragment=None)
        if site_of(str(url)) and (url.port or 0) < 2**16:
            return url
    except (httpx2.InvalidURL, ValueError):
        pass
    raise Unopened(f"it {'leads to no' if base else 'is not a'} plain http(s) address")


async def _checked_ips(url: httpx2.URL, trip: _Trip) -> list[network.Ip]:
    if url.host not in trip.hosts:
        try:
            trip.hosts[url.host] = await network.resolve(url.raw_host.decode())
        except (OSError, ValueError):
            raise Unopened(f"no host named {url.host} was found") from None
    ips = trip.hosts[url.host]
    if not (all(map(network.is_public, ips)) or trip.may_be_private(url)):
        raise Unopened(
            f"{url.host} is not a public host, and such an address is opened only when it is "
            "typed at the command line or passed from Python"
        )
    return ips


def _pinned(url: httpx2.URL, ip: network.Ip) -> httpx2.Request:
    """The connection goes to the IP that was checked; the name is for the site and for TLS."""
    return httpx2.Request(
        "GET",
        url.copy_with(host=str(ip)),
        headers=_HEADERS | {"Host": url.netloc.decode()},
        extensions={
            "sni_hostname": url.raw_host.decode(),
            "timeout": {"connect": _CONNECT_SECONDS},
        },
    )


def _failure(download: Download) -> ResearchError:
    status, host = download.status, download.url.host
    if status == 429:
        return RateLimited(
            f"{host} is limiting requests (HTTP 429).", retry_after(download.headers)
        )
    if status == 408 or status >= 500:
        return Outage(f"{host} is not serving pages (HTTP {status}).")
    if status in (401, 403):
        return Unopened(f"{host} refused access (HTTP {status}); save the page and use --docs")
    return Unopened(f"{host} has no page there (HTTP {status})")
