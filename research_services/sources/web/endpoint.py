"""A search service's JSON endpoint, with every HTTP failure turned into one sentence."""

import json
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import httpx2

from research_core.errors import Outage, RateLimited, ServiceError, WrongCall
from research_core.pages import Page
from research_core.text.plain import plain_text
from research_services.environment import Environment
from research_services.notices import notify_once
from research_services.retries import retry_after
from research_services.sources.web import network
from research_services.sources.web.caller import Caller
from research_services.sources.web.words import shortened

T = TypeVar("T")

MAX_RESPONSE_BYTES = 20_000_000
MAX_QUERY_CHARACTERS = 399  # for a search of the open web
_NO_CREDIT = (402, 432, 433)
_WORTH_RETRYING = (408, 409)


class Endpoint:
    """`service` is the name in messages; in capitals it starts the names of its variables."""

    def __init__(
        self,
        service: str,
        url: str,
        headers: Mapping[str, str],
        environment: Environment,
        *,
        at_once: int = 20,
        access_advice: str = "",
    ) -> None:
        self._service = service
        self._environment = environment
        self._base_variable = f"{service.upper()}_BASE_URL"
        self._access_advice = access_advice
        self._url = self._checked(url)
        self._caller = Caller(service, environment, at_once)
        # Redirects stay off: a key and a query go to the configured host and no other.
        self._client = network.client(
            service, headers={"User-Agent": network.USER_AGENT, **headers}
        )

    async def ask(self, method: str, read: Callable[[Any], T], **request: Any) -> T:
        """Send one request and `read` its JSON. A reply of another shape is an outage."""

        async def attempt() -> T:
            response, body = await self._exchange(method, request)
            if response.status_code != 200:
                raise self._failure(response, body)
            try:
                return read(json.loads(body))
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                raise Outage(
                    f"{self._service} sent something other than search results{self._said(body)}; "
                    f"try again later, or check {self._base_variable}."
                ) from None

        return await self._caller.call(attempt)

    async def aclose(self) -> None:
        await self._client.aclose()

    async def _exchange(
        self, method: str, request: dict[str, Any]
    ) -> tuple[httpx2.Response, bytes]:
        try:
            async with self._client.stream(method, self._url, **request) as response:
                body = await network.body_of(response, MAX_RESPONSE_BYTES)
        except httpx2.HTTPError as error:
            # The error's own text can quote a header, and so a key.
            raise Outage(
                f"{self._service} could not be reached ({type(error).__name__}); "
                f"check your connection and {self._base_variable}."
            ) from None
        if len(body) > MAX_RESPONSE_BYTES:
            raise ServiceError(
                f"{self._service} sent more than {MAX_RESPONSE_BYTES // 10**6} MB "
                "for one search; ask a narrower question or use another --search."
            )
        return response, body

    def _failure(self, response: httpx2.Response, body: bytes) -> ServiceError:
        status, service = response.status_code, self._service
        detail = f"(HTTP {status}){self._said(body)}"
        key = f"{service.upper()}_API_KEY"
        if status in (401, 403):
            advice = self._access_advice or f"check {key}"
            return ServiceError(f"{service} refused access {detail}; {advice}.")
        if status in _NO_CREDIT:
            advice = self._access_advice or f"add credit or change {key}"
            return ServiceError(f"{service} has no credit left {detail}; {advice}.")
        wait = retry_after(response.headers)
        if status == 429:
            advice = f", or {self._access_advice}" if self._access_advice else ""
            message = f"{service} is limiting requests {detail}; try again later{advice}."
            if advice:
                notify_once(f"{service} is limiting requests; for more, {self._access_advice}.")
            return RateLimited(message, wait or _reset(response.headers, body))
        # A 202 with a web page is how some services say "throttled".
        if status in _WORTH_RETRYING or status >= 500 or response.is_success:
            return Outage(f"{service} is not serving searches {detail}; try again later.", wait)
        return ServiceError(
            f"{service} did not take the search {detail}; check {self._base_variable}."
        )

    def _said(self, body: bytes) -> str:
        """The service's own reason, made safe to show."""
        error = _error(body)
        reason = error.get("message") or error.get("error") or error.get("info")
        if not isinstance(reason, str):
            return ""
        shown = self._environment.redact(plain_text(reason))[:200]
        return f', saying "{shown.rstrip(".")}"'

    def _checked(self, url: str) -> httpx2.URL:
        try:
            address = httpx2.URL(url)
            if address.scheme in ("http", "https") and address.host and (address.port or 0) < 2**16:
                return address
        except (httpx2.InvalidURL, ValueError):
            pass
        raise WrongCall(f"Set {self._base_variable} to an address that starts with http(s)://.")


class PostedSearch(Endpoint):
    """A search of the open web that takes its query, and the options that are set, as JSON."""

    purpose = "the open web"
    options: dict[str, Any]
    fields: Mapping[str, str]  # a result's names for its text and date, as in `pages_in`

    async def search(self, query: str) -> list[Page]:
        options = {name: value for name, value in self.options.items() if value}
        request = {"query": shortened(query, MAX_QUERY_CHARACTERS)} | options
        return await self.ask("POST", self._pages, json=request)

    def _pages(self, reply: Any) -> list[Page]:
        return pages_in(reply["results"], **self.fields)


def rows_in(rows: Any) -> list[dict[str, Any]]:
    if not isinstance(rows, list):
        raise TypeError("results must be a list")
    return [row for row in rows if isinstance(row, dict)]


def pages_in(rows: Any, *, whole: str = "", excerpt: str, date: str = "date") -> list[Page]:
    """A page for each row with a `url`, and text under the name `whole` or else `excerpt`."""
    fields = (
        {name: value for name, value in row.items() if isinstance(value, str)}
        for row in rows_in(rows)
    )
    return [
        Page(
            address=row["url"],
            title=row.get("title", ""),
            text=text,
            date=row.get(date),
            whole="" if row.get(whole) else row["url"],
        )
        for row in fields
        if row.get("url") and (text := row.get(whole) or row.get(excerpt))
    ]


def _reset(headers: Mapping[str, str], body: bytes) -> float | None:
    """The seconds until a spent allowance is renewed, as OpenAlex or Tavily state them."""
    if headers.get("x-ratelimit-remaining") == "0":
        return retry_after({"retry-after": headers.get("x-ratelimit-reset", "")})
    return _error(body).get("retry_after_seconds")


def _error(body: bytes) -> dict[str, Any]:
    try:
        reply = json.loads(body)
        error = reply.get("error") or reply["detail"]
        if isinstance(error, str):  # OpenAlex and SearXNG
            return {"message": reply.get("message"), "error": error}
        wait = error.pop("retry_after_seconds", None)
        return {**error, "retry_after_seconds": wait and float(wait)}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}
