"""One loopback server that speaks the protocol of each built-in search service."""

import threading
from html import escape

from tests.fakes.loopback import Loopback, Response

KEYS = {"PERPLEXITY_API_KEY": "pplx-fake-key", "TAVILY_API_KEY": "tvly-fake-key"}
SERVICES = ("perplexity", "tavily", "wikipedia", "searxng", "openalex")


class FakeSearch(Loopback):
    """`results(query)` gives dicts (title, url, text, optional date) or a Response to send as is.

    Wikipedia serves a result's `html` if it has one, and OpenAlex adds its `work`.
    Set the variables in `environment` to reach it. Its bare `url` also serves as any base URL.
    """

    def __init__(self, results):
        super().__init__()
        self.results = results
        self.queries = []  # those answered with results, in order
        self._articles = []
        self._lock = threading.Lock()

    @property
    def environment(self):
        return KEYS | {f"{name.upper()}_BASE_URL": f"{self.url}/{name}" for name in SERVICES}

    def respond(self, request):
        if request.path.endswith("/w/api.php"):
            if request.query["action"] == "parse":
                return Response(self._article(request.query))
            return self._serve(request.query["gsrsearch"], self._wikipedia)
        if request.path.endswith("/works"):
            return self._serve(request.query["search"], _openalex)
        if "q" in request.query:
            return self._serve(request.query["q"], _searxng)
        if not request.path.endswith("/search"):
            return Response("No such path.", 404)
        # Both services are asked at /search; only Tavily is asked for raw content.
        is_tavily = "tavily" in request.path or "include_raw_content" in request.json
        return self._serve(request.json["query"], _tavily if is_tavily else _perplexity)

    def _serve(self, query, protocol):
        results = self.results(query)
        if isinstance(results, Response):
            return results
        with self._lock:
            self.queries.append(query)
            return Response(protocol(results))

    def _wikipedia(self, results):
        pages = []
        for index, result in enumerate(results, 1):
            html = result.get("html") or _html(result.get("text") or "")
            page = _renamed(result, title="title", url="fullurl")
            page |= {"pageid": len(self._articles) + 1, "ns": 0, "index": index}
            self._articles.append(
                {"title": page.get("title"), "pageid": page["pageid"], "text": html}
            )
            pages.append(page | {"extract": html.partition("<h2")[0]})
        # The real service lists hits in no useful order, and omits `query` when there are none.
        return {"batchcomplete": True} | ({"query": {"pages": pages[::-1]}} if pages else {})

    def _article(self, query):
        title = query.get("page", "").replace("_", " ")
        for article in self._articles:
            if str(article["pageid"]) == query.get("pageid") or article["title"] == title:
                return {"parse": article}
        return {"error": {"code": "missingtitle", "info": "The page doesn't exist."}}


def _perplexity(results):
    names = {"title": "title", "url": "url", "text": "snippet", "date": "date"}
    return {"id": "s-1", "results": [_renamed(result, **names) for result in results]}


def _tavily(results):
    names = {"title": "title", "url": "url", "text": "raw_content", "date": "published_date"}
    return {"answer": None, "results": [_renamed(result, **names) for result in results]}


def _searxng(results):
    names = {"title": "title", "url": "url", "text": "content", "date": "publishedDate"}
    return {
        "results": [_renamed(result, **names) for result in results],
        "unresponsive_engines": [],
    }


def _openalex(results):
    works = []
    for result in results:
        index = {}
        for position, word in enumerate((result.get("text") or "").split()):
            index.setdefault(word, []).append(position)
        work = _renamed(result, title="display_name", url="doi", date="publication_date")
        works.append(work | {"abstract_inverted_index": index or None} | result.get("work", {}))
    return {"meta": {"count": len(works)}, "results": works}


def _renamed(result, **names):
    return {theirs: result[ours] for ours, theirs in names.items() if ours in result}


def _html(text):
    return "".join(
        f"<h2>{escape(part.lstrip('# '))}</h2>"
        if part.startswith("#")
        else f"<p>{escape(part)}</p>"
        for part in text.split("\n")
        if part
    )
