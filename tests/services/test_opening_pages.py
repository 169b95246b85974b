"""An address is read as a file is, and leads only where whoever chose it may send us."""

import asyncio
import gzip
import os
from contextlib import aclosing

import httpx2
import pytest

from research_core.errors import Outage, Unopened
from research_core.settings import Settings
from research_services.environment import Environment
from research_services.sources.web import download
from research_services.sources.web.filters import Chooser, WebFilter
from research_services.sources.web.opener import Opener
from tests.fakes.loopback import Loopback, Response
from tests.fakes.web import PUBLIC, redirect
from tests.services.samples import drawn, pdf, xlsx

pytestmark = pytest.mark.anyio
HOME = "https://vell.example/"
HTML = "<title>Vell</title><nav><a href=/a>A</a></nav><p>It is 10<sup>3</sup> m long.</p>"
PRIVATE = [
    *("127.0.0.1", "10.1.2.3", "192.168.0.9", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
    *("192.0.0.192", "::1", "fd00::1", "fe80::1", "fec0::1", "ff02::1", "::ffff:10.1.2.3"),
    *("64:ff9b::a01:203", "2002:a01:203::1", "::a01:203"),
]


def opener(variables=(), **settings):
    quick = {"RESEARCH_RETRY_SECONDS": "0.3"} | dict(variables)
    return aclosing(Opener(WebFilter.of(Settings(**settings)), Environment(os.environ | quick)))


async def opened(address, chooser=Chooser.OPERATOR, **choices):
    async with opener(**choices) as pages:
        return await pages.open(address, chooser)


def typed(body, kind, **headers):
    return httpx2.Response(200, content=body, headers={"Content-Type": kind} | headers)


class Site(Loopback):
    def __init__(self, respond):
        super().__init__()
        self.respond = respond


async def test_each_format_goes_to_its_reader_by_its_type_or_else_its_name(web):
    table, row = b"Year,Cars\n1931,412\n", "| 1931 | 412 |"
    saved_as = {"Content-Disposition": 'attachment; filename="cars.xlsx"'}
    cases = {
        "page.pdf": (HTML, "It is 10^3 m long."),
        "report": (typed(pdf(drawn("It opened in 1931.")), "text/html"), "It opened in 1931."),
        "export?id=1": (typed(table, "text/csv; charset=UTF-8"), row),
        "raw/cars.CSV": (typed(table, "text/plain"), row),
        "get": (typed(xlsx([["Year", "Cars"], [1931, 412]]), "binary/x", **saved_as), row),
        "notes": (typed("Мост".encode("koi8-r"), "text/plain; charset=koi8-r"), "Мост"),
    }
    async with opener() as pages:
        for path, (reply, text) in cases.items():
            web.pages[HOME + path] = reply
            (page,) = await pages.open(f"{HOME}{path}#top", Chooser.VISITOR)
            assert text in page.text, path
            assert page.address == HOME + path


async def test_the_operator_may_open_their_own_server_and_nobody_else_may():
    def respond(request):
        if request.path == "/wiki":
            return Response("", 301, {"Location": "/wiki/"})
        return Response(HTML, headers={"Content-Type": "text/html"})

    with Site(respond) as site:
        async with opener() as pages:
            (page,) = await pages.open(f"{site.url}/wiki", Chooser.OPERATOR)
            for chooser in (Chooser.VISITOR, Chooser.MODEL):
                with pytest.raises(Unopened, match="not a public host"):
                    await pages.open(f"{site.url}/wiki", chooser)
    assert (page.address, page.title) == (f"{site.url}/wiki/", "Vell")
    assert [request.path for request in site.received] == ["/wiki", "/wiki/"]


@pytest.mark.parametrize("ip", PRIVATE)
async def test_a_name_with_any_private_address_is_not_contacted(web, ip):
    web.hosts["vell.example"] = [PUBLIC, ip]
    with pytest.raises(Unopened, match="not a public host"):
        await opened(HOME, Chooser.VISITOR)
    assert web.requests == []


@pytest.mark.parametrize("chooser", Chooser)
@pytest.mark.parametrize("target", ["http://inside.example/", "http://10.1.2.3/", "file:///a.txt"])
async def test_no_redirect_leads_inside(web, chooser, target):
    web.hosts["inside.example"] = ["10.1.2.3"]
    web.pages[HOME] = redirect(target)
    with pytest.raises(Unopened, match=r"not a public host|no plain http"):
        await opened(HOME, chooser)
    assert {request.url.host for request in web.requests} == {PUBLIC}


async def test_a_typed_private_address_does_not_open_its_other_ports(web):
    web.pages["http://10.1.2.3/"] = redirect("http://10.1.2.3:8080/")
    with pytest.raises(Unopened, match="not a public host"):
        await opened("http://10.1.2.3/")
    assert web.fetched == ["http://10.1.2.3/"]


async def test_the_connection_goes_to_the_address_that_was_checked(web):
    answers = iter([[PUBLIC], ["10.1.2.3"]])
    web.hosts["vell.example"] = lambda: next(answers)
    cookie = {"Location": "/new", "Set-Cookie": "who=me"}
    web.pages = {HOME: httpx2.Response(302, headers=cookie), f"{HOME}new": HTML}
    await opened(HOME)
    assert [request.url.host for request in web.requests] == [PUBLIC, PUBLIC]
    assert web.requests[1].extensions["sni_hostname"] == "vell.example"
    assert "cookie" not in web.requests[1].headers


async def test_a_hosts_next_address_is_tried(web):
    def only_old_protocol(request):
        if request.url.host != PUBLIC:
            raise httpx2.ConnectError("No route")
        return HTML

    web.hosts["vell.example"] = ["2606:2800::1", PUBLIC]
    web.pages[HOME] = only_old_protocol
    assert await opened(HOME, Chooser.VISITOR)


async def test_robots_txt_binds_all_but_typed_addresses_after_redirects_too(web):
    web.pages = {
        f"{HOME}robots.txt": b"User-agent: *\nDisallow: /*.html$\nAllow: /open.html\n",
        f"{HOME}open.html": HTML,
        f"{HOME}shut.html": HTML,
        "https://short.example/1": redirect(f"{HOME}shut.html"),
    }
    async with opener() as pages:
        assert await pages.open(f"{HOME}open.html", Chooser.MODEL)
        for address in (f"{HOME}shut.html", "https://short.example/1"):
            with pytest.raises(Unopened, match=r"robots\.txt of vell\.example"):
                await pages.open(address, Chooser.MODEL)
        assert f"{HOME}shut.html" not in web.fetched
        assert await pages.open(f"{HOME}shut.html", Chooser.VISITOR)
    assert web.fetched.count(f"{HOME}robots.txt") == 1


async def test_a_failing_robots_txt_allows_nothing(web):
    web.pages = {f"{HOME}robots.txt": lambda request: httpx2.Response(503), HOME: HTML}
    with pytest.raises(Outage, match="HTTP 503"):
        await opened(HOME, Chooser.MODEL)
    assert HOME not in web.fetched


async def test_site_and_date_filters_hold(web):
    dated = f'<meta name="date" content="2020-01-02">{HTML}'
    web.pages = {f"{HOME}blog/1": redirect("https://blocked.example/"), f"{HOME}blog/2": dated}
    assert await opened(f"{HOME}blog/2", Chooser.MODEL, include_sites=["vell.example/blog"])
    with pytest.raises(Unopened, match="filters rule it out"):
        await opened(f"{HOME}blog/2", since="2021-01-01")
    with pytest.raises(Unopened, match=r"filters rule out blocked\.example"):
        await opened(f"{HOME}blog/1", exclude_sites=["blocked.example"])
    assert "https://blocked.example/" not in web.fetched


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (httpx2.Response(404), "has no page there"),
        (httpx2.Response(403), "refused access"),
        (lambda request: redirect(HOME), "redirects more than 5 times"),
        (typed(b"\x00\x01", "video/mp4"), "it is not PDF"),
        (typed(b"%PDF-1.4 torn", "application/pdf"), "was not read: it"),
        ("<script>draw()</script>", "holds no text"),
    ],
)
async def test_what_cannot_be_read_says_why(web, reply, reason):
    web.pages[HOME] = reply
    with pytest.raises(Unopened, match=reason):
        await opened(HOME)


@pytest.mark.parametrize("address", ["https://me:pw@vell.example/", "ftp://a.example/", "http://["])
async def test_only_plain_addresses_are_opened(web, address):
    with pytest.raises(Unopened, match="not a plain http"):
        await opened(address)
    assert web.requests == []


async def test_size_is_counted_unpacked():
    packed = gzip.compress(bytes(2**20)) * (download.MAX_FILE_MB + 9)
    with (
        Site(lambda request: Response(packed, headers={"Content-Encoding": "gzip"})) as site,
        pytest.raises(Unopened, match="larger than 50 MB"),
    ):
        await opened(site.url)


async def test_a_silent_site_times_out():
    with (
        Site(lambda request: site.closing.wait() and Response()) as site,
        pytest.raises(Outage, match="RESEARCH_SEARCH_TIMEOUT"),
    ):
        await opened(site.url, variables={"RESEARCH_SEARCH_TIMEOUT": "0.03"})


async def test_look_ups_of_one_address_share_a_request(web):
    web.pages[HOME] = HTML
    async with opener() as pages:
        await asyncio.gather(*(pages.open(f"{HOME}#{n}", Chooser.OPERATOR) for n in range(5)))
    assert web.fetched == [HOME]
