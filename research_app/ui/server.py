"""Puts the application together, and serves it on loopback."""

import mimetypes
import secrets
import socket
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

import phase1_agent
import phase3_agent
from research_app.driver import Driver
from research_app.protocols import Choices
from research_app.ui.guard import Guard
from research_app.ui.lanes import lanes_of
from research_app.ui.routes import ROUTES
from research_app.ui.sources import places_of
from research_app.ui.stage import Stage
from research_core.document.user_edits import COMMANDS
from research_core.errors import ResearchError, WrongCall
from research_core.text.plain import plain_text
from research_services.environment import Environment
from research_services.factory import settings_in_effect, uses_quotes
from research_services.viewer import Viewer

LARGEST_BODY = 64 * 1024
LARGEST_HEAD = 2 * 1024 * 1024  # a citation's address names its findings, maybe a whole table's


@asynccontextmanager
async def open_server(
    environment: Environment, choices: Choices, *, kiosk: bool = False
) -> AsyncIterator[uvicorn.Server]:
    graphs = {"phase1": phase1_agent.graph.get_graph(), "phase3": phase3_agent.graph.get_graph()}
    settings = settings_in_effect(environment, choices)
    setup = {
        "sources": places_of(settings),  # said before anyone types a question
        "quotes": uses_quotes(settings, environment),
        "review": settings.review,
        "graphs": {name: lanes_of(graph) for name, graph in graphs.items()},
        "commands": COMMANDS,
        "kiosk": kiosk,
        "server": secrets.token_hex(4),  # a tab keeps its settings only while this is the same
    }
    async with (
        Driver.open(environment) as driver,
        aclosing(Stage(driver, choices)) as stage,
        aclosing(Viewer()) as viewer,
    ):
        app = _application({"stage": stage, "setup": setup, "viewer": viewer})
        config = uvicorn.Config(
            app,
            log_level="warning",
            http="h11",
            h11_max_incomplete_event_size=LARGEST_HEAD,
            ws="none",
            lifespan="on",
        )
        yield uvicorn.Server(config)


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError:
        raise WrongCall(f"Port {port} cannot be used; choose another with --port.") from None


def _application(state: dict[str, Any]) -> Starlette:
    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[dict[str, Any]]:
        yield state

    # Some Windows registries call .js plain text, which a browser refuses to run.
    mimetypes.add_type("text/javascript", ".js")
    page = StaticFiles(packages=[("research_app.ui", "static")], html=True)
    return Starlette(
        routes=[*ROUTES, Mount("/", page)],
        middleware=[Middleware(Guard)],
        exception_handlers={ResearchError: _refusal},
        lifespan=lifespan,
        max_body_size=LARGEST_BODY,
    )


async def _refusal(_: Request, error: Exception) -> Response:
    status = 400 if isinstance(error, WrongCall) else 409
    return JSONResponse({"error": plain_text(str(error))}, status)
