"""Which web pages a run may use. Services are told, but only this check is trusted."""

import re
from dataclasses import dataclass
from datetime import date
from enum import Enum, auto
from urllib.parse import unquote, urlsplit

from research_core.errors import WrongCall
from research_core.settings import Settings

_HOST = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*")
_ON_THE_WEB = re.compile(r"\W*https?:", re.IGNORECASE)
MAX_ADDRESS_CHARACTERS = 2_000


class Chooser(Enum):
    """Who chose an address decides where it may lead."""

    OPERATOR = auto()  # typed at the command line or passed from Python: any host
    VISITOR = auto()  # typed into a server, the live view or an MCP client: a public host
    MODEL = auto()  # a search result or a link: a public host, if its robots.txt allows


@dataclass(frozen=True)
class Site:
    host: str  # lower-case ASCII, without "www."
    path: str  # without a closing slash; empty for a whole site

    def holds(self, page: "Site") -> bool:
        same_site = f".{page.host}".endswith(f".{self.host}")
        return same_site and f"{page.path}/".lower().startswith(f"{self.path}/".lower())


def site_of(address: str) -> Site | None:
    """None unless the address is plain http(s), which every browser reads as we do."""
    if len(address) > MAX_ADDRESS_CHARACTERS or not address.isprintable() or "\\" in address:
        return None
    try:
        parts = urlsplit(address)
        host = (parts.hostname or "").encode("idna").decode().rstrip(".")
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or "@" in parts.netloc or not _HOST.fullmatch(host):
        return None
    return Site(host.removeprefix("www."), unquote(parts.path).rstrip("/"))


@dataclass(frozen=True)
class WebFilter:
    include: tuple[Site, ...]
    exclude: tuple[Site, ...]
    since: date | None
    until: date | None

    @classmethod
    def of(cls, settings: Settings) -> "WebFilter":
        if settings.since and settings.until and settings.since > settings.until:
            raise WrongCall("Give a --since day that is not after the --until day.")
        return cls(
            tuple(map(_typed_site, settings.include_sites)),
            tuple(map(_typed_site, settings.exclude_sites)),
            settings.since,
            settings.until,
        )

    def allows(self, address: str, day: str | None) -> bool:
        """A page with no date passes the range, and one that is on no site passes the sites."""
        if (page := site_of(address)) is None:
            if _ON_THE_WEB.match(address):
                return False
        elif any(site.holds(page) for site in self.exclude) or (
            self.include and not any(site.holds(page) for site in self.include)
        ):
            return False
        return not day or str(self.since or date.min) <= day <= str(self.until or date.max)

    def included_hosts(self, most: int) -> list[str]:
        """To tell a service. A list cut short would hide wanted sites, so it is all or none."""
        hosts = sorted({site.host for site in self.include})
        return hosts if len(hosts) <= most else []

    def excluded_hosts(self, most: int) -> list[str]:
        return sorted({site.host for site in self.exclude if not site.path})[:most]


def _typed_site(text: str) -> Site:
    """Read a site as people type it: "https://www.Example.com/", "*.example.com", ".gov"."""
    site = site_of("https://" + text.strip().split("://", 1)[-1].lstrip("*.").rstrip("*"))
    if site is None:
        raise WrongCall(f"Name each site on its own, like example.com; {text!r} is not a site.")
    return site
