"""Sources by name: the built-in ones, and those that other packages add."""

from importlib.metadata import entry_points
from pkgutil import resolve_name

from research_core.document.places import MCP
from research_core.errors import ResearchError, ServiceError, WrongCall
from research_core.pages import Page
from research_core.settings import Settings
from research_core.text.plain import plain_text
from research_services.environment import Environment
from research_services.protocols import Source, close
from research_services.sources.web.caller import Caller

GROUP = "research_graph.sources"
# Named, not imported, so that a run loads only the sources it uses.
BUILT_IN = {
    "openalex": "research_services.sources.web.openalex:OpenAlex",
    "perplexity": "research_services.sources.web.perplexity:Perplexity",
    "searxng": "research_services.sources.web.searxng:Searxng",
    "tavily": "research_services.sources.web.tavily:Tavily",
    "wikipedia": "research_services.sources.web.wikipedia:Wikipedia",
}


def open_source(name: str, settings: Settings, environment: Environment) -> Source:
    if name in BUILT_IN:
        source: Source = resolve_name(BUILT_IN[name])(settings, environment)
        return source
    if name.startswith(MCP):
        from research_services.sources.mcp import McpSource  # slow to import

        return McpSource(name, environment)
    added = {point.name.lower(): point for point in entry_points(group=GROUP)}
    if name not in added:
        known = ", ".join([*sorted({*BUILT_IN, *added}), "mcp:NAME"])
        raise WrongCall(f"There is no source {name!r}; give --search one of: {known}.")
    try:
        return _Plugin(name, added[name].load()(settings, environment), environment)
    except ResearchError:
        raise
    except Exception as error:
        reason = _reason(error, environment)
        raise WrongCall(f"The source {name} did not start ({reason}); mend or remove it.") from None


class _Plugin:
    """Gives another package's source the timeout, cap and retries that the built-in ones have."""

    def __init__(self, name: str, source: Source, environment: Environment) -> None:
        self.name = name
        self.purpose = plain_text(str(getattr(source, "purpose", "")))
        self.cost_usd = float(source.cost_usd)
        self._source = source
        self._environment = environment
        self._caller = Caller(name, environment)

    async def search(self, query: str) -> list[Page]:
        try:
            return list(await self._caller.call(lambda: self._source.search(query)))
        except ServiceError as error:
            raise type(error)(self._environment.redact(str(error))) from None
        except Exception as error:  # its bug must not cost the run what other sources found
            reason = _reason(error, self._environment)
            raise ServiceError(f"The source {self.name} failed ({reason}); try another.") from None

    async def aclose(self) -> None:
        await close(self._source)


def _reason(error: Exception, environment: Environment) -> str:
    return plain_text(environment.redact(f"{type(error).__name__}: {error}"))[:200]
