"""What the page may ask for. No request can choose a source, a model, a folder or an address."""

import asyncio
from typing import TypeVar, cast

from pydantic import BaseModel, ConfigDict, ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from research_app.reports.files import MEDIA_TYPES, report_bytes
from research_app.threads import new_thread_name
from research_app.threads.overview import list_threads
from research_app.ui.guard import REPORT_POLICY
from research_app.ui.show import Show
from research_app.ui.sources import Cited, listing, named, opened, places_behind, places_of
from research_app.ui.stage import Stage
from research_core.catalogue import Catalogue
from research_core.document.questions import checked_question
from research_core.errors import WrongCall
from research_core.settings import Settings
from research_services.demos import case_named, cases

THREADS_LISTED = 200
POLL_SECONDS = 1  # short, so that Ctrl-C never waits long for a page's open request


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Asked(Body):
    message: str
    review: bool = False


class Resumed(Body):
    reply: str | None = None
    plan: list[str] | None = None


B = TypeVar("B", bound=Body)


async def setup(request: Request) -> Response:
    demos = await asyncio.to_thread(cases)
    listed = [{"name": c.name, "title": c.title, "question": c.question} for c in demos]
    return JSONResponse(request.state.setup | {"demos": listed})


async def threads(request: Request) -> Response:
    listed = await asyncio.to_thread(list_threads, _stage(request).driver.environment.home)
    return JSONResponse(listed[:THREADS_LISTED])


async def frames(request: Request) -> Response:
    """`after` counts the frames that the page has of the show `id`."""
    show, after = await _show(request), _number(request, "after")
    same_show = request.query_params.get("id") == show.id
    return JSONResponse(await show.news(after if same_show else 0, POLL_SECONDS))


async def report(request: Request) -> Response:
    show, extension = await _whole_show(request), "." + request.path_params["extension"]
    answer = show.answer(request.path_params.get("number", len(show.answers)))
    content = await asyncio.to_thread(report_bytes, answer, extension)
    headers = {"Content-Security-Policy": REPORT_POLICY}
    return Response(content, media_type=MEDIA_TYPES[extension.lower()], headers=headers)


async def citations(request: Request) -> Response:
    return JSONResponse([named(place) for place in await _places(request)])


async def cited_view(request: Request) -> Response:
    if not (places := await _places(request)):
        raise WrongCall("Those findings cite no file.")
    number = _number(request, "number") or None
    return JSONResponse(await opened(request.state.viewer, places[0], number))


async def sources(request: Request) -> Response:
    """`answer` numbers the answer whose reading is shown beside each file."""
    stage, number = _stage(request), _number(request, "answer")
    show = await _whole_show(request) if request.path_params else None
    answer = show.answer(number) if show and number else None
    if demo := request.path_params.get("demo"):
        settings = Settings(**case_named(demo).sources)
    else:
        settings = await stage.settings(request.path_params.get("name"))
    files = (await stage.driver.services.sources(settings)).files if settings.docs else None
    catalogue = await files.catalogue() if files else Catalogue()
    return JSONResponse({"places": places_of(settings), **listing(catalogue, answer)})


async def ask_anew(request: Request) -> Response:
    asked, name = await _body(request, Asked), new_thread_name()
    _stage(request).ask_anew(name, checked_question(asked.message), asked.review)
    return JSONResponse({"thread": name}, 202)


async def ask(request: Request) -> Response:
    asked, name = await _body(request, Asked), request.path_params["name"]
    await _stage(request).ask(name, checked_question(asked.message), asked.review)
    return JSONResponse({"thread": name}, 202)


async def resume(request: Request) -> Response:
    resumed, name = await _body(request, Resumed), request.path_params["name"]
    reply = None if resumed.reply is None else checked_question(resumed.reply)
    await _stage(request).resume(name, reply, resumed.plan)
    return JSONResponse({"thread": name}, 202)


async def stop(request: Request) -> Response:
    await _body(request, Body)
    await _stage(request).stop(name := request.path_params["name"])
    return JSONResponse({"thread": name})


def _stage(request: Request) -> Stage:
    return cast(Stage, request.state.stage)


async def _show(request: Request) -> Show:
    if "demo" in request.path_params:
        return _stage(request).demo(request.path_params["demo"])
    return await _stage(request).thread(request.path_params["name"])


async def _whole_show(request: Request) -> Show:
    if "demo" in request.path_params:
        return await _stage(request).played(request.path_params["demo"])
    return await _show(request)


async def _places(request: Request) -> list[Cited]:
    document = (await _whole_show(request)).document
    return places_behind(document, request.path_params["findings"].split(","))


def _number(request: Request, name: str) -> int:
    given = request.query_params.get(name, "0")
    if not given.isdecimal() or len(given) > 9:
        raise WrongCall(f"`{name}` must be a whole number.")
    return int(given)


async def _body(request: Request, kind: type[B]) -> B:
    # A form on another site cannot send this type.
    if request.headers.get("content-type", "").partition(";")[0] != "application/json":
        raise WrongCall("Send the request as application/json.")
    try:
        return kind.model_validate_json(await request.body())
    except ValidationError:
        fields = ", ".join(kind.model_fields) or "none"
        raise WrongCall(f"Send a JSON object with these fields only: {fields}.") from None


_OF_A_SHOW = {
    "": frames,
    "/report.{extension}": report,  # the latest
    "/answers/{number:int}/report.{extension}": report,
    "/sources": sources,
    "/citations/{findings}": citations,
    "/citations/{findings}/view": cited_view,
}
ROUTES = [
    Route("/api/setup", setup),
    Route("/api/sources", sources),
    Route("/api/threads", threads),
    Route("/api/threads", ask_anew, methods=["POST"]),
    Route("/api/threads/{name}/ask", ask, methods=["POST"]),
    Route("/api/threads/{name}/resume", resume, methods=["POST"]),
    Route("/api/threads/{name}/stop", stop, methods=["POST"]),
    *(
        Route(show + part, endpoint)
        for show in ("/api/demos/{demo}", "/api/threads/{name}")
        for part, endpoint in _OF_A_SHOW.items()
    ),
]
