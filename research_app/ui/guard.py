"""Keeps other web sites away from the server, and outside content away from the page."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_OWN_NAMES = ("127.0.0.1", "localhost")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}
# The report's own <meta> policy narrows this to the one style sheet that it carries.
REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'"


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        app = self.app
        if scope["type"] == "http" and not _is_our_own(scope):
            app = JSONResponse({"error": "Open the address that `research ui` printed."}, 403)
        await app(scope, receive, send_with_headers)


def _is_our_own(scope: Scope) -> bool:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    # Any port will do, so that a tunnel works. Another name would be DNS rebinding.
    if host.partition(":")[0].lower() not in _OWN_NAMES:
        return False
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return False
    # A link from elsewhere may open the page, and nothing else.
    from_us = headers.get("sec-fetch-site", "none") in ("same-origin", "none")
    return from_us or scope["path"] == "/"
